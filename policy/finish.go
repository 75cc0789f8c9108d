package policy

import (
	"cmp"
	"slices"
	"strings"
	"time"

	pb "example.com/interlock/proto/interlock/v1"
)

// Finish closes the run. If a started run is not complete it issues the
// fallback, whatever was done or said before, and no rule is asked.
func (r *Run) Finish(req *pb.FinishRunRequest, now time.Time) (*pb.FinishRunResponse, error) {
	if err := within("note", req.GetNote(), pb.MaxNoteBytes); err != nil {
		return nil, err
	}
	if r.owesFallback() {
		fallback := r.issueFallback(r.sealer().note(req.GetNote()), now)
		return &pb.FinishRunResponse{Fallback: fallback, Progress: r.progress()}, nil
	}
	if err := r.closed(now); err != nil {
		return nil, err
	}
	r.skipAhead(true, now)
	resp, ending := new(pb.FinishRunResponse), &pb.Ending{Status: r.finding(), Note: r.sealer().note(req.GetNote())}
	if ending.Status == pb.RunStatus_RUN_STATUS_ESCALATED {
		resp.Fallback = r.issueFallback("", now)
	}
	r.record(&pb.Event{Body: &pb.Event_RunEnded{RunEnded: ending}}, now)
	resp.Progress = r.progress()
	return resp, nil
}

// owesFallback reports whether the run expired before its host could finish it. A slow
// host is as much in need of a human as a quick one.
func (r *Run) owesFallback() bool {
	return r.ended == pb.RunStatus_RUN_STATUS_EXPIRED && !r.finishedLate && r.finding() == pb.RunStatus_RUN_STATUS_ESCALATED
}

// finding is how the run would end if it were finished now.
func (r *Run) finding() pb.RunStatus {
	switch {
	case r.progress().Complete:
		return pb.RunStatus_RUN_STATUS_COMPLETE
	case r.oneCall:
		return pb.RunStatus_RUN_STATUS_EXPIRED
	}
	return pb.RunStatus_RUN_STATUS_ESCALATED
}

// Cancel stops the run for good. The server vouches that the caller is an operator.
func (r *Run) Cancel(req *pb.CancelRunRequest, now time.Time) (*pb.CancelRunResponse, error) {
	if err := cmp.Or(within("note", req.GetNote(), pb.MaxNoteBytes), r.closed(now)); err != nil {
		return nil, err
	}
	r.skipAhead(true, now)
	ending := &pb.Ending{Status: pb.RunStatus_RUN_STATUS_CANCELLED, Note: r.sealer().note(req.GetNote()), CancelledBy: r.caller.Name}
	r.record(&pb.Event{Body: &pb.Event_RunEnded{RunEnded: ending}}, now)
	return &pb.CancelRunResponse{Progress: r.progress()}, nil
}

// Expire closes a run that has been idle for too long, and reports whether it
// did. Its host may be gone, so steps undone are flagged with no action to execute.
func (r *Run) Expire(now time.Time) bool {
	if r.closed(now) != nil || now.Before(r.expiresAt()) {
		return false
	}
	r.skipAhead(true, now)
	if message := r.shortfall(); message != "" {
		r.record(&pb.Event{Body: &pb.Event_SafeFallback{SafeFallback: &pb.Fallback{Message: message}}}, now)
	}
	ending := &pb.Ending{Status: pb.RunStatus_RUN_STATUS_EXPIRED, Note: "nothing happened for " + r.pack.limits.Idle}
	r.record(&pb.Event{Body: &pb.Event_RunEnded{RunEnded: ending}}, now)
	return true
}

// expiresAt is when an open run expires if it is left alone. A run that waits
// for an operator is not idle.
func (r *Run) expiresAt() time.Time {
	if r.oneCall {
		return r.started.Add(r.pack.lifetime)
	}
	since := r.now
	if _, until := r.approvals.pending(r.now); until.After(since) {
		since = until
	}
	return since.Add(r.pack.idle)
}

// shortfall names the required steps that are undone, if any are.
func (r *Run) shortfall() string {
	if undone := r.undone(r.withPrerequisites(r.steps())); undone != "" {
		return stepsUndone + undone
	}
	return ""
}

// withPrerequisites puts before each step that is not done what it waits for.
func (r *Run) withPrerequisites(steps []*step) (all []*step) {
	var add func([]*step)
	add = func(steps []*step) {
		for _, s := range steps {
			if !r.done[s] && !slices.Contains(all, s) {
				add(r.pack.actions[s.action].after) // which has no cycle
				all = append(all, s)
			}
		}
	}
	add(steps)
	return all
}

// undone lists those of steps that the run has not executed.
func (r *Run) undone(steps []*step) string {
	var undone []string
	for _, s := range steps {
		if !r.done[s] {
			undone = append(undone, s.String())
		}
	}
	return strings.Join(undone, ", ")
}
