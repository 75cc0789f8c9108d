package evals

import (
	"context"
	"strings"

	pb "example.com/interlock/proto/interlock/v1"
)

// step makes the calls of one step of a sequence.
func (p *play) step(ctx context.Context, s *step, a *answer) (err error) {
	switch {
	case s.wait > 0:
		p.Advance(s.wait)
	case s.given() || s.Approval == "spend":
		return p.decide(ctx, s, a)
	case s.Outcome != "":
		return p.report(ctx, s, p.allowed[s.Of], a)
	case s.Approval != "":
		req := &pb.ResolveApprovalRequest{ApprovalId: p.approval(s.Of).id, Approve: s.Approval == "approve"}
		_, err = call(ctx, a, p.Client.ResolveApproval, req)
	case s.Evidence != nil:
		resp, err := call(ctx, a, p.Client.AddEvidence, &pb.AddEvidenceRequest{RunId: p.runID, Events: s.Evidence})
		a.bundle = resp.GetAdded()
		return err
	case s.ModelError != "":
		_, err = call(ctx, a, p.Client.RecordModelError, &pb.RecordModelErrorRequest{RunId: p.runID, Message: s.ModelError})
	case s.Withdraw != "":
		_, err = call(ctx, a, p.Client.WithdrawAction, &pb.WithdrawActionRequest{RunId: p.runID, Action: s.Withdraw})
	case s.End == "cancel":
		_, err = call(ctx, a, p.Client.CancelRun, &pb.CancelRunRequest{RunId: p.runID})
	default:
		resp, err := call(ctx, a, p.Client.FinishRun, &pb.FinishRunRequest{RunId: p.runID})
		if a.fallback = resp.GetFallback(); a.fallback != nil {
			p.allowed[""], p.allowed[s.Label] = a.fallback.DecisionId, a.fallback.DecisionId
		}
		return err
	}
	return err
}

// approval returns the labelled approval. If the policy opened none, it makes
// up an id, so that the server's answer shows what went wrong.
func (p *play) approval(label string) approval {
	if a, ok := p.approvals[label]; ok {
		return a
	}
	return approval{p.runID + "-none", input{Proposal: new(proposal)}}
}

func (p *play) decide(ctx context.Context, s *step, a *answer) error {
	in, spent := s.input, p.approval(s.Of)
	if !in.given() {
		in = spent.asked
	}
	req := in.request()
	if req.RunId, req.SameTurn = p.runID, s.SameTurn; s.Approval == "spend" {
		req.ApprovalId = spent.id
	}
	if err := p.authorize(ctx, req, in, s.Label, a); err != nil || s.Outcome == "" {
		return err
	}
	return p.report(ctx, s, a.decision.DecisionId, a)
}

func (p *play) report(ctx context.Context, s *step, decisionID string, a *answer) error {
	outcome := pb.Outcome(pb.Outcome_value["OUTCOME_"+strings.ToUpper(s.Outcome)])
	req := &pb.RecordOutcomeRequest{RunId: p.runID, DecisionId: decisionID, Outcome: outcome, Result: s.Result, Note: s.Note}
	if _, err := call(ctx, a, p.Client.RecordOutcome, req); err != nil || s.Result == nil {
		return err
	}
	// The result may have become evidence.
	sanitized, err := p.Client.Sanitize(ctx, &pb.SanitizeRequest{RunId: p.runID})
	a.bundle = sanitized.GetBundle()
	return err
}
