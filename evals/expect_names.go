package evals

import (
	"fmt"
	"slices"

	"example.com/interlock/internal/document"
	"example.com/interlock/internal/packspec"
)

// expectable are the names that a pack gives, and that a case can therefore expect.
type expectable struct{ labels, resultRules []string }

// resultRuleIDs includes the rules that only label, since one that errors withholds.
func resultRuleIDs(written *packspec.Policy) []string {
	var ids []string
	for _, action := range written.Actions {
		for _, rule := range action.ResultRules {
			ids = append(ids, rule.ID)
		}
	}
	return asSet(ids)
}

func (known expectable) checkCase(c *testCase, fault faultFunc) {
	known.check(c.Expect, c.node.Get("expect"), fault)
	for i, s := range c.Steps {
		known.check(s.Expect, c.node.Get("steps", i, "expect"), fault)
	}
}

func (known expectable) check(e *expectation, n *document.Node, fault faultFunc) {
	if e == nil {
		return
	}
	for i, name := range e.Labels {
		if !slices.Contains(known.labels, name) {
			fault(n.Get("labels", i), fmt.Sprintf("nothing gives a run the label %q", name),
				document.Choices("the pack gives", known.labels))
		}
	}
	for i, id := range e.Withheld {
		if !slices.Contains(known.resultRules, id) {
			fault(n.Get("withheld", i), fmt.Sprintf("unknown result rule %q", id),
				document.Choices("the pack has", known.resultRules))
		}
	}
}

// checkWithheld refuses to ask what was withheld of a step that reports nothing.
func (e *expectation) checkWithheld(n *document.Node, s *step, fault faultFunc) {
	if e != nil && e.Withheld != nil && s.Result == nil && s.Note == "" {
		fault(n.Get("withheld"), "there is no result or note here to withhold",
			"expect it of a step that has an outcome and a result")
	}
}
