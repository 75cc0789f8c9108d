package policy

import (
	"time"

	"google.golang.org/protobuf/proto"

	"example.com/interlock/internal/recorded"
	pb "example.com/interlock/proto/interlock/v1"
)

// Replay takes the run's next recorded event, and returns it as this run's pack
// would have made it from the same input. The pack need not be the one that
// made the record.
//
// Evidence is sorted afresh, but decisions are folded in as they were recorded:
// each is judged against what really happened before it, and one difference
// does not cause the next.
func (r *Run) Replay(stored *pb.Event, at time.Time) (*pb.Event, error) {
	if err := r.follows(stored); err != nil {
		return nil, err
	}
	// The events that contested an id may be among those dropped by the quota.
	for _, id := range stored.Withheld.GetContestedIds() {
		r.evidence.contested[id] = true
	}
	var err error
	r.replaying = true
	switch body := stored.Body.(type) {
	case *pb.Event_Observation:
		o := body.Observation
		r.As(Caller{Name: o.StartedBy, Sources: o.PermittedSources})
		incident := &pb.Incident{IncidentId: o.Bundle.GetIncidentId(), Module: o.Bundle.GetModule(), Events: recorded.SentEvents(stored)}
		err = r.observe(&pb.Observation{OneCall: o.OneCall, Test: o.Test, Task: o.Task, UnavailableActions: o.UnavailableActions, Readings: o.Readings}, incident, at)
	case *pb.Event_Evidence:
		_, err = r.addEvidence(recorded.SentEvents(stored), at)
	case *pb.Event_ActionResult:
		result := body.ActionResult
		if r.pack.actions[result.Action] == nil {
			r.record(&pb.Event{Body: &pb.Event_ActionResult{ActionResult: &pb.ActionResult{DecisionId: result.DecisionId, Outcome: result.Outcome}}}, at)
			break
		}
		_, err = r.RecordOutcome(&pb.RecordOutcomeRequest{DecisionId: result.DecisionId, Outcome: result.Outcome, Result: r.results.Sent(stored), Note: result.Note}, at)
	case *pb.Event_ApprovalBlock:
		approval := proto.CloneOf(body.ApprovalBlock)
		approval.ExpiresAt = r.expiry(at)
		r.record(&pb.Event{Body: &pb.Event_ApprovalBlock{ApprovalBlock: approval}}, at)
	case *pb.Event_Decision, *pb.Event_GuardrailBlock, *pb.Event_ApprovalResolved, *pb.Event_ModelError,
		*pb.Event_ActionWithdrawn, *pb.Event_SafeFallback, *pb.Event_RunEnded,
		*pb.Event_Gate, *pb.Event_Plan, *pb.Event_NotSelected, *pb.Event_Skipped:
		return r.rejudge(stored, at)
	}
	if err != nil {
		return nil, err
	}
	return r.Drain()[0], nil
}

// rejudge replays an event that the run keeps as it was recorded.
func (r *Run) rejudge(stored *pb.Event, at time.Time) (*pb.Event, error) {
	recomputed := stored
	if req := recorded.Request(stored.GetDecision()); req != nil {
		r.As(Caller{Name: stored.GetDecision().AskedBy})
		again, _, err := r.decide(req, at)
		if err != nil {
			return nil, err
		}
		recomputed = &pb.Event{Body: &pb.Event_Decision{Decision: again}}
	}
	if e := stored.GetRunEnded(); e != nil && e.Status != pb.RunStatus_RUN_STATUS_CANCELLED && e.Status != pb.RunStatus_RUN_STATUS_EXPIRED {
		recomputed = &pb.Event{Body: &pb.Event_RunEnded{RunEnded: &pb.Ending{Status: r.finding(), Note: e.Note}}}
	}
	switch skipped := stored.GetSkipped(); {
	case stored.GetGate() != nil:
		recomputed = &pb.Event{Body: &pb.Event_Gate{Gate: r.schedule.gate}}
	case stored.GetPlan() != nil:
		recomputed = &pb.Event{Body: &pb.Event_Plan{Plan: r.schedule.plan}}
	case skipped != nil:
		recomputed = r.schedule.skipped(skipped.PlanRow, skipped.Action)
	}
	r.fold(stored, at)
	return recomputed, nil
}
