package policy

import pb "example.com/interlock/proto/interlock/v1"

// recognize finds what the run knows of a call by its id. One that waited for an approval now
// names it, unless another call has spent it or a new request has taken its place.
func (c *call) recognize() {
	known := c.run.named.find(c.callID)
	if known == nil || c.proposal == nil {
		return
	}
	switch {
	case known.hasStarted():
		c.repeats, c.sameTurn = known, false
		return
	case known.isSuspended() && known.isFor(c.proposal):
		c.continues, c.sameTurn = known, false
	}
	a := c.run.approvals.byID[known.waitsFor]
	if c.approvalID != "" || a == nil || bindingOf(a.Proposal) != bindingOf(c.proposal) {
		return
	}
	if a.State != pb.ApprovalState_APPROVAL_STATE_SPENT && c.run.approvals.latest(c.proposal) == a {
		c.approvalID, c.sameTurn = a.ApprovalId, false
	}
}

// isAnsweredByRecord reports whether the call has run, and the ledger says how that went.
func (c *call) isAnsweredByRecord() bool {
	earlier := c.repeats
	return earlier != nil && earlier.outcome != pb.Outcome_OUTCOME_UNSPECIFIED && earlier.isFor(c.proposal)
}

// denyRepeat is the whole judgement of a call whose tool has been let run, in any mode.
func (j *judgement) denyRepeat() {
	reason := &pb.Reason{Field: "call_id"}
	switch {
	case !j.repeats.isFor(j.proposal):
		reason.Code = pb.CodeCallIDReused
		reason.Message = "a call with this id has been allowed, with another action, target or arguments"
		reason.Hint = "give each call of a conversation an id of its own"
	case j.isAnsweredByRecord():
		reason.Code = pb.CodeCallRepeated
		reason.Message = "this call has run already"
		reason.Hint = "use its result"
	default:
		reason.Code = pb.CodeCallOutcomeUnknown
		reason.Message = "this call was started before, and nothing says how it ended"
		reason.Hint = "find out whether it took effect before you do it again"
	}
	j.deny(reason)
}

// askIfInDoubt keeps a model from repeating, under a new id, what may have happened already.
func (j *judgement) askIfInDoubt() {
	if len(j.run.named.inDoubt) == 0 {
		return
	}
	earlier := j.run.named.inDoubt[bindingOf(j.proposal)]
	if earlier != nil && earlier.outcome == pb.Outcome_OUTCOME_UNSPECIFIED {
		ask := approvalRequired(j.proposal.Action)
		ask.Message += ", because the same call was started before and may have taken effect"
		j.asks = append(j.asks, ask)
	}
}

// keepEarlierApproval lets a call go on with the approval that it had, unless another rule asks.
func (j *judgement) keepEarlierApproval() {
	a := j.run.approvals.byID[j.continues.spent]
	if a != nil && j.asksAreShownIn(a) {
		j.asks = nil
	}
}
