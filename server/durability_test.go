package server

import (
	"errors"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"google.golang.org/grpc/codes"

	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
)

// faulty serves with a store whose appends go through fault while broken is set.
func faulty(
	t *testing.T, s setup, fault func(store func() error) error,
) (f *fixture, broken *atomic.Bool) {
	broken = new(atomic.Bool)
	s.wrap = (&hookedStore{append: func(store func() error) error {
		if broken.Load() {
			return fault(store)
		}
		return store()
	}}).wrap
	return serve(t, s), broken
}

var errDisk = errors.New("the disk is full")

func TestNoAnswerWithoutAnAppend(t *testing.T) {
	fails := func(func() error) error { return errDisk }
	panics := func(func() error) error { panic(errDisk) }
	for name, c := range map[string]struct {
		fault  func(func() error) error
		code   codes.Code
		reason string
	}{
		"error": {fails, codes.Unavailable, pb.CodeLedgerUnavailable},
		"panic": {panics, codes.Internal, pb.CodeInternal},
	} {
		t.Run(name, func(t *testing.T) {
			f, broken := faulty(t, setup{}, c.fault)
			run := f.start()
			approval := f.ask(run, "rent")
			f.resolve(approval, true)
			writes := f.writes("retry")
			before := f.entries()

			broken.Store(true)
			refused(t, errOf(f.Authorize(f.agent, propose(run, "ONCE"))), c.code, c.reason)
			refused(t, errOf(f.Authorize(f.agent, pay(run, "rent", approval))), c.code, c.reason)
			for _, w := range writes {
				refused(t, errOf(f.call(f.operator, w)), c.code, c.reason)
			}
			equal(t, "entries", f.entries(), before)

			broken.Store(false)
			equal(t, "turns", f.decides(propose(run, "ONCE"), allow).Progress.TurnsUsed, 2)
			f.decides(pay(run, "rent", approval), allow)
			for _, w := range writes {
				equal(t, w.method+" replayed", must(f.call(f.operator, w)).GetReplayed(), false)
			}
		})
	}
}

func TestAnAppendThatWasStoredButReportedAsFailed(t *testing.T) {
	storeAndFail := func(store func() error) error { return errors.Join(store(), errDisk) }
	f, broken := faulty(t, setup{}, storeAndFail)
	run := f.start()
	req := propose(run, "ONCE")
	req.RequestId = "r"
	broken.Store(true)
	refused(t, errOf(f.Authorize(f.agent, req)), codes.Unavailable, pb.CodeLedgerUnavailable)
	broken.Store(false)
	f.decides(propose(run, "ONCE"), deny, pb.CodeActionLimit)
	equal(t, "replayed", f.decides(req, allow).Replayed, true)
}

func TestStateSurvivesARestart(t *testing.T) {
	f := serve(t, setup{})
	items := append(secrets(), reading("hot", 95), reading("contested", 1), reading("contested", 2))
	run := f.start(items...)
	once := f.decides(propose(run, "ONCE"), allow)
	approval := f.ask(run, "rent")
	f.resolve(approval, true)
	before := must(f.Sanitize(f.agent, &pb.SanitizeRequest{RunId: run}))

	f = f.restart()
	equal(t, "evidence", must(f.Sanitize(f.agent, &pb.SanitizeRequest{RunId: run})), before)
	again := f.decides(propose(run, "ONCE"), deny, pb.CodeActionLimit)
	equal(t, "turns", again.Progress.TurnsUsed, 3)
	f.decides(cool(run, "hot"), allow)
	f.decides(pay(run, "rent", approval), allow)
	f.executed(once.DecisionId, nil)
	added := f.addEvidence(run, reading("contested", 1))
	equal(t, "rejected", added.Added.RejectedEventIds, []string{"contested"})

	f.restart().decides(pay(run, "rent", approval), deny, pb.CodeApprovalSpent)
}

func TestARunKeepsItsRevision(t *testing.T) {
	original := string(must(os.ReadFile("testdata/desk/policy.yaml")))
	text := strings.Replace(original, "e.value > 90", "e.value > 99", 1)
	stricter := must(policy.Compile("desk", fstest.MapFS{"policy.yaml": {Data: []byte(text)}}))
	f := serve(t, setup{})
	old := f.start(reading("hot", 95))

	f = f.restart(stricter)
	f.decides(cool(old, "hot"), allow)
	f.decides(cool(f.start(reading("hot", 95)), "hot"), deny)
}

func TestTwoServersShareOneRun(t *testing.T) {
	a := serve(t, setup{})
	b := serve(t, setup{dir: a.dir})
	run := a.start()
	b.decides(cool(run, "hot"), deny)
	a.addEvidence(run, reading("hot", 95))
	b.decides(cool(run, "hot"), allow)
	must(b.CancelRun(a.operator, &pb.CancelRunRequest{RunId: run}))
	a.decides(cool(run, "hot"), deny, pb.CodeRunClosed)
}

func TestAServerThatLosesARaceDecidesAgain(t *testing.T) {
	store := new(barrier)
	slow := serve(t, setup{wrap: store.appends()})
	fast := serve(t, setup{dir: slow.dir})
	run := slow.start()
	store.arm()
	decided := slow.authorizeInBackground(propose(run, "ONCE"))
	<-store.reached
	won, err := fast.Authorize(fast.agent, propose(run, "ONCE"))
	close(store.open)
	ok(t, err)
	verdicts := []pb.Verdict{won.Verdict, must(decided()).Verdict}
	equal(t, "verdicts", verdicts, []pb.Verdict{allow, deny})
}

func TestARunsTimeNeverGoesBack(t *testing.T) {
	f := serve(t, setup{})
	run := f.start()
	approval := f.ask(run, "rent")
	f.resolve(approval, true)
	f.advance(2 * lifetime)
	f.decides(propose(run, "PING"), allow)
	f.advance(-2 * lifetime)
	f.decides(pay(run, "rent", approval), deny, pb.CodeApprovalExpired)
	f.restart().decides(pay(run, "rent", approval), deny, pb.CodeApprovalExpired)
}

func TestUnknownIDsLeaveRunsInTheCache(t *testing.T) {
	f := serve(t, setup{})
	run := f.start()
	f.decides(propose(run, "PING"), allow)
	err := errOf(f.Authorize(f.agent, propose("absent", "PING")))
	refused(t, err, codes.NotFound, pb.CodeRunUnknown)
	equal(t, "cached", f.cachedRuns(), []string{run})
}
