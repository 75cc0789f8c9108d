package label

import (
	"iter"
	"slices"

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
func (cat *Catalog) CompileGrants(c *compile.Context, specs []packspec.Label, scope compile.Scope) Grants {
	var grants Grants
	for _, spec := range specs {
		if spec.Has("name") || !spec.Node().IsMapping() {
			cat.CheckName(c, spec.Name, spec.At("name"))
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

// Certain returns the labels that are given on no condition.
func (g Grants) Certain() Grants {
	return slices.DeleteFunc(slices.Clone(g), func(grant Grant) bool { return grant.When != nil })
}

// Unseen is For where the input cannot be had, so that each label with a condition is in doubt.
func (g Grants) Unseen() iter.Seq2[string, bool] {
	return func(yield func(name string, inDoubt bool) bool) {
		for _, grant := range g {
			if !yield(grant.Name, grant.When != nil) {
				return
			}
		}
	}
}

// For yields the labels that are given for an input, each with whether it is in doubt. That is
// so if its condition cannot be evaluated.
func (g Grants) For(in *condition.Input, log *evaluation.Log) iter.Seq2[string, bool] {
	return func(yield func(name string, inDoubt bool) bool) {
		for _, grant := range g {
			holds, err := grant.holds(in, log)
			if (holds || err != nil) && !yield(grant.Name, err != nil) {
				return
			}
		}
	}
}

func (g Grant) holds(in *condition.Input, log *evaluation.Log) (bool, error) {
	if g.When == nil {
		return true, nil
	}
	return log.Holds(g.When, in)
}
