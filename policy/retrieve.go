package policy

import (
	"cmp"
	"errors"
	"slices"

	"example.com/interlock/internal/condition"
	pb "example.com/interlock/proto/interlock/v1"
)

// Retrieve returns the runbooks whose condition holds or errors, and then
// keyword matches as far as the pack's limit leaves room.
func (r *Run) Retrieve() *pb.RetrieveResponse {
	return &pb.RetrieveResponse{Runbooks: r.runbooks()}
}

// runbooks evaluates conditions only when the trusted evidence has changed, so
// a decision costs the same however much of it the run holds.
func (r *Run) runbooks() []*pb.Runbook {
	if r.retrieved != nil {
		return r.retrieved
	}
	x, held := &r.pack.index, &r.evidence
	scores, vouchedScores := make([]uint32, len(x.runbooks)), make([]uint32, len(x.runbooks))
	for k, vouched := range held.keywords {
		for _, i := range k.runbooks {
			scores[i]++
			if vouched {
				vouchedScores[i]++
			}
		}
	}
	found, in := []*pb.Runbook{}, r.input(&held.all)
	take := func(i int, match pb.Match, fault *pb.Reason) {
		info := x.runbooks[i].info()
		info.Match, info.Score, info.Error = match, scores[i], fault
		found = append(found, info)
		scores[i], vouchedScores[i] = 0, 0
	}
	for _, i := range x.candidates(held.triggers, held.hasUnknown()) {
		if match, fault := x.runbooks[i].match(in); match != pb.Match_MATCH_KEYWORDS {
			take(i, match, fault)
		}
	}
	fill := func(by []uint32) {
		for len(found) < r.pack.limits.Runbooks && len(by) > 0 {
			best := slices.Max(by)
			if best == 0 {
				return
			}
			take(slices.Index(by, best), pb.Match_MATCH_KEYWORDS, nil)
		}
	}
	// Free text gets only the room that is left, so it can push nothing out.
	fill(vouchedScores)
	r.vouchedFor = slices.Clone(found)
	fill(scores)
	slices.SortFunc(found, func(a, b *pb.Runbook) int {
		return cmp.Or(cmp.Compare(a.Match, b.Match), cmp.Compare(b.Score, a.Score), cmp.Compare(a.Id, b.Id))
	})
	r.retrieved = slices.Clip(found)
	return r.retrieved
}

// citable reports whether an action that needs no runbook may cite this one. The
// answer may not rest on free text. So a runbook with a condition must be retrieved on
// vouched values, and one that only words can find counts as found wherever free text
// could have had them.
func (r *Run) citable(rb *runbook) bool {
	if rb.when == nil && len(rb.Keywords) > 0 && r.pack.hasFreeText {
		return true
	}
	r.runbooks() // which brings vouchedFor up to date
	return slices.ContainsFunc(r.vouchedFor, func(found *pb.Runbook) bool { return found.Id == rb.ID })
}

// match evaluates the runbook's condition. MATCH_KEYWORDS means that only
// keywords could find it.
func (rb *runbook) match(in *condition.Input) (pb.Match, *pb.Reason) {
	if rb.when == nil {
		return pb.Match_MATCH_KEYWORDS, nil
	}
	switch holds, err := rb.when.Holds(in); {
	case err != nil:
		return pb.Match_MATCH_ERROR, conditionError(rb.ID, err)
	case holds:
		return pb.Match_MATCH_CONDITION, nil
	}
	return pb.Match_MATCH_KEYWORDS, nil
}

// binds reports whether a retrieved runbook's prohibitions and steps apply.
func binds(rb *pb.Runbook) bool { return rb.Match != pb.Match_MATCH_KEYWORDS }

// prohibits reports whether a retrieved runbook forbids an action now.
func prohibits(rb *pb.Runbook, action string) bool {
	return binds(rb) && slices.Contains(rb.ProhibitedActions, action)
}

func conditionError(rule string, err error) *pb.Reason {
	reason := &pb.Reason{
		Code: pb.CodeConditionError, Rule: rule,
		Message: "the condition of " + rule + " could not be evaluated: " + err.Error(),
		Hint:    "check the values that it reads, or ask a human",
	}
	switch {
	case errors.Is(err, condition.ErrLargeNumber):
		reason.Code, reason.Hint = pb.CodeNumberTooLarge, sendAString
	case errors.Is(err, condition.ErrUnknown):
		reason.Hint = "get a fresh reading, or ask a human"
	case errors.Is(err, condition.ErrPath):
		reason.Hint = "write the path in full, from the root, with no .. in it"
	case errors.Is(err, condition.ErrURL):
		reason.Hint = "write the URL like https://HOST/PATH"
	}
	return reason
}

const sendAString = "send a number that large as a string"
