package policy

import (
	"cmp"
	"fmt"
	"slices"

	"example.com/interlock/internal/packspec"
	"example.com/interlock/policy/internal/compile"
)

// actionNamed returns the action that a proposal's name stands for, or nil. An exact name wins,
// and then the pattern with the most literal characters.
func (p *Pack) actionNamed(name string) *action {
	if a := p.actions[name]; a != nil && !a.isPattern {
		return a
	}
	for _, a := range p.patterns {
		if packspec.Matches(a.Name, name) {
			return a
		}
	}
	return nil
}

// actionAllowedAs is actionNamed for a name that an ALLOW may have, in shadow mode too.
func (p *Pack) actionAllowedAs(name string) *action {
	a := p.actionNamed(name)
	if a == nil && packspec.Matches(packspec.Wildcard, name) {
		return p.unlisted
	}
	return a
}

// ListsAction reports whether the run's pack has an action of this very name. Any other name
// was a model's choice.
func (r *Run) ListsAction(name string) bool {
	a := r.pack.actions[name]
	return a != nil && !a.isPattern
}

// addPattern takes an action whose name is a pattern.
func (p *Pack) addPattern(c *compile.Context, a *action) {
	spec := c.Policy.Actions[a.Name]
	if spec.Kind != "" || spec.Plan != nil || spec.NeedsRunbook() {
		c.Fault(spec.KeyAt(), "action "+a.Name+": a pattern can have no kind or plan, and need no runbook",
			"declare each such action by its name")
	}
	for _, other := range p.patterns {
		ties := packspec.Specificity(other.Name) == packspec.Specificity(a.Name)
		if ties && packspec.Overlap(other.Name, a.Name) {
			const format = "the patterns %s and %s can match one name, " +
				"and neither has more literal characters"
			c.Fault(spec.KeyAt(), fmt.Sprintf(format, other.Name, a.Name),
				"make one of them longer, or declare its actions by name")
		}
	}
	p.patterns = append(p.patterns, a)
	slices.SortStableFunc(p.patterns, func(a, b *action) int {
		return cmp.Compare(packspec.Specificity(b.Name), packspec.Specificity(a.Name))
	})
}
