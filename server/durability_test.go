package server

import (
	"errors"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
)

// faulty serves with a store whose appends go through fault while broken is set.
func faulty(t *testing.T, s setup, fault func(store func() error) error) (f *fixture, broken *atomic.Bool) {
	broken = new(atomic.Bool)
	s.wrap = (&hooked{append: func(store func() error) error {
		if broken.Load() {
			return fault(store)
		}
		return store()
	}}).wrap
	return serve(t, s), broken
}

var errDisk = errors.New("the disk is full")

func TestNoAnswerWithoutAnAppend(t *testing.T) {
	for name, c := range map[string]struct {
		fault  func(func() error) error
		code   codes.Code
		reason string
	}{
		"error": {func(func() error) error { return errDisk }, codes.Unavailable, pb.CodeLedgerUnavailable},
		"panic": {func(func() error) error { panic(errDisk) }, codes.Internal, pb.CodeInternal},
	} {
		t.Run(name, func(t *testing.T) {
			f, broken := faulty(t, setup{}, c.fault)
			run := f.start()
			approval := f.ask(run, "rent")
			f.resolve(approval, true)
			writes, before := f.writes("retry"), f.entries()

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
	f, broken := faulty(t, setup{}, func(store func() error) error { return errors.Join(store(), errDisk) })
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
	run := f.start(append(secrets(), reading("hot", 95), reading("contested", 1), reading("contested", 2))...)
	once := f.decides(propose(run, "ONCE"), allow)
	approval := f.ask(run, "rent")
	f.resolve(approval, true)
	before := must(f.Sanitize(f.agent, &pb.SanitizeRequest{RunId: run}))

	f = f.restart()
	equal(t, "evidence", must(f.Sanitize(f.agent, &pb.SanitizeRequest{RunId: run})), before)
	equal(t, "turns", f.decides(propose(run, "ONCE"), deny, pb.CodeActionLimit).Progress.TurnsUsed, 3)
	f.decides(cool(run, "hot"), allow)
	f.decides(pay(run, "rent", approval), allow)
	ok(t, errOf(f.RecordOutcome(f.agent, &pb.RecordOutcomeRequest{DecisionId: once.DecisionId, Outcome: pb.Outcome_OUTCOME_EXECUTED})))
	added := must(f.AddEvidence(f.agent, &pb.AddEvidenceRequest{RunId: run, Events: []*structpb.Struct{reading("contested", 1)}}))
	equal(t, "rejected", added.Added.RejectedEventIds, []string{"contested"})

	f.restart().decides(pay(run, "rent", approval), deny, pb.CodeApprovalSpent)
}

func TestARunKeepsItsRevision(t *testing.T) {
	text := strings.Replace(string(must(os.ReadFile("testdata/desk/policy.yaml"))), "e.value > 90", "e.value > 99", 1)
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
	must(a.AddEvidence(a.agent, &pb.AddEvidenceRequest{RunId: run, Events: []*structpb.Struct{reading("hot", 95)}}))
	b.decides(cool(run, "hot"), allow)
	must(b.CancelRun(a.operator, &pb.CancelRunRequest{RunId: run}))
	a.decides(cool(run, "hot"), deny, pb.CodeRunClosed)
}

func TestAServerThatLosesARaceDecidesAgain(t *testing.T) {
	store := new(gate)
	slow := serve(t, setup{wrap: store.appends()})
	fast := serve(t, setup{dir: slow.dir})
	run := slow.start()
	store.arm()
	decided := background(func() (*pb.AuthorizeResponse, error) { return slow.Authorize(slow.agent, propose(run, "ONCE")) })
	<-store.reached
	won, err := fast.Authorize(fast.agent, propose(run, "ONCE"))
	close(store.open)
	ok(t, err)
	equal(t, "verdicts", []pb.Verdict{won.Verdict, must(decided()).Verdict}, []pb.Verdict{allow, deny})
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
	refused(t, errOf(f.Authorize(f.agent, propose("absent", "PING"))), codes.NotFound, pb.CodeRunUnknown)
	equal(t, "cached", f.cachedRuns(), []string{run})
}
