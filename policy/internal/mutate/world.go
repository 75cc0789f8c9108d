package mutate

import (
	"time"

	"example.com/interlock/internal/packspec"
)

// world weakens what the policy says of the world outside a run.
func (m *mutator) world() {
	p := m.policy
	if p.Mode == packspec.Enforce {
		m.add("the pack is in shadow mode", set(&p.Mode, packspec.Shadow))
	}
	for _, name := range packspec.Names(p.Principal) {
		if t := p.Principal[name]; !t.Optional {
			t.Optional = true
			m.add("a principal needs no "+name, setKey(p.Principal, name, t))
		}
	}
	for _, name := range packspec.Names(p.Budgets) {
		m.budget("budget "+name, p.Budgets[name])
	}
}

func (m *mutator) budget(owner string, budget *packspec.Budget) {
	name, moved := nudge(owner, "max", budget.Max, +1)
	m.add(name, set(&budget.Max, moved))

	window, _ := packspec.ParseWindow(budget.Window) // it has compiled
	if half := window / 2; half >= time.Second {
		shorter := packspec.FormatWindow(half)
		m.add(changed(owner, "window", shorter, budget.Window), set(&budget.Window, shorter))
	}
	if _, hasID := m.policy.Principal["id"]; hasID && budget.Per == "" {
		m.add(owner+" is counted for each principal", set(&budget.Per, "principal.id"))
	}
}

// pattern has a pattern take over the names that it left to "*", or to no action at all.
func (m *mutator) pattern(name string, action *packspec.Action) {
	if packspec.IsPattern(name) && name != packspec.Wildcard {
		m.addIfSound(name+" matches any name", setKey(m.policy.Actions, packspec.Wildcard, action))
	}
}
