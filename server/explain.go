package server

import (
	"context"
	"errors"
	"fmt"

	"example.com/interlock/internal/trace"
	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
	"example.com/interlock/server/internal/runstore"
)

// maxExplaining bounds the runs that a server rebuilds for explanations at once. Each is
// held outside the cache of runs, and takes a core from decisions.
const maxExplaining = 2

// ExplainDecision rebuilds the run for itself, so it holds up no call to that run.
func (s *service) ExplainDecision(
	ctx context.Context, req *pb.ExplainDecisionRequest,
) (*pb.ExplainDecisionResponse, error) {
	if err := policy.CheckDecisionID(req.DecisionId); err != nil {
		return nil, err
	}
	select {
	case s.explaining <- struct{}{}:
		defer func() { <-s.explaining }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	explainer, err := s.readForExplanation(ctx, req.DecisionId)
	if errors.Is(err, runstore.ErrUnknown) {
		return nil, &policy.Error{
			Code:  pb.CodeDecisionUnknown,
			Field: "decision_id",
			Message: "this server's ledger has no run " + policy.RunOf(req.DecisionId) +
				": it has been pruned, or was never here",
		}
	}
	if err != nil {
		return nil, err
	}
	return explainer.Explanation(s.now())
}

// readForExplanation verifies and reads all the entries that a decision's run has now.
func (s *service) readForExplanation(ctx context.Context, decisionID string) (*policy.Explainer, error) {
	chain := trace.Chain{RunID: policy.RunOf(decisionID)}
	head, err := s.traceHead(ctx, chain.RunID)
	if err != nil {
		return nil, err
	}
	var explainer *policy.Explainer
	for int64(chain.Sequence) < head {
		page, err := s.store.Read(ctx, chain.RunID, int64(chain.Sequence))
		if err != nil {
			return nil, err
		}
		if len(page) == 0 { // it was pruned meanwhile, and a part would pass for the whole
			return nil, runstore.ErrUnknown
		}
		for _, record := range page {
			event, err := openVerified(&chain, record.Entry)
			if err != nil {
				return nil, err
			}
			if explainer == nil {
				pack, err := s.packs.Revision(ctx, event.GetObservation().GetRevision())
				if err != nil {
					return nil, err
				}
				explainer = policy.NewExplainer(pack, decisionID)
			}
			if d := event.GetDecision(); d.GetDecisionId() == decisionID {
				data, err := s.dataNamed(ctx, d)
				if err != nil {
					return nil, err
				}
				explainer.UseData(data)
			}
			if err := explainer.Apply(event, record.Timestamp.AsTime()); err != nil {
				return nil, unreadable(record.Entry, err)
			}
		}
	}
	return explainer, nil
}

// openVerified moves a chain on by a stored entry, and decodes it.
func openVerified(chain *trace.Chain, entry *pb.Entry) (*pb.Event, error) {
	if err := runstore.Follow(chain, entry); err != nil {
		return nil, err
	}
	event, err := trace.Open(entry)
	if err != nil {
		return nil, unreadable(entry, err)
	}
	return event, nil
}

func unreadable(entry *pb.Entry, cause error) error {
	return fmt.Errorf("run %s, event %d: %w: %w", entry.RunId, entry.Sequence, runstore.ErrUnreadable, cause)
}
