package rule

import (
	"slices"
	"strings"

	"example.com/interlock/internal/condition"
	"example.com/interlock/internal/packspec"
	"example.com/interlock/policy/internal/label"
)

// A rule may read a label that untrusted text gave the run. Such text must neither grant nor
// veto, whatever the condition's shape. So the rule is judged without those labels first, and
// with them it can only go on to ask.

// checkLabels checks the labels that a rule's condition, which may be nil, reads. It returns
// the untrusted ones.
func (c *Compiler) checkLabels(spec *packspec.Rule, test *condition.Condition) []string {
	if test == nil {
		return nil
	}
	c.Labels.CheckKnown(c.Context, spec.ID, spec.At("require"), test.Labels())
	if !spec.AsksApproval() {
		c.Labels.CheckDenial(c.Context, spec.ID, spec.At("require"), test.Labels())
	}
	return c.Labels.UntrustedAmong(test.Labels())
}

// holds evaluates a rule's condition, which reads some untrusted labels.
func (call *Call) holds(test *condition.Condition, untrusted []string) (bool, error) {
	in := call.AsSent
	isUntrusted := func(name string) bool { return slices.Contains(untrusted, name) }
	if !slices.ContainsFunc(in.World.Labels, isUntrusted) {
		return call.Log.Holds(test, in)
	}
	world := *in.World
	world.Labels = slices.DeleteFunc(slices.Clone(world.Labels), isUntrusted)
	unlabelled := *in
	unlabelled.World = &world
	if holds, err := call.Log.Holds(test, &unlabelled); !holds {
		return false, err
	}
	holds, _ := call.Log.HoldsAgain("+labels", test, in) // an error here is the label's doing
	return holds, nil
}

// labelsBehind ends the message of a breach with the labels that its condition asked for and found.
func (call *Call) labelsBehind(test *condition.Condition) string {
	read := test.Labels()
	found := slices.DeleteFunc(slices.Clone(call.Input.World.Labels), func(name string) bool {
		return !read.Others && !slices.Contains(read.Named, name)
	})
	if len(found) == 0 {
		return ""
	}
	return " in a run labelled " + strings.Join(found, ", ")
}

// waitsForUntrustedText reports whether a rule asks only for labels that come with such text.
func waitsForUntrustedText(spec *packspec.Rule, policy *packspec.Policy) bool {
	read := condition.LabelsIn(condition.NewLets(policy.Let).WrittenOut(spec.Require))
	return read.Named != nil && !read.Others &&
		len(label.Declare(policy).UntrustedAmong(read)) == len(read.Named)
}
