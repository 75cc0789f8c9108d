package runstore

import (
	"fmt"
	"time"

	"example.com/interlock/internal/tally"
	pb "example.com/interlock/proto/interlock/v1"
	"example.com/interlock/server/internal/ledger"
)

// draws returns what the ledger must check of a decision's budgets, and add to them. A test
// run's budgets are its own.
func draws(d *pb.Decision, run *pb.RunSummary, at time.Time) ([]ledger.Draw, error) {
	if run.Test {
		return nil, nil
	}
	var all []ledger.Draw
	for _, use := range d.Budgets {
		used, hasUsed := tally.Parse(use.Used)
		amount, hasAmount := tally.Parse(use.Amount)
		limit, hasLimit := tally.Parse(use.Max)
		if !hasUsed || !hasAmount || !hasLimit {
			return nil, fmt.Errorf("decision %s has no amounts for budget %s", d.DecisionId, use.Budget)
		}
		all = append(all, ledger.Draw{
			Share:  ledger.Share{Pack: run.Pack, Budget: use.Budget, Per: use.Per},
			At:     at,
			Window: use.Window.AsDuration(),
			Amount: amount,
			Max:    limit,
			Fitted: tally.Fits(used, amount, limit),
			Adds:   d.Verdict == pb.Verdict_VERDICT_ALLOW,
		})
	}
	return all, nil
}

// Succeed says which run had the key that a new run is about to start under. Its first
// append conflicts if the ledger says otherwise by then.
func (r *Run) Succeed(last ledger.LastRun) { r.after = last }

// keyUpdate returns what an append does to the run's key, or nil. The legacy of a run does not
// change while it is open.
func (r *Run) keyUpdate(u Update, isFirst bool) *ledger.KeyUpdate {
	run := u.Summary
	if r.state.Key() == "" || !isFirst && run.Status == pb.RunStatus_RUN_STATUS_OPEN {
		return nil
	}
	return &ledger.KeyUpdate{
		RunKey: ledger.RunKey{Pack: run.Pack, Caller: run.StartedBy, Test: run.Test, Key: r.state.Key()},
		After:  r.after,
		Legacy: r.state.Legacy(u.Time),
	}
}
