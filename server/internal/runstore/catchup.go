package runstore

import (
	"context"
	"fmt"
	"time"

	"example.com/interlock/internal/trace"
	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
)

// largeRunBytes is how much of a run a call may decode before it must wait for a turn.
const largeRunBytes = 1 << 20

// catchUp folds into a run whatever the ledger has beyond the head of its chain.
func (s *Store) catchUp(ctx context.Context, r *Run) error {
	if r.state == nil && r.history != nil {
		if err := s.foldHistory(ctx, r); err != nil {
			return err
		}
	}
	decoded := 0
	hasTurn := false
	for {
		page, err := s.ledger.Read(ctx, r.chain.RunID, int64(r.chain.Sequence))
		switch {
		case err != nil:
			return err
		case len(page) == 0 && r.state == nil:
			return ErrUnknown
		case len(page) == 0:
			return nil
		}
		decoded += pageBytes(page)
		if decoded > largeRunBytes && !hasTurn {
			select {
			case s.rebuildLimiter <- struct{}{}:
				defer func() { <-s.rebuildLimiter }()
				hasTurn = true
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		for _, record := range page {
			if err := s.apply(ctx, r, record.Entry); err != nil {
				return fmt.Errorf("run %s, event %d: %w", record.RunId, record.Sequence, err)
			}
		}
	}
}

// apply verifies and folds the run's next entry. The chain moves only with the state.
func (s *Store) apply(ctx context.Context, r *Run, entry *pb.Entry) error {
	chain := r.chain
	if err := Follow(&chain, entry); err != nil {
		return err
	}
	event, err := trace.Open(entry)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrUnreadable, err)
	}
	if err := s.fold(ctx, r, event, entry.Timestamp.AsTime()); err != nil {
		return err
	}
	r.chain = chain
	growth := r.growth(entry, event)
	r.bytes += growth
	r.history.add(entry, event, growth)
	return nil
}

// Follow moves a chain on by a stored entry, or returns a BrokenChainError.
func Follow(chain *trace.Chain, entry *pb.Entry) error {
	if err := chain.FollowFull(entry); err != nil {
		return BrokenChainError{RunID: chain.RunID, Sequence: chain.Sequence + 1, Cause: err}
	}
	return nil
}

// fold applies an event to the run's state. The first event says which state to make.
func (s *Store) fold(ctx context.Context, r *Run, event *pb.Event, at time.Time) error {
	if r.state == nil {
		observation := event.GetObservation()
		pack, err := s.packs.Revision(ctx, observation.GetRevision())
		if err != nil {
			return err
		}
		r.state = policy.NewRun(pack, r.chain.RunID)
		r.pack, r.startedBy = pack.Info().Name, observation.GetStartedBy()
		r.shareBytes = shareBytes(observation)
	}
	r.last = at
	return r.state.Apply(event, at)
}
