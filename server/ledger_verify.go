package server

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/interlock/internal/trace"
	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
	"example.com/interlock/server/internal/ledger"
)

// Verify checks the ledger as it stands at one moment: each run's hash chain, its
// length against the index of runs, the text of its pack revision, the data that its
// decisions name, the budgets, and the index of decisions. It calls damaged with the first fault
// of each, and returns how many runs and entries it read. An error means that it could not tell.
func (l Ledger) Verify(ctx context.Context, damaged func(error)) (runs, entries int64, err error) {
	snapshot, err := l.snapshot(ctx)
	if err != nil {
		return 0, 0, err
	}
	defer snapshot.Close()
	a := audit{report: damaged, revisions: map[string]bool{}, data: map[string]string{}}
	err = a.check(ctx, snapshot)
	return a.runs, a.entries, err
}

// An audit goes through a ledger a run at a time.
type audit struct {
	report        func(error)
	faults        int
	runs, entries int64
	revisions     map[string]bool
	data          map[string]string // the names of the versions that decisions read, by digest

	chain    trace.Chain // of the run in hand
	appended int64       // to it, by the index
	broken   bool
}

func (a *audit) check(ctx context.Context, s *ledger.Snapshot) error {
	fault, err := s.Corruption(ctx)
	if err != nil {
		return err
	}
	if fault != "" { // nothing read from it could be believed
		a.damaged(fmt.Errorf("the database file is damaged: %s", fault))
		return nil
	}
	if err := s.Walk(ctx, a.follow); err != nil {
		return err
	}
	a.endRun()
	if err := s.Emptied(ctx, a.reportEmptied); err != nil {
		return err
	}
	if err := a.checkIndex(ctx, s); err != nil {
		return err
	}
	if err := a.checkRevisions(ctx, s); err != nil {
		return err
	}
	if err := a.checkData(ctx, s); err != nil {
		return err
	}
	return s.DamagedTallies(ctx, a.reportTally)
}

// checkIndex passes over a ledger with a damaged run, which the index could only differ from.
func (a *audit) checkIndex(ctx context.Context, s *ledger.Snapshot) error {
	if a.faults > 0 {
		return nil
	}
	agrees, err := s.FindsItsDecisions(ctx)
	if err == nil && !agrees {
		a.damaged(errors.New("the index of decisions differs from the events, so a search may miss some; " +
			"a backup and a restore rebuild it"))
	}
	return err
}

func (a *audit) damaged(fault error) {
	a.faults++
	a.report(fault)
}

func (a *audit) reportEmptied(runID string) {
	a.damaged(fmt.Errorf("run %s: all of its events were removed", runID))
}

func (a *audit) checkRevisions(ctx context.Context, s *ledger.Snapshot) error {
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

func (a *audit) checkData(ctx context.Context, s *ledger.Snapshot) error {
	for _, digest := range slices.Sorted(maps.Keys(a.data)) {
		err := s.CheckData(ctx, digest)
		switch {
		case errors.Is(err, ledger.ErrNoData), errors.Is(err, ledger.ErrDataDamaged):
			a.damaged(fmt.Errorf("data %s, version %s: %w", a.data[digest], digest, err))
		case err != nil:
			return err
		}
	}
	return nil
}

func (a *audit) reportTally(share ledger.Share) {
	const format = "pack %q, budget %q, share %q: its tally is damaged, so calls that draw on it fail"
	a.damaged(fmt.Errorf(format, share.Pack, share.Budget, share.Per))
}

func (a *audit) follow(entry *pb.Entry, appended int64) {
	a.entries++
	if entry.RunId != a.chain.RunID {
		a.endRun()
		a.beginRun(entry.RunId, appended)
	}
	if a.broken {
		return
	}
	if err := a.checkEntry(entry); err != nil {
		a.broken = true
		a.damaged(fmt.Errorf("run %s, event %d: %w", entry.RunId, entry.Sequence, err))
	}
}

// checkEntry follows the chain, and notes the revision or the data that an entry names.
func (a *audit) checkEntry(entry *pb.Entry) error {
	if err := a.chain.FollowFull(entry); err != nil {
		return err
	}
	mayNameData := entry.Event == "decision" && strings.Contains(entry.Payload, `"digest"`)
	if entry.Sequence != 1 && !mayNameData {
		return nil
	}
	event, err := trace.Open(entry)
	if err != nil {
		return err
	}
	if entry.Sequence == 1 {
		a.revisions[event.GetObservation().GetRevision()] = true
	}
	for _, version := range event.GetDecision().GetData() {
		if version.Digest != "" {
			a.data[version.Digest] = version.Name
		}
	}
	return nil
}

func (a *audit) beginRun(runID string, appended int64) {
	a.runs++
	a.chain = trace.Chain{RunID: runID}
	a.appended = appended
	a.broken = false
}

// endRun checks the length of the run in hand against the index.
func (a *audit) endRun() {
	held := int64(a.chain.Sequence)
	if a.broken || held == a.appended {
		return
	}
	if a.appended == 0 {
		a.damaged(fmt.Errorf("run %s: it is missing from the index of runs", a.chain.RunID))
		return
	}
	const format = "run %s: it has %d events, and the index of runs says that it was given %d"
	a.damaged(fmt.Errorf(format, a.chain.RunID, held, a.appended))
}
