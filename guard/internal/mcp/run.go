package mcp

import (
	"context"
	"fmt"
	"time"

	interlock "example.com/interlock/clients/go"
	pb "example.com/interlock/proto/interlock/v1"
)

// open returns the connection's run, and starts it the first time. A run that has
// ended is not replaced: the model still holds what it read, and a new run would
// forget that, along with its budgets.
func (g *gateway) open(ctx context.Context) (*interlock.Run, error) {
	g.opening.Lock()
	defer g.opening.Unlock()
	if g.run != nil {
		return g.run, nil
	}
	req := &pb.StartRunRequest{Pack: g.Pack.Name, Incident: &pb.Incident{IncidentId: "mcp", Module: g.Folder}}
	options := interlock.Options{OnDecision: g.decided}
	if g.Embedded { // only impatience could lose a reply
		options.NoRetry, options.Timeout = true, time.Minute
	}
	run, err := interlock.Start(ctx, g.Policy, req, options)
	if err != nil {
		return nil, err
	}
	if pack := run.Started().Pack; pack.Revision != g.Pack.Revision { // it was reloaded meanwhile
		g.pack.Store(pack)
		g.shelf.stale.Store(true)
	}
	g.run = run
	g.log("run %s started, on pack %s", run.ID(), g.Pack.Name)
	return run, nil
}

// finish closes the run, if there is one. Its fallback is a tool like any other.
func (g *gateway) finish(ctx context.Context) error {
	g.opening.Lock()
	run := g.run
	g.opening.Unlock()
	if run == nil {
		return nil
	}
	resp, err := run.Finish(ctx, "the MCP connection ended", func(ctx context.Context, allowed *pb.Proposal) (any, error) {
		r, err := g.forwardTool(ctx, allowed, nil)
		return r.record, err
	})
	if f := resp.GetFallback(); f != nil {
		g.log("%s", f.Message)
	}
	if err != nil && pb.ErrorCode(err) != pb.CodeRunClosed {
		return fmt.Errorf("finish run %s: %w", run.ID(), err)
	}
	return nil
}
