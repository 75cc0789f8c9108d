package server

import (
	"context"
	"errors"
	"time"

	"example.com/interlock/internal/trace"
	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
	"example.com/interlock/server/internal/runstore"
)

// recall reads the result of a call that has run already. That may have been in an earlier run
// under the same key, which may have been pruned since.
func (s *service) recall(ctx context.Context, earlier *pb.EarlierCall) (*pb.EarlierCall, error) {
	runID := policy.RunOf(earlier.DecisionId)
	look := func(state *policy.Run, _ time.Time) (*pb.EarlierCall, error) {
		event, err := s.readEvent(ctx, runID, state.OutcomeSequence(earlier.DecisionId))
		if err != nil {
			return nil, err
		}
		return state.Recall(event.GetActionResult()), nil
	}
	recalled, err := inspect(ctx, s, runID, look)
	if errors.Is(err, runstore.ErrUnknown) {
		earlier.ResultGone = true
		return earlier, nil
	}
	return recalled, err
}

// readEvent returns one event of a run, if its entry has its own hash.
func (s *service) readEvent(ctx context.Context, runID string, sequence uint32) (*pb.Event, error) {
	if sequence == 0 {
		return nil, runstore.ErrUnknown
	}
	page, err := s.store.Read(ctx, runID, int64(sequence-1))
	if err != nil {
		return nil, err
	}
	if len(page) == 0 {
		return nil, runstore.ErrUnknown
	}
	chain := trace.Chain{RunID: runID, Sequence: sequence - 1, Hash: page[0].PreviousHash}
	return openVerified(&chain, page[0].Entry)
}
