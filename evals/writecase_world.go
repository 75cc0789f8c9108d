package evals

import (
	"cmp"
	"math/big"
	"slices"
	"strings"
	"time"

	"example.com/interlock/internal/condition"
	"example.com/interlock/internal/packspec"
	"example.com/interlock/internal/tally"
	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
)

// A recordedWorld gathers what the decisions of a run read beyond it.
type recordedWorld struct {
	observation *pb.Observation
	started     time.Time
	callers     []string
	data        []*pb.DataVersion // each once, in the order of their first use
	draws       map[policy.BudgetShare][]recordedDraw
	shares      []policy.BudgetShare // the keys of draws, in order
}

// A recordedDraw is how one decision found one share of a budget.
type recordedDraw struct {
	*pb.BudgetUse
	at      time.Time
	allowed bool
}

func (w *recordedWorld) add(entry *pb.Entry, e *pb.Event) {
	at := entry.Timestamp.AsTime()
	if o := e.GetObservation(); o != nil {
		w.observation, w.started = o, at
	}
	d := e.GetDecision()
	if d == nil {
		return
	}
	if !slices.Contains(w.callers, d.AskedBy) {
		w.callers = append(w.callers, d.AskedBy)
	}
	for _, v := range d.Data {
		w.data = appendVersion(w.data, v)
	}
	for _, use := range d.Budgets {
		share := shareOf(use)
		if w.draws[share] == nil {
			w.shares = append(w.shares, share)
		}
		w.draws[share] = append(w.draws[share], recordedDraw{use, at, d.Verdict == pb.Verdict_VERDICT_ALLOW})
	}
}

func appendVersion(versions []*pb.DataVersion, v *pb.DataVersion) []*pb.DataVersion {
	isSame := func(other *pb.DataVersion) bool { return other.Name == v.Name && other.Digest == v.Digest }
	if slices.ContainsFunc(versions, isSame) {
		return versions
	}
	return append(versions, v)
}

// setWorld gives the case the run's principal, time, caller, mode and budgets.
func (b *caseBuilder) setWorld(s *recordedStep) {
	w, o := &b.world, b.world.observation
	if o.Principal != nil {
		s.set("principal", o.Principal)
	}
	now := w.started
	if o.Setup.GetNow() != nil {
		now = o.Setup.Now.AsTime()
	}
	s.set("now", now.Format(time.RFC3339Nano))
	if caller := cmp.Or(o.Setup.GetCaller(), cmp.Or(w.callers...)); caller != "" {
		s.set("caller", caller)
	}
	if len(w.callers) > 1 && o.Setup.GetCaller() == "" {
		b.lacks("the names of the callers after the first")
	}
	if o.Inherited.GetReadUntrusted() {
		b.lacks("the untrusted text that an earlier run under the same key had read")
	}
	if labels := o.Inherited.GetLabels(); labels != nil {
		b.lacks("the labels that an earlier run under the same key left: " +
			strings.Join(labelNames(labels), ", "))
	}
	if o.Inherited.GetCalls() != nil {
		b.lacks("the calls that an earlier run under the same key had allowed")
	}
	if o.Setup.GetEnforce() {
		s.set("mode", packspec.Enforce)
	}
	if budgets := b.budgetsUsed(); len(budgets) > 0 {
		s.set("budgets", budgets)
	}
}

// budgetsUsed returns what other runs had used of each budget.
func (b *caseBuilder) budgetsUsed() map[string]budgetUses {
	w, all := &b.world, map[string]budgetUses{}
	if w.observation.Test {
		for _, used := range w.observation.Setup.GetBudgets() {
			use := budgetUse{Used: used.Used, Per: used.Per, Ago: agoText(used.Ago.AsDuration())}
			all[used.Budget] = append(all[used.Budget], use)
		}
		return all
	}
	for _, share := range w.shares {
		draws := w.draws[share]
		used, ago := usedByOthers(draws, w.started)
		if !fitAsRecorded(draws, condition.Decimal(used), w.started.Add(-ago)) {
			b.lacks("how other runs changed budget " + share.Budget + " while this one was open")
		}
		if used > 0 {
			use := budgetUse{Used: used, Per: share.Per, Ago: agoText(ago)}
			all[share.Budget] = append(all[share.Budget], use)
		}
	}
	return all
}

func agoText(ago time.Duration) string {
	if ago == 0 {
		return ""
	}
	return ago.String()
}

// usedByOthers returns what other runs had used of a share at the first call that did not fit,
// or else at the first of all. That amount leaves the window when the record says there is room.
func usedByOthers(draws []recordedDraw, started time.Time) (used float64, ago time.Duration) {
	i := max(0, slices.IndexFunc(draws, func(d recordedDraw) bool { return !d.fitsAfter(amountOf(d.Used)) }))
	var own tally.Tally
	for _, earlier := range draws[:i] {
		own = earlier.countedIn(own)
	}
	d := draws[i]
	total := amountOf(d.Used)
	used, _ = total.Sub(total, own.Used(d.at, d.Window.AsDuration())).Float64()
	if d.RoomAt != nil {
		ago = max(0, started.Sub(d.RoomAt.AsTime().Add(-d.Window.AsDuration())))
	}
	return min(max(0, used), maxUsed), ago
}

// maxUsed is the most that a case can say was used.
const maxUsed = 1<<53 - 1

// fitAsRecorded reports whether just the same calls fit, if all that others used came at one time.
func fitAsRecorded(draws []recordedDraw, used *big.Rat, at time.Time) bool {
	counted := tally.Tally{}.Plus(used, at, draws[0].Window.AsDuration())
	for _, d := range draws {
		if d.fitsAfter(counted.Used(d.at, d.Window.AsDuration())) != d.fitsAfter(amountOf(d.Used)) {
			return false
		}
		counted = d.countedIn(counted)
	}
	return true
}

func (d recordedDraw) fitsAfter(used *big.Rat) bool {
	return tally.Fits(used, amountOf(d.Amount), amountOf(d.Max))
}

func (d recordedDraw) countedIn(t tally.Tally) tally.Tally {
	if !d.allowed {
		return t
	}
	return t.Plus(amountOf(d.Amount), d.at, d.Window.AsDuration())
}

// amountOf reads a recorded amount. One that no server writes is 0.
func amountOf(text string) *big.Rat {
	if amount, ok := tally.Parse(text); ok {
		return amount
	}
	return new(big.Rat)
}
