package server

import (
	"context"
	"database/sql"
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/grpc/codes"

	"example.com/interlock/internal/datadir"
	"example.com/interlock/internal/trace"
	pb "example.com/interlock/proto/interlock/v1"
	"example.com/interlock/server/internal/ledger"
)

func TestEndlessConflictsEndInARetryableError(t *testing.T) {
	t.Parallel()
	var attempts atomic.Int64
	f, broken := faulty(t, setup{}, func(func() error) error {
		attempts.Add(1)
		return ledger.ErrConflict
	})
	run := f.start()
	inRun, oneCall := propose(run, "ONCE"), propose("", "ONCE")
	oneCall.Pack = "desk"
	oneCall.RequestId = "r"

	broken.Store(true)
	other := f.authorizeInBackground(oneCall)
	refused(t, errOf(f.Authorize(f.agent, inRun)), codes.ResourceExhausted, pb.CodeOverloaded)
	refused(t, errOf(other()), codes.ResourceExhausted, pb.CodeOverloaded)
	atMost(t, "attempts", int(attempts.Load()), 2*maxAttempts)
	equal(t, "entries", f.entries(), 1)

	broken.Store(false)
	equal(t, "turns", f.decides(inRun, allow).Progress.TurnsUsed, 1)
}

// conflictUntilRefused makes attempts that take a time each, and that all conflict.
func conflictUntilRefused(ctx context.Context, each time.Duration) (attempts int, err error) {
	_, err = retryConflicts(ctx, func() (any, error) {
		attempts++
		time.Sleep(each)
		return nil, ledger.ErrConflict
	})
	return attempts, err
}

// The clock here is synctest's, so nothing depends on the machine's speed.
func TestRetriesPauseAndEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		retry := func(ctx context.Context, each time.Duration, want error) (int, time.Duration) {
			start := time.Now()
			attempts, err := conflictUntilRefused(ctx, each)
			if !errors.Is(err, want) {
				t.Errorf("got %v, want %v", err, want)
			}
			return attempts, time.Since(start)
		}
		attempts, took := retry(t.Context(), 0, errContended)
		equal(t, "quick attempts", attempts, maxAttempts)
		equal(t, "they pause", took > time.Second, true)
		_, again := retry(t.Context(), 0, errContended)
		equal(t, "the pauses differ", again != took, true)

		attempts, _ = retry(t.Context(), maxRetryTime/2, errContended)
		equal(t, "slow attempts", attempts, 3)

		brief, cancel := context.WithTimeout(t.Context(), longestPause)
		defer cancel()
		_, took = retry(brief, 0, context.DeadlineExceeded)
		equal(t, "the wait of a caller who gives up", took, longestPause)
	})
}

// racingServers are two servers on one ledger, of which one can be made to lose a race.
type racingServers struct {
	loser, winner *fixture
	appends       barrier
	store         countingStore
}

func newRacingServers(t testing.TB) *racingServers {
	r := new(racingServers)
	wrap := func(s ledger.Store) ledger.Store {
		held := r.appends.appends()(s)
		return r.store.wrap(held)
	}
	r.loser = serve(t, setup{wrap: wrap})
	r.winner = serve(t, setup{dir: r.loser.dir})
	return r
}

// race has the winner decide between the loser's decision and its append.
func (r *racingServers) race(
	winning, losing *pb.AuthorizeRequest,
) (won, lost *pb.AuthorizeResponse) {
	r.appends.arm()
	decided := r.loser.authorizeInBackground(losing)
	<-r.appends.reached
	won, err := r.winner.Authorize(r.winner.agent, winning)
	close(r.appends.open)
	return must(won, err), must(decided())
}

func TestRepeatedConflictsDoNotReadTheRunAgain(t *testing.T) {
	r := newRacingServers(t)
	f := r.loser
	id := f.start(append(secrets(), reading("hot", 95))...)
	approval := f.ask(id, "rent")
	for range 30 {
		f.decides(cool(id, "hot"), allow)
	}
	r.race(propose(id, "PING"), propose(id, "PING"))
	f.resolve(approval, true)

	for _, req := range []*pb.AuthorizeRequest{propose(id, "ONCE"), pay(id, "rent", approval)} {
		r.store.reset()
		won, lost := r.race(req, req)
		equal(t, "verdicts", []pb.Verdict{won.Verdict, lost.Verdict}, []pb.Verdict{allow, deny})
		_, entries := r.store.of(id)
		atMost(t, "entries read", entries, 10)
	}

	// What was rolled back must have left no mark, on the state or on its history.
	_, lost := r.race(propose(id, "PING"), cool(id, "hot"))
	equal(t, "turns", lost.Progress.TurnsUsed, 37)
	sanitize := &pb.SanitizeRequest{RunId: id}
	got, want := must(f.Sanitize(f.agent, sanitize)), must(r.winner.Sanitize(f.agent, sanitize))
	equal(t, "evidence", got, want)
	f.addEvidence(id, reading("more", 1))
	must(f.FinishRun(f.agent, &pb.FinishRunRequest{RunId: id}))
	stored := must(f.server.service.store.Read(f.agent, id, 0))
	history := must(f.history(id))
	atMost(t, "events that the history lacks", len(stored)-len(history), 5)
	for i, event := range history {
		equal(t, "an event of the history", event, must(trace.Open(stored[i].Entry)))
	}
}

// history returns the events that the server keeps of a run that it has rolled back.
func (f *fixture) history(runID string) (_ []*pb.Event, err error) {
	runs := f.server.service.runs
	run, err := runs.CheckOut(f.agent, runID)
	if err != nil {
		return nil, err
	}
	defer runs.Release(run, &err)
	return run.History(), nil
}

func TestRepeatedRefusalsAtALimitDoNotReadTheRunAgain(t *testing.T) {
	store := new(countingStore)
	s := limited(Limits{PendingApprovals: 1})
	s.wrap = store.wrap
	f := serve(t, s)
	run := f.start()
	f.fill(run)
	f.ask(run, "rent")
	for range 3 {
		store.reset()
		err := errOf(f.Authorize(f.agent, pay(run, "tax", "")))
		refused(t, err, codes.ResourceExhausted, pb.CodeTooManyApprovals)
	}
	_, entries := store.of(run)
	atMost(t, "entries read", entries, 1)
	equal(t, "pending", len(f.pending(run)), 1)
}

func TestAHistoryThatTheLedgerHasLostIsDropped(t *testing.T) {
	r := newRacingServers(t)
	f := r.loser
	run := f.start()
	r.race(propose(run, "ONCE"), propose(run, "PING"))

	db := must(sql.Open("sqlite", datadir.Dir(f.dir).Ledger()+"?_pragma=busy_timeout(60000)"))
	must(db.Exec(`DELETE FROM calls WHERE first_sequence > 1`))
	ok(t, db.Close())
	equal(t, "turns", f.decides(propose(run, "ONCE"), allow).Progress.TurnsUsed, 1)
}
