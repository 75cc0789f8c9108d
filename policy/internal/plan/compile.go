// Package plan chooses and orders a run's actions from its facts, with no model, and
// holds the run to that order. (Packs and the API call its precheck the gate.)
package plan

import (
	"cmp"
	"fmt"
	"slices"

	"example.com/interlock/internal/condition"
	"example.com/interlock/internal/document"
	"example.com/interlock/internal/packspec"
	"example.com/interlock/policy/internal/compile"
	"example.com/interlock/policy/internal/jsonval"
)

// A Planner makes a run's plan from its facts.
type Planner struct {
	spec    *packspec.Plan
	entries []entry // ranked

	// The precheck. A condition that is nil never applies.
	inputs            condition.Fields
	stop, passiveOnly *condition.Condition
}

// An entry is an action that a plan can choose.
type entry struct {
	*packspec.PlanEntry
	action string
}

// Compile compiles a pack's plan. It returns nil if there is none.
func Compile(c *compile.Context) *Planner {
	entries := entriesOf(c.Policy)
	if c.Policy.Plan == nil {
		for _, e := range entries {
			c.Fault(e.KeyAt(), "action "+e.action+" is planned, and the pack has no plan",
				"add plan, with an authorization and a budget")
		}
		return nil
	}
	p := &Planner{spec: c.Policy.Plan, entries: entries}
	for _, e := range entries {
		p.checkEntry(c, e)
	}
	slices.SortStableFunc(p.entries, byRank) // which keeps ties by name
	p.checkSites(c)
	p.checkFactsFrom(c)
	p.compilePrecheck(c)
	return p
}

func entriesOf(policy *packspec.Policy) []entry {
	var entries []entry
	for _, name := range packspec.Names(policy.Actions) {
		if spec := policy.Actions[name].Plan; spec != nil {
			entries = append(entries, entry{spec, name})
		}
	}
	return entries
}

// byRank puts first the highest weight over cost, which it compares without dividing.
func byRank(a, b entry) int {
	return cmp.Compare(uint64(b.Weight)*uint64(a.Cost), uint64(a.Weight)*uint64(b.Cost))
}

func (p *Planner) checkEntry(c *compile.Context, e entry) {
	if packspec.SiteOf(e.Target) == "" {
		c.Fault(e.At("target"), "action "+e.action+": the target is not a URL with a scheme and a host",
			"write one such as https://example.com/, with no user name")
	}
	if action := c.Policy.Actions[e.action]; action.Parameters != nil || action.Kind != "" {
		c.Fault(e.KeyAt(),
			"action "+e.action+": a plan fixes the whole of an action, so it can have no parameters",
			"put what varies in its target")
	}
	for name := range e.Requires {
		p.checkFact(c, name, e.KeyAt("requires", name))
	}
}

func (p *Planner) checkFact(c *compile.Context, name string, at document.Position) {
	if _, ok := p.spec.Facts[name]; !ok {
		c.Fault(at, fmt.Sprintf("unknown fact %q", name),
			document.Choices("the plan declares", packspec.Names(p.spec.Facts)))
	}
}

func (p *Planner) checkSites(c *compile.Context) {
	authorization := p.spec.Authorization
	for i, site := range authorization.Sites {
		if packspec.SiteOf(site) != site {
			c.Fault(authorization.At("origins", i), fmt.Sprintf("%q is not an origin", site),
				"write a scheme and a host in lower case, such as https://example.com")
		}
	}
}

func (p *Planner) checkFactsFrom(c *compile.Context) {
	if p.spec.FactsFrom == "" {
		return
	}
	source := c.Policy.Sources[p.spec.FactsFrom]
	if source == nil || !source.IsTrusted() || len(source.Metrics) == 0 {
		c.Fault(p.spec.At("facts_from"), "facts can come only from a trusted source that has metrics",
			"declare one whose metrics are the names of facts")
	} else if len(source.Key) > 0 {
		c.Fault(p.spec.At("facts_from"), "a fact has one value, and source "+p.spec.FactsFrom+" has a key",
			"take the facts from a source with no key")
	}
}

func (p *Planner) compilePrecheck(c *compile.Context) {
	spec := p.spec.Precheck
	p.inputs = condition.Fields{}
	for i, name := range spec.Inputs {
		p.checkFact(c, name, spec.At("inputs", i))
		p.inputs[name] = condition.Type{Kind: jsonval.Kind(p.spec.Facts[name].Value)}
	}
	scope := c.FactScope(p.inputs, document.Choices("the gate's inputs are", spec.Inputs))
	p.stop = c.Condition("the gate", spec.Node("stop_when"), scope)
	p.passiveOnly = c.Condition("the gate", spec.Node("passive_only_when"), scope)
}
