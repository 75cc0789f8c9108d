package policy

import (
	"slices"
	"time"

	pb "example.com/interlock/proto/interlock/v1"
)

// spend checks the approval that a call names. A granted approval of this very action
// waives the rules that its approver was shown. The other checks stand, and if another
// rule asks now, the call needs a new approval.
func (j *judgement) spend(id string, now time.Time) {
	unusable := func(code, message string) {
		j.deny(&pb.Reason{
			Code: code, Field: "approval_id", Message: message,
			Hint: "to ask for a new approval, propose the action with no approval_id",
		})
	}
	a := j.run.approvals.byID[id]
	if a == nil {
		unusable(pb.CodeApprovalUnknown, "this run has no such approval")
		return
	}
	if bindingOf(a.Proposal) != bindingOf(j.proposal) {
		unusable(pb.CodeApprovalMismatch, "the approval is for another action, target or arguments")
	}
	switch state := stateOf(a, now); {
	case state == pb.ApprovalState_APPROVAL_STATE_APPROVED:
		if j.run.isOwn(a.ResolvedBy, j.run.caller.Name) {
			unusable(pb.CodeSelfApproval, "whoever gave an approval cannot be the one to use it")
		}
		if j.shownIn(a) {
			j.asks = nil
		}
	case state == pb.ApprovalState_APPROVAL_STATE_PENDING:
		if j.shownIn(a) {
			j.asks, j.waitsFor = []*pb.Reason{needsApproval(a.Proposal.GetAction())}, a
		}
	case state == pb.ApprovalState_APPROVAL_STATE_REJECTED:
		j.deny(rejected(a, "approval_id"))
	case state == pb.ApprovalState_APPROVAL_STATE_SPENT:
		unusable(pb.CodeApprovalSpent, "the approval has been used")
	case state == pb.ApprovalState_APPROVAL_STATE_CANCELLED && j.run.approvals.latest(a.Proposal) != a:
		unusable(pb.CodeApprovalExpired, "a new request has taken its place, because another rule asks for approval")
	default:
		unusable(pb.CodeApprovalExpired, "the approval was not used in time")
	}
}

// askedBefore deals with a call that names no approval, for an action that has had one.
// It joins the request that is open, so that operators see it once. A rejection holds
// for as long as an approval would have, so that they cannot be worn down.
func (j *judgement) askedBefore(now time.Time) {
	approvals := &j.run.approvals
	switch a := approvals.latest(j.proposal); {
	case a == nil:
	case a.State == pb.ApprovalState_APPROVAL_STATE_REJECTED:
		if now.Before(approvals.resolved[a.ApprovalId].Add(j.run.pack.lifetime)) {
			j.deny(rejected(a, "action"))
		}
	case live(stateOf(a, now)) && j.shownIn(a):
		j.waitsFor = a
	}
}

// shownIn reports whether an approval shows its approver every rule that asks now.
// An action's own need for approval counts as a rule with no id.
func (j *judgement) shownIn(a *pb.Approval) bool {
	for _, ask := range j.asks {
		if !slices.ContainsFunc(a.Reasons, func(shown *pb.Reason) bool { return shown.Rule == ask.Rule }) {
			return false
		}
	}
	return true
}

const awaitHint = "wait for an operator, then repeat this proposal with the approval_id"

func needsApproval(action string) *pb.Reason {
	return &pb.Reason{Code: pb.CodeApprovalRequired, Message: "human approval required for " + action, Hint: awaitHint}
}

func rejected(a *pb.Approval, field string) *pb.Reason {
	message := "an operator rejected " + a.Proposal.GetAction()
	if a.Note != "" {
		message += ": " + a.Note
	}
	return &pb.Reason{Code: pb.CodeApprovalRejected, Field: field, Message: message, Hint: "do not propose it again unless something has changed"}
}
