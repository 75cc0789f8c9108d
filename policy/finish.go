package policy

import (
	"cmp"
	"time"

	pb "example.com/interlock/proto/interlock/v1"
)

// Finish closes the run. If a started run is not complete it issues the
// fallback, whatever was done or said before, and no rule is asked.
func (r *Run) Finish(req *pb.FinishRunRequest, now time.Time) (*pb.FinishRunResponse, error) {
	if err := checkNote(req.GetNote()); err != nil {
		return nil, err
	}
	note := r.sealer().Note(req.GetNote())
	if r.owesFallback() {
		fallback := r.issueFallback(note, now)
		return &pb.FinishRunResponse{Fallback: fallback, Progress: r.progress()}, nil
	}
	if err := r.checkOpen(now); err != nil {
		return nil, err
	}
	r.skipRowsBefore(nil, now)
	resp := new(pb.FinishRunResponse)
	status := r.statusIfFinished()
	if status == pb.RunStatus_RUN_STATUS_ESCALATED {
		resp.Fallback = r.issueFallback("", now)
	}
	r.end(&pb.Ending{Status: status, Note: note}, now)
	resp.Progress = r.progress()
	return resp, nil
}

// owesFallback reports whether the run expired before its host could finish it. A slow
// host is as much in need of a human as a quick one.
func (r *Run) owesFallback() bool {
	return r.ended == pb.RunStatus_RUN_STATUS_EXPIRED && !r.finishedLate &&
		r.statusIfFinished() == pb.RunStatus_RUN_STATUS_ESCALATED
}

// statusIfFinished is how the run would end if it were finished now.
func (r *Run) statusIfFinished() pb.RunStatus {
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
	if err := cmp.Or(checkNote(req.GetNote()), r.checkOpen(now)); err != nil {
		return nil, err
	}
	r.skipRowsBefore(nil, now)
	r.end(&pb.Ending{
		Status:      pb.RunStatus_RUN_STATUS_CANCELLED,
		Note:        r.sealer().Note(req.GetNote()),
		CancelledBy: r.caller.Name,
	}, now)
	return &pb.CancelRunResponse{Progress: r.progress()}, nil
}

// Expire closes a run that has been idle for too long, and reports whether it
// did. Its host may be gone, so steps undone are flagged with no action to execute.
func (r *Run) Expire(now time.Time) bool {
	if r.status(now) != pb.RunStatus_RUN_STATUS_OPEN || now.Before(r.expiresAt()) {
		return false
	}
	r.expire("nothing happened for "+r.pack.limits.Idle, now)
	return true
}

func (r *Run) expire(note string, now time.Time) {
	r.skipRowsBefore(nil, now)
	if message := r.shortfall(); message != "" {
		fallback := &pb.Fallback{Message: message}
		r.record(&pb.Event{Body: &pb.Event_SafeFallback{SafeFallback: fallback}}, now)
	}
	r.end(&pb.Ending{Status: pb.RunStatus_RUN_STATUS_EXPIRED, Note: note}, now)
}

func (r *Run) end(ending *pb.Ending, now time.Time) {
	r.record(&pb.Event{Body: &pb.Event_RunEnded{RunEnded: ending}}, now)
}

// expiresAt is when an open run expires if it is left alone. A run that waits
// for an operator is not idle, and one that has an approval lasts as long as that does.
func (r *Run) expiresAt() time.Time {
	if r.oneCall {
		return r.started.Add(r.pack.approvalLifetime)
	}
	since := r.now
	if _, until := r.approvals.pending(r.now); until.After(since) {
		since = until
	}
	return r.approvals.afterGrants(since.Add(r.pack.idle))
}
