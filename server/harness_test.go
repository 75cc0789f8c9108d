package server

import (
	"context"
	"flag"
	"fmt"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"
	"go.uber.org/zap"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/grpc/test/bufconn"
	"google.golang.org/protobuf/testing/protocmp"

	"example.com/interlock/internal/datadir"
	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
	"example.com/interlock/server/internal/ledger"
)

// TestMain fixes the seed of the properties, and keeps them short. -rapid.seed=0 explores.
func TestMain(m *testing.M) {
	defaults := map[string]string{"rapid.seed": "7", "rapid.checks": "4", "rapid.nofailfile": "true"}
	for name, value := range defaults {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	goleak.VerifyTestMain(m)
}

// hangTimeout only turns a hang into a failure. No test depends on its length.
const hangTimeout = 2 * time.Minute

var testPacks = sync.OnceValue(func() []*policy.Pack {
	return []*policy.Pack{
		must(policy.Compile("desk", os.DirFS("testdata/desk"))),
		must(policy.Compile("mars", os.DirFS("../packs/mars"))),
	}
})

// must is for the steps that lead up to what a test checks.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// setup says how a test's server differs from the usual one.
type setup struct {
	dir   string
	packs []*policy.Pack
	log   *zap.Logger
	wrap  func(ledger.Store) ledger.Store
	tune  func(*Config)
}

// A fixture is a running server and a gRPC client of it.
type fixture struct {
	pb.PolicyServiceClient
	t               testing.TB
	dir             string
	server          *Server
	listener        *bufconn.Listener
	conn            *grpc.ClientConn
	agent, operator context.Context
	elapsed         atomic.Int64
	stop            func()
}

func serve(t testing.TB, s setup) *fixture {
	t.Helper()
	f := &fixture{t: t, dir: s.dir, listener: bufconn.Listen(1 << 20)}
	if f.dir == "" {
		f.dir = t.TempDir()
	}
	if s.packs == nil {
		s.packs = testPacks()
	}
	epoch := time.Date(2030, 1, 2, 3, 4, 5, 678901234, time.FixedZone("east", 3600))
	now := func() time.Time { return epoch.Add(time.Duration(f.elapsed.Load())) }
	cfg := Config{DataDir: f.dir, Packs: s.packs, Logger: s.log, Now: now}
	if s.tune != nil {
		s.tune(&cfg)
	}
	dir := datadir.Dir(f.dir)
	if s.wrap == nil {
		f.server = must(New(t.Context(), cfg))
	} else {
		folder := must(prepareDataFolder(f.dir))
		db := must(ledger.OpenSQLite(t.Context(), dir.Ledger(), ledger.Migration{}))
		keys := must(newKeyring(t.Context(), cfg, db))
		f.server = must(newServer(t.Context(), cfg, folder, keys, s.wrap(db)))
	}
	served := make(chan error, 1)
	go func() { served <- f.server.Serve(f.listener) }()

	var cancel context.CancelFunc
	f.agent, cancel = context.WithTimeout(t.Context(), hangTimeout)
	t.Cleanup(cancel)
	f.operator = f.withToken(must(dir.Token()))
	f.stop = sync.OnceFunc(func() {
		grace, cancel := context.WithTimeout(context.Background(), hangTimeout)
		defer cancel()
		if err := f.server.Stop(grace); err != nil || grace.Err() != nil {
			t.Errorf("Stop: %v; its grace: %v", err, grace.Err())
		}
		if err := <-served; err != nil {
			t.Errorf("Serve: %v", err)
		}
	})
	t.Cleanup(f.stop)
	f.conn = f.dial()
	f.PolicyServiceClient = pb.NewPolicyServiceClient(f.conn)
	return f
}

// dial connects with a window of a fixed size, so that a test can fill it.
func (f *fixture) dial() *grpc.ClientConn {
	dialer := func(ctx context.Context, _ string) (net.Conn, error) {
		return f.listener.DialContext(ctx)
	}
	conn := must(grpc.NewClient("passthrough:///test",
		grpc.WithContextDialer(dialer),
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithStaticStreamWindowSize(64<<10),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(64<<20))))
	f.t.Cleanup(func() { _ = conn.Close() })
	return conn
}

// withToken returns a context whose calls carry a token, and no other.
func (f *fixture) withToken(token string) context.Context {
	return metadata.NewOutgoingContext(f.agent, metadata.Pairs("authorization", "Bearer "+token))
}

// secret creates a token. After an agent's, f.agent is refused.
func (f *fixture) secret(name string, role pb.Role, packs ...string) string {
	req := &pb.CreateTokenRequest{Name: name, Role: role, Packs: packs}
	return must(f.CreateToken(f.operator, req)).Secret
}

// as returns the context of a new caller.
func (f *fixture) as(name string, role pb.Role, packs ...string) context.Context {
	return f.withToken(f.secret(name, role, packs...))
}

// restart stops the server, and starts another on its data folder.
func (f *fixture) restart(packs ...*policy.Pack) *fixture {
	f.stop()
	return serve(f.t, setup{dir: f.dir, packs: packs})
}

func (f *fixture) advance(d time.Duration) { f.elapsed.Add(int64(d)) }

// onOneAndTwoServers runs a test with its callers on one server, then with them
// split over two that share a data folder.
func onOneAndTwoServers(t *testing.T, test func(*testing.T, [2]*fixture)) {
	for _, n := range []int{1, 2} {
		t.Run(fmt.Sprint("servers=", n), func(t *testing.T) {
			f := serve(t, setup{})
			pair := [2]*fixture{f, f}
			if n == 2 {
				pair[1] = serve(t, setup{dir: f.dir})
			}
			test(t, pair)
		})
	}
}

// race makes n calls at once, and returns their replies.
func race[Resp any](t *testing.T, n int, call func(i int) (Resp, error)) []Resp {
	t.Helper()
	replies := make([]Resp, n)
	errs := make([]error, n)
	start := make(chan struct{})
	var callers sync.WaitGroup
	for i := range n {
		callers.Go(func() {
			<-start
			replies[i], errs[i] = call(i)
		})
	}
	close(start)
	callers.Wait()
	for _, err := range errs {
		ok(t, err)
	}
	return replies
}

// background starts a call, and returns a function that waits for its result.
func background[Resp any](call func() (Resp, error)) func() (Resp, error) {
	result := sync.OnceValues(call)
	go func() { _, _ = result() }()
	return result
}

func ok(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, protocmp.Transform()); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

func errOf[T any](_ T, err error) error { return err }

func refused(t testing.TB, err error, code codes.Code, reason string) {
	t.Helper()
	if status.Code(err) != code || pb.ErrorCode(err) != reason {
		t.Fatalf("got %v (%s), want %v (%s)", err, pb.ErrorCode(err), code, reason)
	}
}
