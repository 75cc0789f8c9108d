package policy

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"

	pb "example.com/interlock/proto/interlock/v1"
)

// An agent framework runs a step again when it resumes, perhaps in another process. A host that
// names each call with a call_id lets the run tell that from a new call. This file keeps track of
// such calls, checks_repeat.go judges them, and earlier.go gives their results back.

// maxPastCalls is how many allowed calls the next run under a key knows. A framework repeats
// only the step that it was in.
const maxPastCalls = 256

// A digest is long enough that no two calls of one conversation share one.
type digest [16]byte

func digestOf(data []byte) digest {
	sum := sha256.Sum256(data)
	return digest(sum[:len(digest{})])
}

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
	waitsFor string // an approval

	// These are of its latest ALLOW, if it has had one.
	decisionID string
	proposal   digest
	spent      string     // the approval behind it, if any
	outcome    pb.Outcome // unspecified until one is recorded
}

// hasStarted reports whether the call's tool has been let run, and has not handed control back.
func (c *namedCall) hasStarted() bool {
	return c.decisionID != "" && !c.isSuspended()
}

// isSuspended reports whether the call has an ALLOW that it may go on from.
func (c *namedCall) isSuspended() bool {
	return c.outcome == pb.Outcome_OUTCOME_PAUSED || c.outcome == pb.Outcome_OUTCOME_SKIPPED
}

// isFor reports whether the call was allowed for this proposal. See PastCall for the second form.
func (c *namedCall) isFor(p *pb.Proposal) bool {
	return c.proposal == proposalDigest(p) || c.proposal == digestOf([]byte(p.Action))
}

func proposalDigest(p *pb.Proposal) digest {
	whole := bindingOf(p)
	return digest(whole[:len(digest{})])
}

// namedCalls is the part of a run's state that decisions with a call_id fold into.
type namedCalls struct {
	byID    map[digest]*namedCall
	allowed []*namedCall           // in the order of their first ALLOW, inherited ones too
	inDoubt map[binding]*namedCall // those that a host was told have no outcome
}

// find returns nil for an id that is empty or new.
func (cs *namedCalls) find(callID string) *namedCall {
	if callID == "" {
		return nil
	}
	return cs.byID[digestOf([]byte(callID))]
}

func (cs *namedCalls) findOrAdd(id digest) *namedCall {
	if cs.byID == nil {
		cs.byID = map[digest]*namedCall{}
		cs.inDoubt = map[binding]*namedCall{}
	}
	if cs.byID[id] == nil {
		cs.byID[id] = &namedCall{id: id}
	}
	return cs.byID[id]
}

// fold notes a decision, and returns its call if it is an ALLOW of one.
func (cs *namedCalls) fold(d *pb.Decision) *namedCall {
	isAllowed := d.Verdict == pb.Verdict_VERDICT_ALLOW
	if isAllowed && len(cs.inDoubt) > 0 {
		delete(cs.inDoubt, bindingOf(d.Proposal))
	}
	switch {
	case d.CallId == "":
	case isAllowed:
		return cs.allow(d)
	case d.Verdict == pb.Verdict_VERDICT_NEEDS_APPROVAL:
		cs.findOrAdd(digestOf([]byte(d.CallId))).waitsFor = d.ApprovalId
	case len(d.Reasons) > 0 && d.Reasons[0].Code == pb.CodeCallOutcomeUnknown:
		c := cs.findOrAdd(digestOf([]byte(d.CallId)))
		cs.inDoubt[bindingOf(d.Proposal)] = c
	}
	return nil
}

func (cs *namedCalls) allow(d *pb.Decision) *namedCall {
	c := cs.findOrAdd(digestOf([]byte(d.CallId)))
	if c.decisionID == "" {
		cs.allowed = append(cs.allowed, c)
	}
	if d.Continues == "" || d.ApprovalId != "" {
		c.spent = d.ApprovalId
	}
	c.waitsFor = ""
	c.decisionID = d.DecisionId
	c.proposal = proposalDigest(d.Proposal)
	c.outcome = pb.Outcome_OUTCOME_UNSPECIFIED
	return c
}

func (cs *namedCalls) inherit(past []*pb.PastCall) {
	for _, p := range past {
		var id digest
		copy(id[:], p.IdDigest)
		c := cs.findOrAdd(id)
		copy(c.proposal[:], p.ProposalDigest)
		c.decisionID, c.outcome = p.DecisionId, p.Outcome
		cs.allowed = append(cs.allowed, c)
	}
}

// callsToLeave returns the calls that the next run under the key must not allow again. One that
// is suspended is not among them: that run has not counted it, and judges it afresh.
func (r *Run) callsToLeave() []*pb.PastCall {
	var past []*pb.PastCall
	for _, c := range slices.Backward(r.named.allowed) {
		if len(past) == maxPastCalls {
			break
		}
		if c.isSuspended() {
			continue
		}
		id, proposal := c.id, c.proposal
		if own := r.permits[c.decisionID]; own != nil && r.pack.catalog.HasSecrets {
			proposal = digestOf([]byte(own.name))
		}
		past = append(past, &pb.PastCall{
			IdDigest:       id[:],
			ProposalDigest: proposal[:],
			DecisionId:     c.decisionID,
			Outcome:        c.outcome,
		})
	}
	slices.Reverse(past)
	return past
}
