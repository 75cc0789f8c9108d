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
	scores := map[*runbook]uint32{}
	for k := range r.evidence.keywords {
		scores[k.runbook]++
	}
	found, binding := []*pb.Runbook{}, 0
	in := r.input(&r.evidence.all)
	for _, rb := range r.pack.runbooks {
		match, fault := rb.match(in)
		if match != pb.Match_MATCH_KEYWORDS {
			binding++
		} else if scores[rb] == 0 {
			continue
		}
		info := rb.info()
		info.Match, info.Score, info.Error = match, scores[rb], fault
		found = append(found, info)
	}
	slices.SortFunc(found, func(a, b *pb.Runbook) int {
		return cmp.Or(cmp.Compare(a.Match, b.Match), cmp.Compare(b.Score, a.Score), cmp.Compare(a.Id, b.Id))
	})
	r.retrieved = slices.Clip(found[:min(len(found), max(binding, r.pack.limits.Runbooks))])
	return r.retrieved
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
	case errors.Is(err, condition.ErrPath):
		reason.Hint = "write the path in full, from the root, with no .. in it"
	case errors.Is(err, condition.ErrURL):
		reason.Hint = "write the URL like https://HOST/PATH"
	}
	return reason
}

const sendAString = "send a number that large as a string"
