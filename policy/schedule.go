package policy

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	pb "example.com/interlock/proto/interlock/v1"
)

// A schedule is a run's frozen plan, and how far the run has come through it.
// The zero value is that of a pack with no plan.
type schedule struct {
	gate    *pb.Gate
	plan    *pb.Plan
	leftOut []*pb.NotSelected
	causes  map[string]pb.SkipCause // by action, for rows that cannot run
	left    []*pb.PlanRow           // neither allowed nor skipped yet
}

// plan gates, chooses and pays for the actions of a run that has just started.
// Costs are never refunded, so which rows can run is known from the start.
func (r *Run) plan() schedule {
	p := r.pack.planner
	if p == nil {
		return schedule{}
	}
	facts := p.facts(&r.evidence)
	s := schedule{
		gate: p.gate(facts), causes: map[string]pb.SkipCause{},
		plan: &pb.Plan{Authorization: p.Authorization.Reference, Origins: p.Authorization.Origins, Budget: p.Budget},
	}
	for _, name := range names(facts) {
		s.plan.Facts = append(s.plan.Facts, facts[name])
	}
	budget := p.Budget
	for _, a := range p.catalogue {
		e := a.entry
		reason, ok := e.qualify(facts)
		if !ok {
			s.leftOut = append(s.leftOut, &pb.NotSelected{Action: a.Name, Reason: reason})
			continue
		}
		s.plan.Rows = append(s.plan.Rows, &pb.PlanRow{
			Id: fmt.Sprint("PLAN-", len(s.plan.Rows)+1), Action: a.Name, Target: e.Target,
			Score: e.score(), Cost: e.Cost, Passive: e.Passive, Reason: reason,
		})
		switch {
		case !slices.Contains(p.Authorization.Origins, origin(e.Target)):
			s.causes[a.Name] = pb.SkipCause_SKIP_CAUSE_ORIGIN
		case s.gate.Decision == pb.GateDecision_GATE_DECISION_STOP:
			s.causes[a.Name] = pb.SkipCause_SKIP_CAUSE_GATE
		case s.gate.Decision == pb.GateDecision_GATE_DECISION_PASSIVE_ONLY && !e.Passive:
			s.causes[a.Name] = pb.SkipCause_SKIP_CAUSE_PASSIVE_ONLY
		case e.Cost > budget:
			s.causes[a.Name] = pb.SkipCause_SKIP_CAUSE_BUDGET
		default:
			budget -= e.Cost
		}
	}
	s.left = slices.Clone(s.plan.Rows)
	return s
}

// next returns the row that may be proposed now, or nil.
func (s *schedule) next() *pb.PlanRow {
	for _, row := range s.left {
		if _, skipped := s.causes[row.Action]; !skipped {
			return row
		}
	}
	return nil
}

func (s *schedule) settle(action string) {
	s.left = slices.DeleteFunc(s.left, func(row *pb.PlanRow) bool { return row.Action == action })
}

func (s *schedule) skipped(row, action string) *pb.Event {
	cause := cmp.Or(s.causes[action], pb.SkipCause_SKIP_CAUSE_STOPPED)
	return &pb.Event{Body: &pb.Event_Skipped{Skipped: &pb.Skipped{PlanRow: row, Action: action, Cause: cause}}}
}

// announcePlan records the plan. The run's state does not depend on that: the
// plan follows from the pack and the observation.
func (r *Run) announcePlan(now time.Time) {
	if r.schedule.plan == nil {
		return
	}
	r.record(&pb.Event{Body: &pb.Event_Gate{Gate: r.schedule.gate}}, now)
	r.record(&pb.Event{Body: &pb.Event_Plan{Plan: r.schedule.plan}}, now)
	for _, left := range r.schedule.leftOut {
		r.record(&pb.Event{Body: &pb.Event_NotSelected{NotSelected: left}}, now)
	}
	r.skipAhead(false, now)
}

// skipAhead records as skipped the rows before the next that can run or, once
// the run is ending or the model has answered, all that are left.
func (r *Run) skipAhead(ending bool, now time.Time) {
	s := &r.schedule
	for !r.oneCall && len(s.left) > 0 && (ending || r.answered || s.left[0] != s.next()) {
		r.record(s.skipped(s.left[0].Id, s.left[0].Action), now)
	}
}

// order holds a run with a plan to it. While a row is left, a model may propose
// that row, answer, or call a human.
func (j *judgement) order() {
	s, a := &j.run.schedule, j.action
	next := s.next()
	reason := &pb.Reason{Code: pb.CodeActionNotNext, Field: "action", Hint: "the plan is done; review what it found, or stop"}
	switch cause, skipped := s.causes[a.Name]; {
	case next != nil && next.Action == a.Name && next.Target == j.proposal.Target:
		j.planRow = next.Id
		return
	case a.entry == nil && (next == nil || a.Kind == pb.ActionKind_ACTION_KIND_ANSWER || j.isFallback()):
		return
	case skipped:
		reason.Message = fmt.Sprintf("the plan skips %s (%s)", a.Name, pb.Word(cause))
	case next != nil && next.Action == a.Name:
		reason.Field, reason.Message = "target", "that is not the planned target of "+a.Name
	default:
		reason.Message = a.Name + " is not the plan's next action"
	}
	if next != nil {
		reason.Hint = fmt.Sprintf("propose %s with the target %q, or stop", next.Action, next.Target)
	}
	j.deny(reason)
}
