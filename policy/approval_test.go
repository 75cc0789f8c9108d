package policy_test

import (
	"strings"
	"testing"
	"time"

	pb "example.com/interlock/proto/interlock/v1"
)

var large = refund(`"amount": 500, "to": "ann"`)

func TestAnApprovalIsForOneExactActionOnce(t *testing.T) {
	s := start(t, load(toolsDir))
	id := s.requestApproval(large)
	equal(t, s.spend(large, id, needsApproval).ApprovalId, id)
	must(s.resolve(id, true))
	equal(t, s.requestApproval(large), id)
	for _, other := range []string{
		edit(large, "500", "501"),
		edit(large, "ann", "bob"),
		edit(large, `"action"`, `"target": "x", "action"`),
		`{"action": "fetch"}`,
	} {
		s.spend(other, id, "deny APPROVAL_MISMATCH")
	}
	s.spend(large, id+"0", "deny APPROVAL_UNKNOWN")
	start(t, load(toolsDir)).spend(large, id, "deny APPROVAL_UNKNOWN")
	s.spend(refund(`"to": "ann", "amount": 500.0`), id, "allow")
	s.spend(large, id, "deny APPROVAL_SPENT")
	equal(t, s.requestApproval(large) == id, false)
}

func TestARejectionIsFinalAndGivesItsNote(t *testing.T) {
	s := start(t, load(toolsDir))
	id := s.requestApproval(large)
	equal(t, must(s.resolve(id, false)).Approval.ResolvedBy, "ops")
	equal(t, errorCode(s.resolve(id, true)), pb.CodeApprovalNotPending)
	equal(t, errorCode(s.resolve("run-a99", true)), pb.CodeApprovalUnknown)
	refusal := s.spend(large, id, "deny APPROVAL_REJECTED")
	equal(t, strings.HasSuffix(refusal.Reasons[0].Message, ": a note"), true)
}

func TestAnApprovalExpires(t *testing.T) {
	s := start(t, load(toolsDir))
	granted := s.approved(large)
	pending := s.requestApproval(edit(large, "ann", "bob"))
	equal(t, len(s.Pending(epoch.Add(time.Minute-1))), 1)
	equal(t, s.PendingUntil(epoch), epoch.Add(time.Minute))
	s.now = epoch.Add(time.Minute)
	equal(t, len(s.Pending(s.now)), 0)
	s.spend(large, granted, "deny APPROVAL_EXPIRED")
	equal(t, errorCode(s.resolve(pending, true)), pb.CodeApprovalNotPending)
	equal(t, s.requestApproval(large) == granted, false)
}

func TestPolicyIsCheckedAgainWhenAnApprovalIsSpent(t *testing.T) {
	s := start(t, load(marsDir), fall)
	id := s.requestApproval(seal)
	equal(t, ids(s.Pending(epoch)[0].CitedEvidence), []string{"P1"})
	must(s.resolve(id, true))
	s.add(edit(fall, "P1", "L1", "PRESSURE-A", "LIFE-SUPPORT", "68", "79"))
	s.spend(seal, id, "deny ACTION_PROHIBITED")
	s.add(edit(fall, "P1", "L2", "PRESSURE-A", "LIFE-SUPPORT"))
	s.spend(seal, id, "allow")
}

func TestCancellingVoidsEverything(t *testing.T) {
	s := start(t, load(toolsDir))
	id := s.approved(large)
	allowed := s.allowed(page)
	must(s.Cancel(nil, epoch))
	equal(t, must(s.Approval(id, epoch)).State, pb.ApprovalState_APPROVAL_STATE_CANCELLED)
	s.spend(large, id, "deny RUN_CLOSED APPROVAL_EXPIRED")
	s.want(page, "deny RUN_CLOSED")
	equal(t, errorCode(s.Finish(nil, epoch)), pb.CodeRunClosed)
	equal(t, errorCode(s.Cancel(nil, epoch)), pb.CodeRunClosed)
	equal(t, errorCode(s.AddEvidence(nil, epoch)), pb.CodeRunClosed)
	equal(t, errorCode(s.RecordModelError(nil, epoch)), pb.CodeRunClosed)
	must(s.report(allowed, executed, ""))
}

func TestAPendingApprovalHoldsOnceItsCauseHasGone(t *testing.T) {
	s := start(t, must(compileText(`
format: 1
name: p
sources: {METER: {trust: trusted, fields: {value: number}}}
actions:
  drain:
    rules: [{id: measured, require: "events.size() > 0", otherwise: approval}]
`)))
	const drain = `{"action": "drain"}`
	id := s.requestApproval(drain)
	s.add(`{"id": "M1", "source": "METER", "trusted": true, "value": 1}`)
	s.spend(drain, id, needsApproval)
	s.want(drain, "allow")
}

const capped = `
actions:
  pay:
    needs: [approval]
    parameters: {properties: {to: {type: string}, amount: {type: number}}, required: [to, amount]}
    rules: [{id: cap, argument: amount, adds_to: spent, otherwise: approval}]
limits: {sums: {spent: 1000}}
`

func TestAnApprovalWaivesOnlyTheRulesThatItShowed(t *testing.T) {
	const asksTwice = "needs_approval APPROVAL_REQUIRED APPROVAL_REQUIRED"
	s := start(t, inline(capped))
	a := s.approved(pay("a", 900))
	b := s.approved(pay("b", 900))
	c := s.approved(pay("c", 900))
	pending := s.requestApproval(pay("d", 900))
	s.spend(pay("a", 900), a, "allow")

	again := s.spend(pay("b", 900), b, asksTwice).ApprovalId
	equal(t, must(s.Approval(again, s.now)).Reasons[1].Rule, "cap")
	s.spend(pay("b", 900), b, "deny APPROVAL_EXPIRED")
	must(s.resolve(again, true))
	s.spend(pay("b", 900), again, "allow")

	equal(t, s.want(pay("c", 900), asksTwice).ApprovalId == c, false)
	equal(t, s.spend(pay("d", 900), pending, asksTwice).ApprovalId == pending, false)
	equal(t, must(s.Approval(pending, s.now)).State, pb.ApprovalState_APPROVAL_STATE_CANCELLED)
	equal(t, len(s.Pending(s.now)), 2)
	s.replays(inline(capped))
}

func TestARejectionHoldsForTheApprovalLifetime(t *testing.T) {
	s := start(t, inline(capped))
	id := s.requestApproval(pay("a", 1))
	s.now = epoch.Add(10 * time.Minute)
	must(s.resolve(id, false))
	s.now = epoch.Add(25*time.Minute - 1)
	refusal := s.want(pay("a", 1), "deny APPROVAL_REJECTED")
	equal(t, strings.HasSuffix(refusal.Reasons[0].Message, ": a note"), true)
	s.want(pay("a", 2), needsApproval)
	s.now = epoch.Add(25 * time.Minute)
	s.want(pay("a", 1), needsApproval)
}
