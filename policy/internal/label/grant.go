package label

import (
	"iter"

	"example.com/interlock/internal/condition"
	"example.com/interlock/internal/packspec"
	"example.com/interlock/policy/internal/compile"
	"example.com/interlock/policy/internal/evaluation"
)

// Grants are the labels of one action or source.
type Grants []Grant

// A Grant gives a label, always or on a condition.
type Grant struct {
	Name string
	When *condition.Condition // nil is always
}

// CompileGrants compiles the labels of an action or a source, whose conditions are in a scope.
func CompileGrants(c *compile.Context, specs []packspec.Label, scope compile.Scope) Grants {
	var grants Grants
	for _, spec := range specs {
		if spec.Has("name") || !spec.Node().IsMapping() {
			c.CheckName("a label", spec.Name, spec.At("name"))
		}
		grant := Grant{Name: spec.Name}
		if spec.When != "" {
			grant.When = c.Condition("label "+spec.Name, spec.Node("when"), scope)
		}
		if grant.When != nil && !grant.When.Labels().IsEmpty() {
			c.Fault(spec.At("when"), "label "+spec.Name+": one label cannot depend on another",
				"ask for both in the rule that needs them")
		}
		grants = append(grants, grant)
	}
	return grants
}

// Certain yields the labels that are given on no condition.
func (g Grants) Certain() iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, grant := range g {
			if grant.When == nil && !yield(grant.Name) {
				return
			}
		}
	}
}

// For yields the labels that are given for an input. A condition that cannot be evaluated gives
// its label, since labels are there to restrict.
func (g Grants) For(in *condition.Input, log *evaluation.Log) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, grant := range g {
			if grant.applies(in, log) && !yield(grant.Name) {
				return
			}
		}
	}
}

func (g Grant) applies(in *condition.Input, log *evaluation.Log) bool {
	if g.When == nil {
		return true
	}
	holds, err := log.Holds(g.When, in)
	return holds || err != nil
}
