package policy

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"

	pb "example.com/interlock/proto/interlock/v1"
)

// An agent framework runs a step again when it resumes, perhaps in another process. A host that
// names each call with a call_id lets the run tell that from a new call. This file keeps track of
// such calls, checks_repeat.go judges them, earlier.go gives their results back, and past_call.go
// hands them to the next run under a key.

// recordedCallID returns an id as the ledger has it. Some providers' ids are kilobytes long.
func recordedCallID(id string) string {
	if CheckKey(id) == nil {
		return id
	}
	sum := sha256.Sum256([]byte(id))
	return "sha256:" + hex.EncodeToString(sum[:])
}

// A namedCall is where a call with a call_id stands.
type namedCall struct {
	id       digest
	changed  int    // the higher, the more recently
	waitsFor string // an approval, which another may have replaced since

	// These are of its latest ALLOW, if it has had one.
	decisionID string
	proposal   fingerprint
	spent      string     // the approval behind it, if any
	findingID  string     // of the one that it added or raised, if any
	outcome    pb.Outcome // unspecified until one is recorded
	inDoubt    bool       // whether it is in namedCalls.inDoubt
}

// hasStarted reports whether the call's tool has been let run, and has not handed control back.
func (c *namedCall) hasStarted() bool {
	return c.decisionID != "" && !c.isSuspended()
}

// isSuspended reports whether the call has an ALLOW that it may go on from.
func (c *namedCall) isSuspended() bool {
	return c.outcome == pb.Outcome_OUTCOME_PAUSED || c.outcome == pb.Outcome_OUTCOME_SKIPPED
}

// isFor reports whether the call was allowed for this proposal.
func (c *namedCall) isFor(p *pb.Proposal) bool { return c.proposal.matches(fingerprintOf(p)) }

// namedCalls is the part of a run's state that decisions with a call_id fold into.
type namedCalls struct {
	byID    map[digest]*namedCall
	changes int
	// inDoubt are those that a host was told have no outcome, until one arrives or the same
	// action and arguments are allowed.
	inDoubt []*namedCall
}

// find returns nil for an id that is empty or new.
func (cs *namedCalls) find(callID string) *namedCall {
	if callID == "" {
		return nil
	}
	return cs.byID[digestOf([]byte(callID))]
}

// touch returns a call that is about to change, and adds it if it is new.
func (cs *namedCalls) touch(id digest) *namedCall {
	if cs.byID == nil {
		cs.byID = map[digest]*namedCall{}
	}
	if cs.byID[id] == nil {
		cs.byID[id] = &namedCall{id: id}
	}
	c := cs.byID[id]
	cs.changes++
	c.changed = cs.changes
	return c
}

// fold notes a decision, and returns its call if it is an ALLOW of one.
func (cs *namedCalls) fold(d *pb.Decision) *namedCall {
	isAllowed := d.Verdict == pb.Verdict_VERDICT_ALLOW
	if isAllowed && len(cs.inDoubt) > 0 {
		cs.endDoubts(allowedFor(d.Proposal))
	}
	if d.CallId == "" {
		return nil
	}
	id := digestOf([]byte(d.CallId))
	switch {
	case isAllowed:
		c := cs.touch(id)
		c.allow(d)
		return c
	case d.Verdict == pb.Verdict_VERDICT_NEEDS_APPROVAL:
		cs.touch(id).waitsFor = d.ApprovalId
	case hasReason(d, pb.CodeApprovalExpired): // it has been told, and may ask anew
		cs.touch(id).waitsFor = ""
	case hasReason(d, pb.CodeCallOutcomeUnknown):
		cs.doubt(cs.touch(id))
	}
	return nil
}

func hasReason(d *pb.Decision, code string) bool {
	return slices.ContainsFunc(d.Reasons, func(r *pb.Reason) bool { return r.Code == code })
}

func (c *namedCall) allow(d *pb.Decision) {
	if d.Continues == "" || d.ApprovalId != "" {
		c.spent = d.ApprovalId
	}
	c.waitsFor = ""
	c.decisionID = d.DecisionId
	c.proposal = fingerprintOf(d.Proposal)
	c.findingID = d.Finding.GetId()
	c.outcome = pb.Outcome_OUTCOME_UNSPECIFIED
}

func (cs *namedCalls) foldOutcome(c *namedCall, outcome pb.Outcome) {
	cs.touch(c.id).outcome = outcome
	if c.inDoubt {
		cs.endDoubts(func(other *namedCall) bool { return other == c })
	}
}

func (cs *namedCalls) doubt(c *namedCall) {
	if !c.inDoubt {
		c.inDoubt = true
		cs.inDoubt = append(cs.inDoubt, c)
	}
}

func (cs *namedCalls) endDoubts(isEnded func(*namedCall) bool) {
	for _, c := range cs.inDoubt {
		c.inDoubt = !isEnded(c)
	}
	cs.inDoubt = slices.DeleteFunc(cs.inDoubt, isEnded)
}

// allowedFor is isFor, for many calls.
func allowedFor(p *pb.Proposal) func(*namedCall) bool {
	proposed := fingerprintOf(p)
	return func(c *namedCall) bool { return c.proposal.matches(proposed) }
}
