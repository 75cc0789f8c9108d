//go:build linux

// Package faults_test breaks things under the built server, and then holds what
// its callers were told against what the ledger has.
package faults_test

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync"
	"syscall"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/metadata"

	"example.com/interlock/internal/datadir"
	pb "example.com/interlock/proto/interlock/v1"
	"example.com/interlock/server"
	"example.com/interlock/server/internal/pgtest"
)

var rounds = flag.Int("rounds", 3, "how often to kill a server, in each test that does")

// hangTimeout only turns a hang into a failure. No test depends on its length.
const hangTimeout = 2 * time.Minute

var binary string

func TestMain(m *testing.M) {
	dir := must(os.MkdirTemp("", "interlock-bin"))
	defer func() { _ = os.RemoveAll(dir) }()
	binary = filepath.Join(dir, "interlock")
	m.Run()
}

var build = sync.OnceValues(func() ([]byte, error) {
	const command = "example.com/interlock/cmd/interlock"
	cmd := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", binary, command)
	return cmd.CombinedOutput()
})

func onSQLite(t *testing.T) server.Ledger { return server.Ledger{DataDir: t.TempDir()} }

func onPostgres(t *testing.T, pg *pgtest.Server) server.Ledger {
	return server.Ledger{DataDir: t.TempDir(), Store: pg.Schema()}
}

func onEachStore(t *testing.T, test func(*testing.T, server.Ledger)) {
	t.Run("SQLite", func(t *testing.T) { test(t, onSQLite(t)) })
	t.Run("PostgreSQL", func(t *testing.T) { test(t, onPostgres(t, pgtest.New(t))) })
}

// A replica is an interlock serve process, and a client of it.
type replica struct {
	pb.PolicyServiceClient
	health healthpb.HealthClient
	pid    int
	kill   func() // with SIGKILL
}

var listening = regexp.MustCompile(`"msg":"listening","address":"([^"]+)"`)

// serve starts a server. A launcher, if there is one, must exec its arguments.
func serve(t *testing.T, l server.Ledger, launcher ...string) *replica {
	t.Helper()
	return servePacks(t, l, "testdata/till", launcher...)
}

func servePacks(t *testing.T, l server.Ledger, packs string, launcher ...string) *replica {
	t.Helper()
	if out, err := build(); err != nil {
		t.Fatalf("build the server: %v\n%s", err, out)
	}
	args := append(launcher,
		binary, "serve", "--listen", "127.0.0.1:0", "--packs", packs, "--data", l.DataDir)
	log := new(logBuffer)
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "INTERLOCK_STORE=" + l.Store}
	cmd.Stderr = log
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	ok(t, cmd.Start())
	ended, end := context.WithCancel(context.Background())
	go func() {
		_ = cmd.Wait()
		end()
	}()
	r := &replica{pid: cmd.Process.Pid, kill: func() {
		_ = cmd.Process.Kill()
		<-ended.Done()
	}}
	t.Cleanup(func() {
		r.kill()
		if t.Failed() {
			t.Logf("the log of server %d:\n%.4000s", r.pid, log)
		}
	})
	await(t, "the server to listen", func() bool {
		return ended.Err() != nil || listening.MatchString(log.String())
	})
	if ended.Err() != nil {
		t.Fatal("the server did not start")
	}
	conn := dial(t, listening.FindStringSubmatch(log.String())[1])
	r.PolicyServiceClient = pb.NewPolicyServiceClient(conn)
	r.health = healthpb.NewHealthClient(conn)
	return r
}

func dial(t *testing.T, address string) *grpc.ClientConn {
	plaintext := grpc.WithTransportCredentials(insecure.NewCredentials())
	conn := must(grpc.NewClient("passthrough:///"+address, plaintext, grpc.WithNoProxy()))
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

func (r *replica) ready(t *testing.T) bool {
	resp, err := r.health.Check(t.Context(), new(healthpb.HealthCheckRequest))
	ok(t, err)
	return resp.Status == healthpb.HealthCheckResponse_SERVING
}

func asOperator(ctx context.Context, l server.Ledger) context.Context {
	token := must(datadir.Dir(l.DataDir).Token())
	return metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+token)
}

// A logBuffer can be read while a process writes it.
type logBuffer struct {
	mu   sync.Mutex
	text []byte
}

func (l *logBuffer) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.text = append(l.text, p...)
	return len(p), nil
}

func (l *logBuffer) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return string(l.text)
}

func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	deadline := time.Now().Add(hangTimeout)
	for !done() {
		if t.Failed() || time.Now().After(deadline) {
			t.Fatal("gave up waiting for " + what)
		}
		time.Sleep(2 * time.Millisecond)
	}
}

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// must is for the steps that lead up to what a test checks.
func must[T any](value T, err error) T {
	if err != nil {
		panic(fmt.Sprint("a step of the test failed: ", err))
	}
	return value
}
