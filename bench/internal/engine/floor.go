package engine

import (
	"context"

	"example.com/interlock/bench/internal/load"
	"example.com/interlock/bench/internal/mix"
)

type floor struct {
	grpcServer
	requests [][]byte
}

// Floor starts a server that takes Interlock's requests and allows them all.
func (l Launcher) Floor(ctx context.Context, dir string, cases []mix.Case) (Engine, error) {
	requests, err := encode(cases, mix.Case.Request)
	if err != nil {
		return nil, err
	}
	server, err := l.startGRPC(ctx, dir, "floor", "--listen=")
	if err != nil {
		return nil, err
	}
	return floor{server, requests}, nil
}

func (f floor) Caller(ctx context.Context, _ int) (load.Caller, error) {
	return f.caller(ctx, authorizeMethod, f.requests, interlockVerdict), nil
}
