package server

import (
	"context"
	"time"

	"google.golang.org/protobuf/proto"

	"example.com/interlock/policy"
	"example.com/interlock/server/internal/auth"
	"example.com/interlock/server/internal/ledger"
	"example.com/interlock/server/internal/runstore"
)

// A policyCall is the call of package policy that an RPC makes on a run's state.
type policyCall[Resp any] func(state *policy.Run, now time.Time) (Resp, error)

// A writeRequest is a request that may be retried under a request id.
type writeRequest interface {
	proto.Message
	GetRequestId() string
}

// write serves every RPC that records something, and returns the reply once its events
// are durable. If another writer moved the run first, or answered a twin of the request,
// nothing was recorded, and it starts again.
func write[Resp proto.Message](
	ctx context.Context, s *service, req writeRequest, sub subject, decide policyCall[Resp],
) (Resp, error) {
	var none Resp

	// Identify the request. A retry has the same caller, request id and content.
	key, err := s.answerKeyFor(auth.CallerOf(ctx), req)
	if err != nil {
		return none, err
	}
	w := writeAttempts[Resp]{service: s, key: key, sub: sub, decide: decide}

	// Nearly every request is new, and its run as this server left it. The append conflicts if
	// either is untrue, so a first attempt that records something needed no look at the ledger.
	// While no append gets that far, a retry can still get its answer by reading first.
	mayGoUnread := s.ready.Load()
	return retryConflicts(ctx, func() (Resp, error) {
		if mayGoUnread {
			mayGoUnread = false
			resp, appended, err := w.attemptUnread(ctx)
			if appended {
				return resp, err
			}
		}
		return w.attempt(ctx)
	})
}

// writeAttempts is what the attempts at one call share.
type writeAttempts[Resp proto.Message] struct {
	*service
	key    *answerKey
	sub    subject
	decide policyCall[Resp]
}

// attempt loads the run, replays or decides, appends, and returns the reply.
func (w writeAttempts[Resp]) attempt(ctx context.Context) (_ Resp, err error) {
	var none Resp

	// A retry that would open a run is replayed before anything is loaded, so that it gets
	// its answer even if the pack has gone.
	if w.sub.isNewRun() {
		stored, found, err := storedAnswer[Resp](ctx, w.store, w.key)
		if found || err != nil {
			return stored, err
		}
	}

	// Load.
	run, err := w.checkOut(ctx, w.sub)
	if err != nil {
		return none, err
	}
	defer w.runs.Release(run, &err)
	now, err := w.prepare(ctx, w.sub, run)
	if err != nil {
		return none, err
	}

	// Replay a stored answer. This follows the load, so that a retry which raced the first
	// request cannot see its events and miss its answer.
	if !w.sub.isNewRun() {
		stored, found, err := storedAnswer[Resp](ctx, w.store, w.key)
		if found || err != nil {
			return stored, err
		}
	}

	resp, _, err := w.decideAndCommit(ctx, run, now)
	return resp, err
}

// attemptUnread is attempt with nothing read from the ledger. Its result counts only if it got
// as far as an append, whatever became of that. Any other may come of what it did not read.
func (w writeAttempts[Resp]) attemptUnread(ctx context.Context) (_ Resp, appended bool, err error) {
	var none Resp
	run := w.checkOutUnread(ctx, w.sub, w.key != nil)
	if run == nil {
		return none, false, nil
	}
	defer w.runs.Release(run, &err)
	now, err := w.prepare(ctx, w.sub, run)
	if err != nil {
		return none, isStoreError(err), err
	}
	resp, recorded, err := w.decideAndCommit(ctx, run, now)
	return resp, recorded || isStoreError(err), err
}

func (w writeAttempts[Resp]) decideAndCommit(
	ctx context.Context, run *runstore.Run, now time.Time,
) (_ Resp, recorded bool, err error) {
	var none Resp

	// Decide. The run's state folds the new events, and holds them for commit.
	resp, err := w.decide(run.State(), now)
	if err != nil {
		return none, false, err
	}

	// Append the events, together with the answer that a retry will get.
	answer, err := w.key.answer(resp, run.State().HasSecrets())
	if err != nil {
		return none, false, err
	}
	before := run.Sequence()
	if err := w.commit(ctx, run, now, answer); err != nil {
		return none, false, err
	}

	// Reply.
	return resp, run.Sequence() > before, nil
}

// commit makes durable the events that package policy left in a run's state, and the
// answer if there is one.
func (s *service) commit(
	ctx context.Context, run *runstore.Run, now time.Time, answer *ledger.Answer,
) error {
	events := run.TakeEvents()
	if len(events) == 0 { // a repeat, such as a second withdrawal, which needs no answer stored
		return nil
	}
	summary := run.State().Summary(now)

	// Only now is it known what the call would open. Past a quota, nothing is recorded.
	reserved, err := s.reserveQuota(ctx, summary, events, now)
	if err != nil {
		return err
	}
	defer reserved.release()

	update := runstore.Update{Events: events, Summary: summary, Answer: answer, Time: now}
	if err := s.runs.Append(ctx, run, update); err != nil {
		return err
	}

	// The caller is waiting, so none of these may block.
	s.logUnfinished(summary, events)
	s.metrics.count(summary, events)
	annotateSpan(ctx, summary, events)
	return nil
}
