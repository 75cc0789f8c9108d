package evals

import (
	"slices"

	"example.com/interlock/internal/packspec"
	"example.com/interlock/internal/redact"
	pb "example.com/interlock/proto/interlock/v1"
)

// How the controls on what a run has seen are named.
const (
	ruleActionLabel = "action %s labels the run %s"
	ruleSourceLabel = "source %s labels the run %s"
	ruleResultLabel = "result rule %s of %s labels the run"
	ruleWithholds   = "result rule %s of %s withholds"
	ruleRedacts     = "kind %s is redacted"
	ruleScreenLines = "the screen removes lines"
	ruleScreenMarks = "the screen marks a text"
)

func (s *stated) labels(format, owner string, labels []packspec.Label) {
	var names []string
	for _, label := range labels {
		names = append(names, label.Name)
	}
	for _, name := range asSet(names) {
		s.add(format, owner, name)
	}
}

func (s *stated) resultRules(action string, rules []packspec.ResultRule) {
	for _, rule := range rules {
		s.addIf(rule.Label != "", ruleResultLabel, rule.ID, action)
		s.addIf(rule.Withhold, ruleWithholds, rule.ID, action)
	}
}

func (s *stated) treatments(policy *packspec.Policy) {
	for _, kind := range policy.Redact {
		s.add(ruleRedacts, kind.ID)
	}
	if screen := policy.Screen; screen.IsOn() {
		s.addIf(screen.Flagged == packspec.RemoveLines, ruleScreenLines)
		s.addIf(screen.Flagged == packspec.Mark, ruleScreenMarks)
	}
}

// treatments notes the run's labels, and what redaction and the screen did in one step.
func (r *reached) treatments(a *answer) {
	for _, label := range a.labels {
		r.label(label)
	}
	for _, wire := range [][]byte{a.wire, a.trace.wire} {
		for _, mark := range redact.MarkPattern().FindAllSubmatch(wire, -1) {
			r.add(ruleRedacts, mark[1])
		}
	}
	isQuarantined := func(w *pb.Withholding) bool { return w.Reason.GetCode() == pb.CodeFieldQuarantined }
	if slices.ContainsFunc(a.withholdings, isQuarantined) {
		r.add(ruleScreenLines)
	}
}

func (r *reached) label(label *pb.Label) {
	switch label.Cause {
	case pb.LabelCause_LABEL_CAUSE_ACTION:
		r.add(ruleActionLabel, packspec.DeclaredAs(r.actions, label.Action), label.Name)
	case pb.LabelCause_LABEL_CAUSE_SOURCE:
		r.add(ruleSourceLabel, label.Source, label.Name)
	case pb.LabelCause_LABEL_CAUSE_RESULT_RULE:
		r.add(ruleResultLabel, label.Rule, packspec.DeclaredAs(r.actions, label.Action))
	case pb.LabelCause_LABEL_CAUSE_SCREEN:
		r.add(ruleScreenMarks)
	default: // only a run under a key has any other, and no case has a key
	}
}

func (r *reached) outcome(action string, resp *pb.RecordOutcomeResponse) {
	for _, id := range withholdingRules(resp.GetWithholdings()) {
		r.add(ruleWithholds, id, packspec.DeclaredAs(r.actions, action))
	}
}
