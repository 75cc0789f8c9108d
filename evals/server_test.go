package evals_test

import (
	"context"
	"errors"
	"os"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/grpc"

	"example.com/interlock/evals"
	"example.com/interlock/internal/datadir"
	"example.com/interlock/internal/memconn"
	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
	"example.com/interlock/server"
)

// bearer sends a token with each call.
type bearer string

func (b bearer) GetRequestMetadata(context.Context, ...string) (map[string]string, error) {
	return map[string]string{"authorization": "Bearer " + string(b)}, nil
}

func (bearer) RequireTransportSecurity() bool { return false }

// A testServer serves one pack in this process, on no port.
type testServer struct {
	agent, operator pb.PolicyServiceClient
	stop            func()
}

// serve starts a server whose clock is now, or the real one if that is nil.
func serve(t testing.TB, pack *policy.Pack, now func() time.Time) testServer {
	t.Helper()
	dir := t.TempDir()
	config := server.Config{DataDir: dir, Packs: []*policy.Pack{pack}, Now: now}
	s, err := server.New(t.Context(), config)
	ok(t, err)
	operatorToken, err := datadir.Dir(dir).Token()
	ok(t, err)
	operator, err := memconn.Dial(s.Serve, grpc.WithPerRPCCredentials(bearer(operatorToken)))
	ok(t, err)
	agent, err := memconn.Dial(s.Serve) // with no token
	ok(t, err)
	return testServer{
		agent:    pb.NewPolicyServiceClient(agent),
		operator: pb.NewPolicyServiceClient(operator),
		stop: func() {
			ok(t, errors.Join(agent.Close(), operator.Close()))
			ok(t, s.Stop(context.Background()))
			ok(t, os.RemoveAll(dir)) // now, since a proof starts a server for each mutant
		},
	}
}

// launcher starts servers whose clocks move only when a case waits.
func launcher(t testing.TB) evals.Launcher {
	return func(_ context.Context, pack *policy.Pack) (evals.Target, func(), error) {
		var waited atomic.Int64
		started := time.Now()
		now := func() time.Time { return started.Add(time.Duration(waited.Load())) }
		advance := func(d time.Duration) { waited.Add(int64(d)) }
		s := serve(t, pack, now)
		return evals.Target{Client: s.operator, Advance: advance}, s.stop, nil
	}
}

// start launches a server that lasts until the test ends.
func start(t testing.TB, pack *policy.Pack) evals.Target {
	t.Helper()
	target, stop, err := launcher(t)(t.Context(), pack)
	ok(t, err)
	t.Cleanup(stop)
	return target
}
