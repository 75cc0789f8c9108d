package policy

import (
	"slices"

	pb "example.com/interlock/proto/interlock/v1"
)

// maxPastCalls is how many allowed calls the next run under a key knows. A framework repeats
// only the step that it was in.
const maxPastCalls = 256

// toLeave returns the calls that the next run under the key must not allow again. One that
// is suspended is not among them: that run has not counted it, and judges it afresh.
func (cs *namedCalls) toLeave() []*pb.PastCall {
	var started []*namedCall
	for _, c := range cs.byID {
		if c.hasStarted() {
			started = append(started, c)
		}
	}
	slices.SortFunc(started, func(a, b *namedCall) int { return a.changed - b.changed })

	var past []*pb.PastCall
	for _, c := range started[max(0, len(started)-maxPastCalls):] {
		past = append(past, &pb.PastCall{
			IdDigest:       slices.Clone(c.id[:]),
			ProposalDigest: slices.Clone(c.proposal.lasting[:]),
			DecisionId:     c.decisionID,
			Outcome:        c.outcome,
			InDoubt:        c.inDoubt,
		})
	}
	return past
}

func (cs *namedCalls) inherit(past []*pb.PastCall) {
	for _, p := range past {
		var id digest
		copy(id[:], p.IdDigest)
		c := cs.touch(id)
		copy(c.proposal.lasting[:], p.ProposalDigest)
		c.decisionID, c.outcome = p.DecisionId, p.Outcome
		if p.InDoubt {
			cs.doubt(c)
		}
	}
}
