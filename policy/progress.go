package policy

import (
	"slices"
	"strings"
	"time"

	"example.com/interlock/policy/internal/runbook"
	pb "example.com/interlock/proto/interlock/v1"
)

// progress says what the run has done, and has yet to do.
func (r *Run) progress() *pb.Progress {
	p := &pb.Progress{Status: r.status(r.now), TurnsUsed: r.turns, Complete: r.executed, Labels: r.labels}
	canGoOn := p.Status == pb.RunStatus_RUN_STATUS_OPEN && !r.oneCall
	if row := r.schedule.Next(); row != nil && canGoOn {
		p.Next = &pb.Proposal{Action: row.Action, Target: row.Target}
	}
	if limit := r.pack.limits.Turns; limit > 0 {
		p.TurnsLeft = new(limit - min(limit, r.turns))
	}
	for _, s := range r.requiredSteps() {
		p.Steps = append(p.Steps, &pb.Step{
			Action:     s.action,
			Arguments:  s.arguments,
			Done:       r.done[s],
			Prohibited: r.runbooks.Prohibits(s.action),
		})
		p.Complete = p.Complete && r.done[s]
	}
	return p
}

// requiredSteps lists what the run must do: the pack's own steps, then those of each
// runbook that binds.
func (r *Run) requiredSteps() []*step {
	steps := appendNew(nil, r.pack.requiredSteps)
	for _, rb := range r.runbooks.Retrieved() {
		if runbook.Binds(rb) {
			steps = appendNew(steps, r.pack.runbookSteps[rb.Id])
		}
	}
	return steps
}

func appendNew(steps, more []*step) []*step {
	for _, s := range more {
		if !slices.Contains(steps, s) {
			steps = append(steps, s)
		}
	}
	return steps
}

// appendUndone appends those of steps that are not done, each after what it waits for.
func (r *Run) appendUndone(undone, steps []*step) []*step {
	for _, s := range steps {
		if !r.done[s] && !slices.Contains(undone, s) {
			undone = r.appendUndone(undone, r.pack.actions[s.action].after) // which has no cycle
			undone = append(undone, s)
		}
	}
	return undone
}

func listSteps(steps []*step) string {
	names := make([]string, len(steps))
	for i, s := range steps {
		names[i] = s.String()
	}
	return strings.Join(names, ", ")
}

// announcePlan records the plan. The run's state does not depend on that: the
// plan follows from the pack and the observation.
func (r *Run) announcePlan(now time.Time) {
	s := &r.schedule
	if s.Plan == nil {
		return
	}
	r.record(&pb.Event{Body: &pb.Event_Gate{Gate: s.Precheck}}, now)
	r.record(&pb.Event{Body: &pb.Event_Plan{Plan: s.Plan}}, now)
	for _, leftOut := range s.LeftOut {
		r.record(&pb.Event{Body: &pb.Event_NotSelected{NotSelected: leftOut}}, now)
	}
	r.skipToNextRow(now)
}

// skipToNextRow records as skipped the rows of the plan before the next that can run or,
// once the model has answered, all that are left.
func (r *Run) skipToNextRow(now time.Time) {
	if r.answered {
		r.skipRowsBefore(nil, now)
	} else {
		r.skipRowsBefore(r.schedule.Next(), now)
	}
}

// skipRowsBefore records as skipped the rows before one or, with nil, all that are left.
func (r *Run) skipRowsBefore(stop *pb.PlanRow, now time.Time) {
	if r.oneCall {
		return
	}
	for row := r.schedule.First(); row != nil && row != stop; row = r.schedule.First() {
		r.record(r.schedule.Skipped(row.Id, row.Action), now)
	}
}
