package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"example.com/interlock/bench/internal/load"
	"example.com/interlock/bench/internal/mix"
	"example.com/interlock/bench/internal/proc"
	pb "example.com/interlock/proto/interlock/v1"
)

const authorizeMethod = pb.PolicyService_Authorize_FullMethodName

// A Deployment is how Interlock is set up. With only a pack, it is the default:
// one server on an empty SQLite ledger, and a run for each call.
type Deployment struct {
	Pack mix.Pack
	// Ledger is a folder that Fill made, to start from a copy of.
	Ledger string
	// Replicas, if there are any, share a PostgreSQL server and the callers.
	Replicas int
	// OpenRuns starts a run for each case, and makes all its decisions there.
	OpenRuns bool
}

type interlock struct {
	servers  []grpcServer
	database *proc.Process // nil with SQLite
	requests [][]byte
	runIDs   map[mix.Case]string // nil without open runs
	counter  *ledgerCounter
}

// Interlock starts interlock serve.
func (l Launcher) Interlock(
	ctx context.Context, dir string, cases []mix.Case, d Deployment,
) (Engine, error) {
	return l.interlock(ctx, dir, cases, d)
}

func (l Launcher) interlock(
	ctx context.Context, dir string, cases []mix.Case, d Deployment,
) (*interlock, error) {
	e := new(interlock)
	if err := e.deploy(ctx, l, dir, d); err != nil {
		return nil, errors.Join(err, e.Stop())
	}
	if err := e.encodeRequests(ctx, cases, d.OpenRuns); err != nil {
		return nil, errors.Join(err, e.Stop())
	}
	return e, nil
}

// deploy starts the processes. After an error, Stop ends those that had started.
func (e *interlock) deploy(ctx context.Context, l Launcher, dir string, d Deployment) error {
	pack := filepath.Join(dir, "pack")
	if err := writePack(pack, d.Pack); err != nil {
		return err
	}
	data := dataIn(dir)
	if d.Ledger != "" {
		if err := copyData(data, dataIn(d.Ledger)); err != nil {
			return err
		}
	}
	// One data folder gives the replicas one key.
	args := []string{"serve", "--packs", pack, "--data", data}
	if d.Replicas > 0 {
		database, url, err := l.postgres(ctx, filepath.Join(dir, "pg"))
		if err != nil {
			return err
		}
		e.database = database
		args = append(args, "--store", url)
	}
	for range max(1, d.Replicas) {
		server, err := l.startGRPC(ctx, dir, "interlock", "--listen=", l.profiled(args)...)
		if err != nil {
			return err
		}
		e.servers = append(e.servers, server)
	}
	counter, err := newLedgerCounter(ctx, e.client(), data)
	if err != nil {
		return err
	}
	e.counter = counter
	return nil
}

// profiled adds to a server's arguments a file for its profile, if those are kept.
func (l Launcher) profiled(args []string) []string {
	if l.Profiles == "" {
		return args
	}
	file := filepath.Join(l.Profiles, fmt.Sprint(time.Now().UnixNano(), ".pprof"))
	return append(slices.Clip(args), "--cpu-profile", file)
}

func writePack(dir string, pack mix.Pack) error {
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "policy.yaml"), []byte(pack), 0o600)
}

func dataIn(dir string) string { return filepath.Join(dir, "data") }

func (e *interlock) client() pb.PolicyServiceClient {
	return pb.NewPolicyServiceClient(e.servers[0].conn)
}

// encodeRequests starts a run for each case first, if decisions are made in open runs.
func (e *interlock) encodeRequests(
	ctx context.Context, cases []mix.Case, openRuns bool,
) (err error) {
	if !openRuns {
		e.requests, err = encode(cases, mix.Case.Request)
		return err
	}
	e.runIDs = map[mix.Case]string{}
	for _, c := range cases {
		req := &pb.StartRunRequest{Pack: mix.PackName, Incident: c.Incident}
		run, err := e.client().StartRun(ctx, req)
		if err != nil {
			return err
		}
		e.runIDs[c] = run.RunId
	}
	e.requests, err = encode(cases, func(c mix.Case) *pb.AuthorizeRequest {
		return &pb.AuthorizeRequest{RunId: e.runIDs[c], Input: c.Request().Input}
	})
	return err
}

func (e *interlock) Caller(ctx context.Context, n int) (load.Caller, error) {
	server := e.servers[n%len(e.servers)]
	return server.caller(ctx, authorizeMethod, e.requests, interlockVerdict), nil
}

func interlockVerdict(reply []byte) (allowed bool, err error) {
	const verdictField = 1
	verdict := pb.Verdict(enumAt(reply, verdictField))
	if verdict != pb.Verdict_VERDICT_ALLOW && verdict != pb.Verdict_VERDICT_DENY {
		return false, fmt.Errorf("the verdict is %v", verdict)
	}
	return verdict == pb.Verdict_VERDICT_ALLOW, nil
}

// Usage counts PostgreSQL's time, but not its writes or its memory, which its
// processes share.
func (e *interlock) Usage() (proc.Usage, error) {
	var sum proc.Usage
	if e.database != nil {
		cpu, err := e.database.FamilyCPU()
		if err != nil {
			return sum, err
		}
		sum.CPU = cpu
	}
	for _, server := range e.servers {
		used, err := server.Usage()
		if err != nil {
			return sum, err
		}
		sum = sum.Plus(used)
	}
	return sum, nil
}

func (e *interlock) Recorded(ctx context.Context) (int, error) {
	err := e.counter.catchUp(ctx)
	return e.counter.decisions, err
}

func (e *interlock) Stop() (err error) {
	for _, server := range e.servers {
		err = errors.Join(err, server.Stop())
	}
	if e.database != nil {
		err = errors.Join(err, e.database.Stop())
	}
	return err
}
