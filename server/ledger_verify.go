package server

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"example.com/interlock/internal/trace"
	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
	"example.com/interlock/server/internal/ledger"
)

// Verify checks the ledger as it stands at one moment: each run's hash chain, its
// length against the index of runs, and the text of its pack revision. It calls
// damaged with the first fault of each run or revision, and returns how many runs
// and entries it read. An error means that it could not tell.
func (l Ledger) Verify(ctx context.Context, damaged func(error)) (runs, entries int64, err error) {
	a := audit{damaged: damaged, revisions: map[string]bool{}}
	err = l.read(ctx, func(s *ledger.Snapshot) error { return a.of(ctx, s) })
	return a.runs, a.entries, err
}

// An audit goes through a ledger a run at a time.
type audit struct {
	damaged       func(error)
	runs, entries int64
	revisions     map[string]bool

	chain    trace.Chain // of the run in hand
	appended int64       // to it, by the index
	broken   bool
}

func (a *audit) of(ctx context.Context, s *ledger.Snapshot) error {
	switch fault, err := s.Corruption(ctx); {
	case err != nil:
		return err
	case fault != "": // nothing read from it could be believed
		a.damaged(fmt.Errorf("the database file is damaged: %s", fault))
		return nil
	}
	if err := s.Walk(ctx, a.follow); err != nil {
		return err
	}
	a.endRun()
	if err := s.Emptied(ctx, func(id string) { a.damaged(fmt.Errorf("run %s: all of its events were removed", id)) }); err != nil {
		return err
	}
	for _, revision := range slices.Sorted(maps.Keys(a.revisions)) {
		files, err := s.Pack(ctx, revision)
		if err != nil {
			return err
		}
		if _, err := policy.CompileRevision(revision, files); err != nil {
			a.damaged(fmt.Errorf("revision %s: %w", revision, err))
		}
	}
	return nil
}

func (a *audit) follow(entry *pb.Entry, appended int64) {
	if a.entries++; entry.RunId != a.chain.RunID {
		a.endRun()
		a.runs++
		a.chain, a.appended, a.broken = trace.Chain{RunID: entry.RunId}, appended, false
	}
	if a.broken {
		return
	}
	err := a.chain.FollowFull(entry)
	if err == nil && entry.Sequence == 1 {
		var event *pb.Event
		if event, err = trace.Open(entry); err == nil {
			a.revisions[event.GetObservation().GetRevision()] = true
		}
	}
	if a.broken = err != nil; a.broken {
		a.damaged(fmt.Errorf("run %s, event %d: %w", entry.RunId, entry.Sequence, err))
	}
}

func (a *audit) endRun() {
	switch held := int64(a.chain.Sequence); {
	case a.broken || held == a.appended:
	case a.appended == 0:
		a.damaged(fmt.Errorf("run %s: it is missing from the index of runs", a.chain.RunID))
	default:
		a.damaged(fmt.Errorf("run %s: it has %d events, and the index of runs says that it was given %d", a.chain.RunID, held, a.appended))
	}
}
