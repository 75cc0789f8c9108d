package policy

import (
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	"example.com/interlock/internal/excerpt"
	pb "example.com/interlock/proto/interlock/v1"
)

// What an explanation may hold, in bytes.
const (
	maxExplainedArguments = 16 << 10
	maxExplainedText      = 4 << 10   // of anything else
	maxExplainedChecks    = 256 << 10 // of all the rules, and again of all the runbooks
)

// shorten bounds an explanation, and says in it what was left out.
func shorten(x *pb.ExplainDecisionResponse) {
	var c excerpt.Cutter
	noteCut := func(what string) {
		if c.HasCut {
			x.LeftOut = append(x.LeftOut, what)
		}
		c.HasCut = false
	}

	c.HasCut = x.Decision.Shortened
	x.Rationale = c.Text(x.Rationale, maxExplainedText)
	x.EvidenceIds = c.Texts(x.EvidenceIds, maxExplainedText)
	x.RunbookId = c.Text(x.RunbookId, pb.MaxLabelBytes)
	x.UnreadInput = c.Text(x.UnreadInput, maxExplainedText)
	noteCut("part of a long proposal, or of its reasons")

	if d := x.Disagreement; d != nil {
		d.Reasons = c.Reasons(d.Reasons)
		noteCut("part of the reasons that this release would give")
	}
	if o := x.Outcome; o != nil {
		o.Result = c.Value(o.Result, maxExplainedText)
		o.EvidenceIds = c.Texts(o.EvidenceIds, maxExplainedText)
		noteCut("part of a long result")
	}

	for _, rule := range x.Rules {
		rule.Text = c.Text(rule.Text, maxExplainedText)
		rule.Reason = c.Reason(rule.Reason)
	}
	for _, runbook := range x.Runbooks {
		runbook.Title = c.Text(runbook.Title, maxExplainedText)
		runbook.When = c.Text(runbook.When, maxExplainedText)
	}
	noteCut("the end of a long rule or runbook")

	rules := thatFit(x.Rules, func(r *pb.RuleCheck) bool { return r.Reason != nil })
	runbooks := thatFit(x.Runbooks, (*pb.RunbookCheck).GetCited)
	if n := len(x.Rules) - len(rules); n > 0 {
		x.LeftOut = append(x.LeftOut, fmt.Sprintf("%d of the %d rules", n, len(x.Rules)))
	}
	if n := len(x.Runbooks) - len(runbooks); n > 0 {
		x.LeftOut = append(x.LeftOut, fmt.Sprintf("%d of the %d runbooks", n, len(x.Runbooks)))
	}
	x.Rules, x.Runbooks = rules, runbooks
}

// thatFit returns, in their order, the checks that there is room for. Those that matter
// most get it first.
func thatFit[C proto.Message](checks []C, mattersMost func(C) bool) []C {
	room := maxExplainedChecks
	fits := map[proto.Message]bool{}
	for _, first := range []bool{true, false} {
		for _, check := range checks {
			size := proto.Size(check)
			if mattersMost(check) == first && size <= room {
				room -= size
				fits[check] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(checks), func(check C) bool { return !fits[check] })
}
