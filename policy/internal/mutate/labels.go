package mutate

import (
	"slices"

	"example.com/interlock/internal/condition"
	"example.com/interlock/internal/packspec"
)

// never stands for a condition that is taken away. A label that nothing could give would keep
// the rules that read it from compiling.
const never = "false"

// actionLabels leaves out those that the source of the action's result always gives as well.
func (m *mutator) actionLabels(name string, action *packspec.Action) {
	source := m.policy.Sources[action.Result]
	for i := range action.Labels {
		if label := &action.Labels[i]; source == nil || !alwaysGives(source.Labels, label.Name) {
			m.label(name, label)
		}
	}
}

func (m *mutator) sourceLabels(name string, source *packspec.Source) {
	for i := range source.Labels {
		label := &source.Labels[i]
		m.label(name, label)
		if m.comesBeforeResult(name, label) {
			m.add("label "+label.Name+" of "+name+" waits for the result", set(&label.When, "true"))
		}
	}
}

// label has an action or a source give a label never, or a little less often.
func (m *mutator) label(owner string, label *packspec.Label) {
	if label.When == never {
		return
	}
	m.add(owner+" does not label the run "+label.Name, set(&label.When, never))
	m.narrow("label "+label.Name+" of "+owner, &label.When)
}

// comesBeforeResult reports whether a source's label is given when some action is allowed. With
// any condition it would wait for the result, and a parallel call could get ahead of it.
func (m *mutator) comesBeforeResult(source string, label *packspec.Label) bool {
	for _, action := range m.policy.Actions {
		if action.Result == source && label.When == "" && !alwaysGives(action.Labels, label.Name) {
			return true
		}
	}
	return false
}

func alwaysGives(labels []packspec.Label, name string) bool {
	return slices.ContainsFunc(labels, func(l packspec.Label) bool { return l.Name == name && l.When == "" })
}

func (m *mutator) resultRules(action string, rules []packspec.ResultRule) {
	for i := range rules {
		spec := &rules[i]
		owner := "result rule " + spec.ID + " of " + action
		m.add(action+" has no result rule "+spec.ID, set(&spec.When, never))
		if spec.Withhold && spec.Label != "" {
			m.add(owner+" does not withhold", unset(&spec.Withhold))
			m.addIfSound(owner+" does not label", unset(&spec.Label))
		}
		m.narrow(owner, &spec.When)
	}
}

// redactions lets each kind through. A pack's own stays declared, for the rules that name it.
func (m *mutator) redactions() {
	const matchesNothing = `[^\s\S]`
	kinds := &m.policy.Redact
	for i, kind := range *kinds {
		name := kind.ID + " is not redacted"
		if kind.Pattern == "" {
			m.add(name, remove(kinds, i))
		} else {
			m.add(name, set(&(*kinds)[i].Pattern, matchesNothing))
		}
	}
}

// narrow adds a mutant for each way to have a condition that restricts hold less often.
func (m *mutator) narrow(owner string, text *string) {
	m.thresholds(owner, text, directions{tighten: true})
	for _, narrower := range condition.Narrowings(condition.NewLets(m.policy.Let).WrittenOut(*text)) {
		m.addIfSound(owner+" "+narrower.Change, set(text, narrower.Text))
	}
}
