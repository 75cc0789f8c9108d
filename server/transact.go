package server

import (
	"context"
	"errors"
	"time"

	"google.golang.org/protobuf/proto"

	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
	"example.com/interlock/server/internal/ledger"
)

// A subject is what a call works on: a run in the ledger, or else a new run of
// a pack, which starts from the incident if oneCall is set.
type subject struct {
	runID    string
	pack     string
	incident *pb.Incident
	oneCall  bool
	test     bool
}

// An operation is a call of package policy.
type operation[Resp any] func(r *policy.Run, now time.Time) (Resp, error)

// on calls use on the subject's run, as the caller.
func (s *service) on(ctx context.Context, sub subject, use func(*run, time.Time) error) error {
	c := callerOf(ctx)
	switch {
	case sub.runID != "" && (sub.pack != "" || sub.incident != nil):
		return invalid("run_id", "send either a run_id, or a pack and an incident; AddEvidence adds events to a run")
	case sub.test && sub.runID != "":
		return invalid("test", "a run is marked as a test when it is opened")
	case sub.runID != "":
		return s.inRun(ctx, sub.runID, use)
	case sub.pack == "":
		return invalid("", "the request names no pack, run, decision or approval to work on")
	}
	pack, err := s.packs.named(sub.pack, c)
	if err != nil {
		return err
	}
	r := newRun(pack)
	r.state.As(policy.Caller{Name: c.Name, Sources: c.Sources, Key: s.keys.secrets})
	now := r.clamp(s.now())
	if sub.oneCall {
		if err := r.state.StartOneCall(sub.incident, sub.test, now); err != nil {
			return err
		}
	}
	return use(r, now)
}

// inRun calls use on a run in the ledger, and again if another writer moved the
// run first. A run that has been idle too long expires here, so that no answer
// depends on when the sweeper last came by.
func (s *service) inRun(ctx context.Context, id string, use func(*run, time.Time) error) error {
	c := callerOf(ctx)
	as := policy.Caller{Name: c.Name, Sources: c.Sources, Key: s.keys.secrets}
	if c.Role == pb.Role_ROLE_AUDITOR {
		as.Key = nil // or it could test guesses at the run's secrets with Validate
	}
	return retryConflicts(ctx, func() error {
		return s.runs.with(ctx, id, func(r *run) error {
			if !c.mayReach(r) {
				return errRunUnknown
			}
			now := r.clamp(s.now())
			r.state.As(as)
			expired := r.state.Expire(now)
			if expired {
				if err := s.commit(ctx, r, now, nil); err != nil {
					return err
				}
			}
			return use(r, now)
		})
	})
}

// read performs an operation that records nothing.
func read[Resp any](ctx context.Context, s *service, sub subject, op operation[Resp]) (resp Resp, err error) {
	err = s.on(ctx, sub, func(r *run, now time.Time) error {
		resp, err = op(r.state, now)
		return err
	})
	return resp, err
}

// A writeRequest is a request that may be retried under a request id.
type writeRequest interface {
	proto.Message
	GetRequestId() string
}

// write performs an operation, and returns its reply once its events are durable.
func write[Resp proto.Message](ctx context.Context, s *service, req writeRequest, sub subject, op operation[Resp]) (Resp, error) {
	var resp, none Resp
	ticket, err := s.ticketFor(ctx, req)
	if err != nil {
		return none, err
	}
	answered := func() bool {
		resp, err = replay[Resp](ctx, s.store, ticket)
		return err != nil || resp.ProtoReflect().IsValid()
	}
	decide := func(r *run, now time.Time) error {
		// Looked up after catching up, so that a retry which raced the first
		// attempt cannot see its events and miss its answer.
		if sub.runID != "" && answered() {
			return err
		}
		if resp, err = op(r.state, now); err != nil {
			return err
		}
		answer, err := ticket.seal(resp)
		if err != nil {
			return err
		}
		return s.commit(ctx, r, now, answer)
	}
	// A new run conflicts only with a twin of its request. inRun retries for any other.
	err = retryConflicts(ctx, func() error {
		// A retry that would open a run gets its answer even if the pack has gone.
		if sub.runID == "" && answered() {
			return err
		}
		return s.on(ctx, sub, decide)
	})
	if err != nil {
		return none, err
	}
	return resp, nil
}

// An observer hears of events once they are durable, on the replica that wrote
// them. A caller is waiting, so it must not block.
type observer func(ctx context.Context, run *pb.RunSummary, events []*pb.Event)

// commit seals the events that an operation left in r, and appends them.
func (s *service) commit(ctx context.Context, r *run, now time.Time, answer *ledger.Answer) error {
	events, summary := r.state.Drain(), r.state.Summary(now)
	if len(events) == 0 { // it was so already
		return nil
	}
	done, err := s.reserve(ctx, summary, events, now)
	if err != nil {
		r.rollBack()
		return err
	}
	defer done()
	a := ledger.Append{Answer: answer, Run: indexed(summary, r.state.PendingUntil(now))}
	for _, event := range events {
		entry, err := r.chain.Seal(event, now)
		if err != nil {
			return err
		}
		a.Entries = append(a.Entries, entry)
	}
	err = s.store.Append(ctx, a)
	if errors.Is(err, ledger.ErrConflict) {
		r.rollBack()
	}
	if err != nil {
		return err
	}
	r.appended(a.Entries, events)
	for _, observe := range s.observers {
		observe(ctx, summary, events)
	}
	return nil
}
