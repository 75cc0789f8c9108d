package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	interlock "example.com/interlock/clients/go"
	pb "example.com/interlock/proto/interlock/v1"
)

// A reply is what a tool server sent: the record to make of it, and the way from
// Interlock's view of that record to what the agent gets.
type reply[R any] struct {
	record interlock.Noted
	build  func(*pb.RecordOutcomeResponse) (R, error)
}

// A request is something that needs the pack's leave.
type request[R any] struct {
	action    string
	arguments json.RawMessage
	progress  *progress
	forward   func(ctx context.Context, allowed *pb.Proposal) (reply[R], error)
}

// guard authorizes a request, forwards it and records the outcome. Its errors are
// fit for a model to read.
func guard[R any](ctx context.Context, g *gateway, req request[R]) (result R, err error) {
	f, leads := g.board(ctx, req.action, req.arguments, req.progress)
	if !leads {
		result, _ = f.result.(R)
		return result, f.err
	}
	defer func() { f.land(result, err) }()

	run, err := g.open(ctx)
	if err != nil {
		return result, g.explain(err)
	}
	var sent reply[R]
	call := interlock.ToolCall(req.action, string(req.arguments))
	view, err := run.Do(ctx, call, func(_ context.Context, allowed *pb.Proposal) (_ any, err error) {
		sent, err = req.forward(f.depart(g.life), allowed)
		return sent.record, err
	})
	if failure, ok := errors.AsType[*interlock.ToolError](err); ok && sent.record.Failed && failure.Outcome.Result != nil {
		view, err = failure.Outcome, nil
	}
	if err != nil {
		return result, g.explain(err)
	}
	return sent.build(view)
}

// explain tells the model whether its call ran, and what it can do next.
func (g *gateway) explain(err error) error {
	if refusal, ok := errors.AsType[*interlock.Refusal](err); ok {
		if slices.ContainsFunc(refusal.Decision.Reasons, func(r *pb.Reason) bool { return r.Code == pb.CodeRunClosed }) {
			return fmt.Errorf("%w\nOnly the user can start a new run, by restarting this MCP server", err)
		}
		return fmt.Errorf("%w%s", err, g.folderNote())
	}
	if _, ok := errors.AsType[*interlock.ToolError](err); ok || errors.Is(err, context.Canceled) {
		return errors.New(err.Error()) // and not its cause, which nothing has screened
	}
	if !errors.Is(err, interlock.ErrUnrecorded) {
		err = fmt.Errorf("this call did not run, because Interlock could not decide it: %w", err)
	}
	g.log("%v", err)
	return err
}
