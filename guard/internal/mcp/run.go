package mcp

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"google.golang.org/protobuf/types/known/structpb"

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
		Pack:      g.Pack.Name,
		Principal: g.Principal,
		Key:       g.Key,
		Incident:  &pb.Incident{IncidentId: "mcp", Module: g.Folder},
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
	how := "started"
	if run.Resumed() {
		how = "resumed"
	}
	g.log("run %s %s, on pack %s", run.ID(), how, g.Pack.Name)
	return run, nil
}

// checkPrincipal tells whoever set the gateway up of a principal that is missing or does
// not fit. Otherwise only the model would hear of it, at its first call.
func (g *gateway) checkPrincipal(ctx context.Context) error {
	req := &pb.SanitizeRequest{Pack: g.Pack.Name, Principal: cmp.Or(g.Principal, new(structpb.Struct))}
	_, err := pb.NewPolicyServiceClient(g.Policy).Sanitize(ctx, req)
	return err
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

// finishRun closes the run, unless a key keeps it for the next connection. Its fallback
// is a tool like any other.
func (g *gateway) finishRun(ctx context.Context) error {
	g.runMu.Lock()
	run := g.run
	g.runMu.Unlock()
	if run == nil || g.Key != "" {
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
