// Package label gives a run words for what it has seen, and holds those that it has.
//
// A label comes from an action that is allowed, from a source's event, from a rule on a result
// or from the screen. The last two, and a source that has untrusted events, let an outsider decide
// whether a run gets it. Such a label is untrusted, and may lead to an approval but not to a denial.
package label

import (
	"fmt"
	"slices"
	"strings"

	"example.com/interlock/internal/condition"
	"example.com/interlock/internal/document"
	"example.com/interlock/internal/packspec"
	"example.com/interlock/policy/internal/compile"
	pb "example.com/interlock/proto/interlock/v1"
)

// A Catalog is the labels that a pack can give.
type Catalog struct {
	Names []string // in order

	untrusted map[string]string // says of each such label what gives it
}

// Declare finds the labels of a policy. It compiles none of their conditions.
func Declare(policy *packspec.Policy) *Catalog {
	cat := &Catalog{untrusted: map[string]string{}}
	if policy.Screen.Flagged == packspec.Mark {
		cat.add(pb.FlaggedLabel, "the screen")
	}
	for _, name := range packspec.Names(policy.Actions) {
		action := policy.Actions[name]
		for _, spec := range action.Labels {
			cat.add(spec.Name, "")
		}
		for _, spec := range action.ResultRules {
			cat.add(spec.Label, "result rule "+spec.ID+" of "+name)
		}
	}
	for _, name := range packspec.Names(policy.Sources) {
		source, giver := policy.Sources[name], ""
		switch {
		case !source.IsTrusted():
			giver = "untrusted source " + name
		case source.TrustedWhen != "":
			giver = "source " + name + ", some of whose events are outsiders'"
		}
		for _, spec := range source.Labels {
			cat.add(spec.Name, giver)
		}
	}
	slices.Sort(cat.Names)
	return cat
}

// add takes a label, and what gives it if untrusted text has a say in that.
func (cat *Catalog) add(name, untrustedGiver string) {
	if name != "" && !slices.Contains(cat.Names, name) {
		cat.Names = append(cat.Names, name)
	}
	if name != "" && untrustedGiver != "" && !cat.IsUntrusted(name) {
		cat.untrusted[name] = untrustedGiver
	}
}

// IsUntrusted reports whether untrusted text can give a run a label.
func (cat *Catalog) IsUntrusted(name string) bool { return cat.untrusted[name] != "" }

// UntrustedAmong returns the untrusted labels that a condition may read, in order.
func (cat *Catalog) UntrustedAmong(read condition.LabelsRead) []string {
	return slices.DeleteFunc(read.Among(cat.Names), func(name string) bool { return !cat.IsUntrusted(name) })
}

// CheckName checks the name of a label where it is given. One that differs from another only in
// case is a slip of the pen, by which the rules that read the other would miss it.
func (cat *Catalog) CheckName(c *compile.Context, name string, at document.Position) {
	c.CheckName("a label", name, at)
	isTwin := func(other string) bool { return other > name && strings.EqualFold(other, name) }
	if i := slices.IndexFunc(cat.Names, isTwin); i >= 0 {
		c.Fault(at, fmt.Sprintf("the labels %s and %s differ only in case", name, cat.Names[i]),
			"use one spelling")
	}
}

// CheckKnown refuses a condition that asks for a label which no run can have. A slip of the pen
// would otherwise let everything pass.
func (cat *Catalog) CheckKnown(
	c *compile.Context, id string, at document.Position, read condition.LabelsRead,
) {
	for _, name := range slices.Concat(read.Named, read.Compared) {
		if slices.Contains(cat.Names, name) {
			continue
		}
		hint := "give it with labels, on an action or a source, or with label in one of result_rules"
		if name == pb.FlaggedLabel {
			hint = "the screen gives it only with screen: {flagged: mark}"
		}
		if cat.Names != nil {
			hint = document.Choices("the pack gives", cat.Names) + "; " + hint
		}
		c.Fault(at, fmt.Sprintf("rule %s: nothing gives a run the label %q", id, name), hint)
	}
}

// CheckDenial refuses a rule that denies, and reads an untrusted label.
func (cat *Catalog) CheckDenial(
	c *compile.Context, id string, at document.Position, read condition.LabelsRead,
) {
	names := cat.UntrustedAmong(read)
	if len(names) == 0 {
		return
	}
	name := names[0]
	hint := "add otherwise: approval; to deny, give the label to the action that reads the data"
	if !slices.Contains(read.Named, name) {
		hint = `add otherwise: approval, or ask for each label by name, as in "private" in labels`
	}
	const format = "rule %s: untrusted text may not cause a denial, and the label %s comes from %s"
	c.Fault(at, fmt.Sprintf(format, id, name, cat.untrusted[name]), hint)
}
