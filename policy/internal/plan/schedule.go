package plan

import (
	"cmp"
	"fmt"
	"slices"

	pb "example.com/interlock/proto/interlock/v1"
)

// A Schedule is a run's frozen plan, and how far the run has come through it.
// The zero value is that of a pack with no plan.
type Schedule struct {
	Precheck *pb.Gate
	Plan     *pb.Plan
	LeftOut  []*pb.NotSelected

	causes map[string]pb.SkipCause // by action, for rows that cannot run
	left   []*pb.PlanRow           // neither allowed nor skipped yet
}

// First returns the first row that is left, whether or not it can run, or nil.
func (s *Schedule) First() *pb.PlanRow {
	if len(s.left) == 0 {
		return nil
	}
	return s.left[0]
}

// Next returns the row that may be proposed now, or nil.
func (s *Schedule) Next() *pb.PlanRow {
	for _, row := range s.left {
		if _, skipped := s.causes[row.Action]; !skipped {
			return row
		}
	}
	return nil
}

// Settle takes off the row of an action that has been allowed or skipped.
func (s *Schedule) Settle(action string) {
	s.left = slices.DeleteFunc(s.left, func(row *pb.PlanRow) bool { return row.Action == action })
}

// Skipped returns the event which says that a row was skipped, and why.
func (s *Schedule) Skipped(row, action string) *pb.Event {
	skipped := &pb.Skipped{
		PlanRow: row,
		Action:  action,
		Cause:   cmp.Or(s.causes[action], pb.SkipCause_SKIP_CAUSE_STOPPED),
	}
	return &pb.Event{Body: &pb.Event_Skipped{Skipped: skipped}}
}

// OutOfOrder is the reason to deny a proposal that is not the next row.
func (s *Schedule) OutOfOrder(p *pb.Proposal) *pb.Reason {
	reason := &pb.Reason{
		Code:    pb.CodeActionNotNext,
		Field:   "action",
		Message: p.Action + " is not the plan's next action",
		Hint:    "the plan is done; review what it found, or stop",
	}
	next := s.Next()
	if next != nil {
		reason.Hint = fmt.Sprintf("propose %s with the target %q, or stop", next.Action, next.Target)
	}
	if cause, skipped := s.causes[p.Action]; skipped {
		reason.Message = fmt.Sprintf("the plan skips %s (%s)", p.Action, pb.Word(cause))
	} else if next != nil && next.Action == p.Action {
		reason.Field = "target"
		reason.Message = "that is not the planned target of " + p.Action
	}
	return reason
}
