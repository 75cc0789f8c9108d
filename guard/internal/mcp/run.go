package mcp

import (
	"context"
	"fmt"
	"time"

	interlock "example.com/interlock/clients/go"
	pb "example.com/interlock/proto/interlock/v1"
)

// openRun returns the connection's run, and starts it the first time. A run that has
// ended is not replaced: the model still holds what it read, and a new run would
// forget that, along with its budgets.
func (g *gateway) openRun(ctx context.Context) (*interlock.Run, error) {
	g.runMu.Lock()
	defer g.runMu.Unlock()
	if g.run != nil {
		return g.run, nil
	}
	req := &pb.StartRunRequest{
		Pack:     g.Pack.Name,
		Incident: &pb.Incident{IncidentId: "mcp", Module: g.Folder},
	}
	options := interlock.Options{OnDecision: g.onDecision}
	if g.Embedded { // only a timeout could lose a reply
		options.NoRetry = true
		options.Timeout = time.Minute
	}
	run, err := interlock.Start(ctx, g.Policy, req, options)
	if err != nil {
		return nil, err
	}
	pack := run.Started().Pack
	if pack.Revision != g.Pack.Revision { // it was reloaded meanwhile
		g.pack.Store(pack)
		g.catalog.stale.Store(true)
	}
	g.run = run
	g.log("run %s started, on pack %s", run.ID(), g.Pack.Name)
	return run, nil
}

// withdrawAction takes an action out of the run, on record.
func (g *gateway) withdrawAction(ctx context.Context, action, note string) error {
	run, err := g.openRun(ctx)
	if err != nil {
		return err
	}
	req := &pb.WithdrawActionRequest{RunId: run.ID(), Action: action, Note: note}
	_, err = pb.NewPolicyServiceClient(g.Policy).WithdrawAction(ctx, req)
	return err
}

// finishRun closes the run, if there is one. Its fallback is a tool like any other.
func (g *gateway) finishRun(ctx context.Context) error {
	g.runMu.Lock()
	run := g.run
	g.runMu.Unlock()
	if run == nil {
		return nil
	}
	runFallback := func(ctx context.Context, allowed *pb.Proposal) (any, error) {
		sent, err := g.forwardTool(ctx, allowed, nil)
		return sent.record, err
	}
	resp, err := run.Finish(ctx, "the MCP connection ended", runFallback)
	if fallback := resp.GetFallback(); fallback != nil {
		g.log("%s", fallback.Message)
	}
	if err != nil && pb.ErrorCode(err) != pb.CodeRunClosed {
		return fmt.Errorf("finish run %s: %w", run.ID(), err)
	}
	return nil
}
