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

// A request is something that the pack must allow.
type request[R any] struct {
	action    string
	arguments json.RawMessage
	progress  *progress
	forward   func(ctx context.Context, allowed *pb.Proposal) (reply[R], error)
}

// guard authorizes a request, forwards it and records the outcome, unless an identical
// request has a result to share. Its errors are fit for a model to read.
func guard[R any](ctx context.Context, g *gateway, req request[R]) (result R, err error) {
	key := keyOf(req.action, req.arguments)
	call, leads, err := g.pending.leadOrJoin(ctx, key, req.progress)
	if err != nil {
		return result, err
	}
	if !leads {
		shared, _ := call.result.(R)
		return shared, call.err
	}
	defer func() { call.finish(result, err) }()
	return lead(ctx, g, req, call)
}

// lead puts a pending call to Interlock, and forwards it if it is allowed.
func lead[R any](ctx context.Context, g *gateway, req request[R], call *pendingCall) (R, error) {
	var none R
	run, err := g.openRun(ctx)
	if err != nil {
		return none, g.explain(err)
	}

	var sent reply[R]
	forward := func(_ context.Context, allowed *pb.Proposal) (any, error) {
		ctx := call.markAllowed(g.life)
		var err error
		sent, err = req.forward(ctx, allowed)
		return sent.record, err
	}
	view, err := run.Do(ctx, interlock.ToolCall(req.action, string(req.arguments)), forward)

	// A failure that the tool itself reports is a result like any other.
	failure, failed := errors.AsType[*interlock.ToolError](err)
	if failed && sent.record.Failed && failure.Outcome.Result != nil {
		return sent.build(failure.Outcome)
	}
	if err != nil {
		return none, g.explain(err)
	}
	return sent.build(view)
}

// onDecision is told of each decision, on the goroutine that leads its call.
func (g *gateway) onDecision(req *pb.AuthorizeRequest, resp *pb.AuthorizeResponse) {
	if resp.ShadowVerdict != pb.Verdict_VERDICT_UNSPECIFIED {
		g.log("shadow mode changed a verdict from %s: interlock decisions explain %s",
			pb.Word(resp.ShadowVerdict), resp.DecisionId)
	}
	if resp.Verdict != pb.Verdict_VERDICT_NEEDS_APPROVAL || resp.ApprovalId == req.ApprovalId {
		return
	}
	const needsOperator = "%s needs an operator: interlock approvals approve %s"
	call := req.GetToolCall()
	if call == nil { // the request spent an approval
		g.log(needsOperator, req.GetProposal().GetAction(), resp.ApprovalId)
		g.pending.replaceApproval(req.ApprovalId, resp.ApprovalId)
		return
	}
	g.log(needsOperator, call.Name, resp.ApprovalId)
	g.pending.setApproval(keyOf(call.Name, []byte(call.Arguments)), resp.ApprovalId)
}

// explain tells the model whether its call ran, and what it can do next.
func (g *gateway) explain(err error) error {
	if refusal, ok := errors.AsType[*interlock.Refusal](err); ok {
		if slices.ContainsFunc(refusal.Decision.Reasons, isRunClosed) {
			const advice = "Only the user can start a new run, by restarting this MCP server"
			return fmt.Errorf("%w\n%s", err, advice)
		}
		return fmt.Errorf("%w%s", err, g.folderNote())
	}
	_, toolFailed := errors.AsType[*interlock.ToolError](err)
	if toolFailed || errors.Is(err, context.Canceled) {
		return errors.New(err.Error()) // and not its cause, which nothing has screened
	}
	if !errors.Is(err, interlock.ErrUnrecorded) {
		err = fmt.Errorf("this call did not run, because Interlock could not decide it: %w", err)
	}
	g.log("%v", err)
	return err
}

func isRunClosed(r *pb.Reason) bool { return r.Code == pb.CodeRunClosed }
