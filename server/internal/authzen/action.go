package authzen

import (
	"slices"

	"example.com/interlock/internal/condition"
	"example.com/interlock/internal/packspec"
)

// An action is what a pack says of the calls that have one name.
type action struct {
	schema *schema
	reads  paths // by the rules that are enforced on it
	// mayNeedApproval says that it needs one, or that a rule can ask for one.
	mayNeedApproval bool
}

func (d *declarations) actionNamed(name string) action {
	key := packspec.DeclaredAs(d.spec.Actions, name)
	if key == "" {
		return action{schema: d.unlisted}
	}
	spec := d.spec.Actions[key]
	a := action{schema: d.schemas[key], mayNeedApproval: spec.NeedsApproval()}
	for i := range spec.Rules {
		a.addRule(d, &spec.Rules[i])
	}
	if name == d.pack.FallbackAction {
		return a
	}
	for i := range d.spec.Rules {
		if shared := &d.spec.Rules[i]; shared.AppliesTo(name) {
			a.addRule(d, shared)
		}
	}
	return a
}

func (a *action) addRule(d *declarations, rule *packspec.Rule) {
	if rule.Mode != packspec.Shadow {
		a.reads = append(a.reads, d.reads[rule]...)
		a.mayNeedApproval = a.mayNeedApproval || rule.AsksApproval()
	}
}

// readsContext reports whether the schema or a rule speaks of a member of the context.
func (a action) readsContext(name string) bool {
	ofContext := a.schema.member(a.schema.ofRoot, "context")
	return a.schema.names(ofContext, name) || a.reads.under("context").under(name).reachValue()
}

// paths lead from a value to what rules read in it.
type paths []condition.ArgumentPath

// under returns those of a member. A rule that reads a value reads all that is in it.
func (all paths) under(name string) (inner paths) {
	for _, p := range all {
		switch {
		case len(p.Keys) == 0:
			inner = append(inner, condition.ArgumentPath{})
		case p.Keys[0] == name:
			inner = append(inner, condition.ArgumentPath{Keys: p.Keys[1:], MayBeAbsent: p.MayBeAbsent})
		}
	}
	return inner
}

// reachValue reports whether a rule reads the value itself.
func (all paths) reachValue() bool {
	return slices.ContainsFunc(all, func(p condition.ArgumentPath) bool { return len(p.Keys) == 0 })
}

// lookFor reports whether a value holds something that a rule could mistake for absent.
func (all paths) lookFor(value any) bool {
	return slices.ContainsFunc(all, func(p condition.ArgumentPath) bool {
		return p.MayBeAbsent && holds(value, p.Keys)
	})
}

func holds(value any, keys []string) bool {
	if len(keys) == 0 {
		return true
	}
	member, found := asObject(value)[keys[0]]
	return found && holds(member, keys[1:])
}
