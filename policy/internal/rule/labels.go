package rule

import (
	"slices"
	"strings"

	"example.com/interlock/internal/condition"
	"example.com/interlock/internal/packspec"
	"example.com/interlock/policy/internal/label"
	pb "example.com/interlock/proto/interlock/v1"
)

// Some labels may only restrict, whatever the shape of the condition that reads them: one that
// is in doubt, and one that untrusted text gave the run. So a rule must hold with each choice
// of those. Untrusted text may not veto either, so an error that comes with its labels only asks.

// maxRestricting bounds those labels, since each doubles the work. Past it, a rule does not hold.
const maxRestricting = 8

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
	found := test.Labels().Among(call.AsSent.World.Labels)
	var firm, inDoubt, fromText []string
	for _, name := range found {
		switch {
		case slices.Contains(untrusted, name):
			fromText = append(fromText, name)
		case slices.Contains(call.InDoubt, name):
			inDoubt = append(inDoubt, name)
		default:
			firm = append(firm, name)
		}
	}
	if len(firm) == len(found) {
		return call.Log.Holds(test, call.AsSent)
	}
	restricting := slices.Concat(inDoubt, fromText)
	if len(restricting) > maxRestricting {
		return false, nil
	}
	for choice := range 1 << len(restricting) { // a bit for each, so those with no text come first
		holds, err := call.Log.Holds(test, call.withLabels(firm, restricting, choice))
		if err != nil && choice < 1<<len(inDoubt) {
			return false, err
		}
		if !holds {
			return false, nil
		}
	}
	return true, nil
}

// withLabels returns the call's input with some labels, and those of others that bits choose.
func (call *Call) withLabels(labels, others []string, bits int) *condition.Input {
	in, world := *call.AsSent, *call.AsSent.World
	in.World, world.Labels = &world, slices.Clone(labels)
	for i, name := range others {
		if bits&(1<<i) != 0 {
			world.Labels = append(world.Labels, name)
		}
	}
	return &in
}

// withLabelsRead adds to a breach the labels that its condition asked for and found.
func (call *Call) withLabelsRead(breach *pb.Reason, test *condition.Condition) *pb.Reason {
	breach.Labels = test.Labels().Among(call.Input.World.Labels)
	if breach.Labels != nil {
		breach.Message += " in a run labelled " + strings.Join(breach.Labels, ", ")
	}
	return breach
}

// waitsForUntrustedText reports whether a rule asks only for labels that come with such text.
func waitsForUntrustedText(spec *packspec.Rule, policy *packspec.Policy) bool {
	read := condition.LabelsIn(condition.NewLets(policy.Let).WrittenOut(spec.Require))
	return read.Named != nil && !read.Others &&
		len(label.Declare(policy).UntrustedAmong(read)) == len(read.Named)
}
