package policy_test

import (
	"fmt"
	"testing"
	"time"

	pb "example.com/interlock/proto/interlock/v1"
)

func TestACallTakesTheApprovalThatReplacedItsOwn(t *testing.T) {
	pack := inline(edit(namedPack, "limits: {", "limits: {turns: 3, "))
	s := start(t, pack)
	first := s.named("a", amountOf(500), needsApproval).ApprovalId
	s.named("b", amountOf(500), needsApproval)
	s.do(act("warn"), "")
	must(s.resolve(first, true))
	second := s.named("a", amountOf(500), needsApproval+" APPROVAL_REQUIRED").ApprovalId
	equal(t, s.named("b", amountOf(500), needsApproval).ApprovalId, second)
	must(s.resolve(second, true))
	s.named("a", amountOf(500), "allow")
	s.replays(pack)
}

func TestACallThatWasToldOfAnExpiryCanAskAgain(t *testing.T) {
	s := start(t, inline(edit(namedPack, "24h", "1m")))
	s.named("a", amountOf(200), needsApproval)
	s.now = s.now.Add(time.Minute)
	s.named("a", amountOf(200), "deny APPROVAL_EXPIRED")
	must(s.resolve(s.named("a", amountOf(200), needsApproval).ApprovalId, false))
	s.now = s.now.Add(time.Minute)
	for range 2 {
		s.named("a", amountOf(200), "deny APPROVAL_REJECTED")
	}
}

func TestACallThatGoesOnMayNameTheApprovalThatItSpent(t *testing.T) {
	pack := inline(namedPack)
	s := start(t, pack)
	req := &pb.AuthorizeRequest{
		CallId:     "a",
		ApprovalId: s.approved(amountOf(500)),
		Input:      &pb.AuthorizeRequest_Proposal{Proposal: decode[*pb.Proposal](amountOf(500))},
	}
	for range 3 {
		resp := must(s.Authorize(req, s.now))
		equal(t, summary(resp), "allow")
		must(s.report(resp.DecisionId, paused, ""))
	}
	s.replays(pack)
}

func TestAnApprovalDoesNotWaiveADoubtThatCameLater(t *testing.T) {
	pack := inline(edit(namedPack, "look: {}", "look: {needs: [approval]}"))
	s := start(t, pack)
	must(s.resolve(s.named("a", act("look"), needsApproval).ApprovalId, true))
	s.named("a", act("look"), "allow")
	must(s.resolve(s.named("b", act("look"), needsApproval).ApprovalId, true))
	s.named("a", act("look"), "deny CALL_OUTCOME_UNKNOWN")
	must(s.resolve(s.named("b", act("look"), needsApproval+" APPROVAL_REQUIRED").ApprovalId, true))
	s.named("b", act("look"), "allow")
	s.replays(pack)
}

func TestOneOutcomeDoesNotSettleTheDoubtOfAnEqualCall(t *testing.T) {
	s := start(t, inline(namedPack))
	s.named("a", act("look"), "allow")
	second := s.named("b", act("look"), "allow")
	s.named("a", act("look"), "deny CALL_OUTCOME_UNKNOWN")
	s.named("b", act("look"), "deny CALL_OUTCOME_UNKNOWN")
	must(s.report(second.DecisionId, errored, ""))
	s.named("c", act("look"), needsApproval)
}

func TestADoubtDoesNotStandBeforeAHuman(t *testing.T) {
	s := start(t, inline("fallback: {action: look}\n"+namedPack))
	s.named("a", act("look"), "allow")
	s.named("a", act("look"), "deny CALL_OUTCOME_UNKNOWN")
	s.named("b", act("look"), "allow")
}

func TestADoubtOutlivesItsRun(t *testing.T) {
	pack := inline(namedPack)
	s := startWith(t, pack, &pb.StartRunRequest{Key: "chat"})
	s.named("lost", act("look"), "allow")
	s.named("lost", act("look"), "deny CALL_OUTCOME_UNKNOWN")
	s.named("running", act("rows"), "allow")

	next := s.successor(pack).successor(pack)
	next.named("a", act("rows"), "allow")
	must(next.resolve(next.named("b", act("look"), needsApproval).ApprovalId, true))
	next.named("b", act("look"), "allow")
	next.successor(pack).named("c", act("look"), "allow")
}

func TestTheNextRunTellsCallsApartInAPackWithSecrets(t *testing.T) {
	sending := func(to string) string { return `{"action": "send", "arguments": {"to": "` + to + `"}}` }
	const unlock = `{"action": "unlock", "arguments": {"key": "` + password + `"}}`
	pack := inline("redact: [card]\n" + namedPack)
	s := startWith(t, pack, &pb.StartRunRequest{Key: "chat"})
	must(s.report(s.named("a", sending("ann"), "allow").DecisionId, executed, ""))
	must(s.report(s.named("b", sending("ann, 4111 1111 1111 1111"), "allow").DecisionId, executed, ""))
	must(s.report(s.named("c", unlock, "allow").DecisionId, executed, ""))
	s.named("b", sending("ann, 5555 5555 5555 4444"), "deny CALL_ID_REUSED")

	next := s.successor(pack)
	next.named("a", sending("bob"), "deny CALL_ID_REUSED")
	next.named("b", sending("bob, 4111 1111 1111 1111"), "deny CALL_ID_REUSED")
	next.named("b", sending("ann, 4111 1111 1111 1111"), "deny CALL_REPEATED")
	next.named("c", unlock, "deny CALL_REPEATED")
}

// A tool that runs another agent begins before that one's calls, and ends after them.
func TestACallThatEndedLastIsLeftHoweverEarlyItBegan(t *testing.T) {
	pack := inline("actions: {look: {}, delegate: {}}")
	s := startWith(t, pack, &pb.StartRunRequest{Key: "chat"})
	outer := s.named("outer", act("delegate"), "allow")
	for i := range 300 {
		s.named(fmt.Sprint(i), act("look"), "allow")
	}
	must(s.report(outer.DecisionId, executed, ""))
	next := s.successor(pack)
	next.named("new", act("look"), "allow")
	next.successor(pack).named("outer", act("delegate"), "deny CALL_REPEATED")
}

func TestACallThatGoesOnKeepsItsFinding(t *testing.T) {
	s := start(t, must(compileLab()))
	_, capture := s.followPlan(page200)
	for _, proposal := range []string{finding(capture, "Hello", "critical"), raise("FINDING-1", "critical")} {
		first := s.named(proposal, proposal, "allow")
		must(s.report(first.DecisionId, pb.Outcome_OUTCOME_SKIPPED, ""))
		again := s.named(proposal, proposal, "allow").Finding
		equal(t, []string{again.Id, again.Severity}, []string{"FINDING-1", first.Finding.Severity})
	}
}

func TestAnApprovalExpiresForACallThatWasSkipped(t *testing.T) {
	verdicts := map[pb.Outcome]string{paused: "allow", pb.Outcome_OUTCOME_SKIPPED: needsApproval}
	for outcome, want := range verdicts {
		s := start(t, inline(edit(namedPack, "24h", "1m")))
		must(s.resolve(s.named("a", amountOf(500), needsApproval).ApprovalId, true))
		must(s.report(s.named("a", amountOf(500), "allow").DecisionId, outcome, ""))
		s.now = s.now.Add(time.Minute)
		s.named("a", amountOf(500), want)
	}
}
