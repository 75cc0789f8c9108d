package policy

import (
	"fmt"
	"slices"

	pb "example.com/interlock/proto/interlock/v1"
)

// oneCallRuns warns of a limit on calls that an agent could get round by opening a run
// for each. A released pack may be used that way on purpose, so its author must say.
func (c *compiler) oneCallRuns() {
	if limits := c.pack.limits; limits.Calls > 0 && limits.OneCallRuns == "" {
		c.warn(c.root.Get("limits", "calls").At,
			"limits.calls counts within a run, so an agent that makes each call in a one-call run never reaches it",
			"add one_call_runs: deny beside it to require StartRun, or one_call_runs: allow if that is meant")
	}
}

// history checks order and budgets.
func (j *judgement) history() {
	r, a := j.run, j.action
	// An agent could reset its history by opening a new run for each call. Only
	// an operator's approval makes up for that.
	needsRun := a.readsHistory() || r.pack.limits.OneCallRuns == "deny" && !j.isFallback()
	if r.oneCall && needsRun && len(j.asks) == 0 {
		j.deny(&pb.Reason{
			Code: pb.CodeRunRequired, Message: a.Name + " depends on what the run has done, and a one-call run has no history",
			Hint: "open a run with StartRun, and send its run_id",
		})
	}
	if i := slices.IndexFunc(a.after, func(s *step) bool { return !r.done[s] }); i >= 0 {
		j.deny(&pb.Reason{
			Code: pb.CodePrerequisiteMissing, Message: a.Name + " must wait for " + r.undone(a.after),
			Hint: "propose " + a.after[i].String() + " first",
		})
	}
	if a.maxPerRun > 0 && r.uses[a.Name] >= a.maxPerRun {
		j.deny(&pb.Reason{
			Code: pb.CodeActionLimit, Message: fmt.Sprintf("%s has reached its limit of %d a run", a.Name, a.maxPerRun),
			Hint: "go on to the next step",
		})
	}
	if a.distinct && r.taken[bindingOf(j.proposal)] {
		j.deny(&pb.Reason{Code: pb.CodeActionRepeated, Message: a.Name + " was allowed before with these very arguments", Hint: "go on to the next step"})
	}
	if slices.Contains(r.unavailable, a.Name) {
		j.deny(&pb.Reason{Code: pb.CodeActionUnavailable, Field: "action", Message: a.Name + " has no data behind it in this run", Hint: "do without it"})
	}
	if slices.Contains(r.withdrawn, a.Name) {
		j.deny(&pb.Reason{Code: pb.CodeActionUnavailable, Field: "action", Message: a.Name + " has been withdrawn from this run", Hint: "do without it"})
	}
	j.budget(pb.CodeCallLimit, "calls", r.calls, r.pack.limits.Calls)
}

// maxCallsInTurn keeps one reply with many tool calls from outrunning the turns.
const maxCallsInTurn = 16

// turn checks that a turn is left, and returns the number of this one.
func (j *judgement) turn(same bool) uint32 {
	r, turn := j.run, j.run.turns+1
	if same {
		turn = r.turns
		j.budget(pb.CodeTurnLimit, "calls of this turn", r.inTurn, maxCallsInTurn)
	}
	j.budget(pb.CodeTurnLimit, "turns", turn-1, r.pack.limits.Turns)
	return turn
}

func (j *judgement) budget(code, unit string, used, limit uint32) {
	if limit > 0 && used >= limit && !j.isFallback() {
		j.deny(&pb.Reason{Code: code, Message: fmt.Sprintf("the run has used its %d %s", limit, unit), Hint: "finish the run"})
	}
}
