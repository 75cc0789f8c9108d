package engine

import (
	"context"
	"time"

	"example.com/interlock/bench/internal/load"
	"example.com/interlock/bench/internal/mix"
	"example.com/interlock/bench/internal/proc"
	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
)

type core struct {
	pack     *policy.Pack
	requests []*pb.AuthorizeRequest
}

// Core is package policy in this process: a one-call decision with no wire and no ledger.
func Core(pack mix.Pack, cases []mix.Case) (Engine, error) {
	compiled, err := pack.Compile()
	if err != nil {
		return nil, err
	}
	e := core{pack: compiled}
	for _, c := range cases {
		e.requests = append(e.requests, c.Request())
	}
	return e, nil
}

func (e core) Caller(ctx context.Context, _ int) (load.Caller, error) {
	return func(i int) (bool, error) {
		run := policy.NewRun(e.pack, "run")
		now := time.Now()
		if err := run.StartOneCall(e.requests[i].Incident, false, now); err != nil {
			return false, err
		}
		reply, err := run.Authorize(e.requests[i], now)
		if err != nil {
			return false, err
		}
		return reply.Verdict == pb.Verdict_VERDICT_ALLOW, ctx.Err()
	}, nil
}

// Usage leaves out memory, most of which is the harness's.
func (core) Usage() (proc.Usage, error) {
	self, err := proc.Self()
	return proc.Usage{CPU: self.CPU}, err
}

func (core) Stop() error { return nil }
