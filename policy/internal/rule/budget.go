package rule

import (
	"fmt"
	"math/big"
	"slices"
	"time"

	"example.com/interlock/internal/condition"
	"example.com/interlock/internal/packspec"
	"example.com/interlock/internal/tally"
	"example.com/interlock/policy/internal/compile"
)

// A Budget is what adds_to counts towards: one of a pack's budgets, or one of a run's sums.
type Budget struct {
	Name   string
	Max    *big.Rat
	Window time.Duration // tally.Forever for a sum
	IsPer  bool          // whether it is counted apart for each value of an expression
}

// IsSum reports whether each run has the whole of the budget to itself.
func (b *Budget) IsSum() bool { return b.Window == tally.Forever }

// A Share is the part of a budget that one tally counts.
type Share struct {
	Budget string
	Per    string // empty if the budget is not counted apart
}

// A Tally is what has been counted in a share, and when.
type Tally interface {
	// Used returns what lies within the window that ends now.
	Used(now time.Time, window time.Duration) *big.Rat
	// FallsTo returns when no more than most will be left in the window, or the zero time for never.
	FallsTo(most *big.Rat, window time.Duration) time.Time
}

// minWindow keeps a hundredth of a window well above the ledger's microsecond.
const minWindow = time.Second

// CompileBudgets compiles a pack's budgets and sums, by name.
func CompileBudgets(c *compile.Context) map[string]*Budget {
	budgets := map[string]*Budget{}
	for name, limit := range c.Policy.Limits.Sums {
		budgets[name] = &Budget{Name: name, Max: condition.Decimal(limit)}
	}
	for _, name := range packspec.Names(c.Policy.Budgets) {
		spec := c.Policy.Budgets[name]
		c.CheckName("a budget", name, spec.KeyAt())
		if budgets[name] != nil {
			c.Fault(spec.KeyAt(), name+" is both a budget and one of limits.sums", "rename one of them")
		}
		if !isAddedTo(c.Policy, name) {
			c.WarnOfUnused(spec.KeyAt(), "no rule adds to budget "+name+", so it limits nothing",
				"give an action a rule such as {id: "+name+", adds_to: "+name+"}")
		}
		budgets[name] = &Budget{
			Name:   name,
			Max:    condition.Decimal(spec.Max),
			Window: compileWindow(c, name, spec),
			IsPer:  spec.Per != "",
		}
	}
	return budgets
}

func compileWindow(c *compile.Context, name string, spec *packspec.Budget) time.Duration {
	window, ok := packspec.ParseWindow(spec.Window)
	if ok && minWindow <= window && window <= tally.MaxWindow {
		return window
	}
	if spec.Has("window") {
		c.Fault(spec.At("window"),
			fmt.Sprintf("budget %s: %q is not a window from 1s to 366d", name, spec.Window),
			"write its length, such as 90s, 15m, 24h or 30d; it slides, and does not start at midnight")
	}
	return minWindow
}

func isAddedTo(policy *packspec.Policy, budget string) bool {
	adds := func(r packspec.Rule) bool { return r.AddsTo == budget }
	for _, action := range policy.Actions {
		if slices.ContainsFunc(action.Rules, adds) {
			return true
		}
	}
	return slices.ContainsFunc(policy.Rules, adds)
}
