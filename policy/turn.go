package policy

import (
	"time"

	pb "example.com/interlock/proto/interlock/v1"
)

// maxCallsInTurn keeps one reply with many tool calls from outrunning the turns.
const maxCallsInTurn = 16

// spendTurn checks that a turn is left, and returns the number of this one.
func (j *judgement) spendTurn(sameTurn bool) uint32 {
	r := j.run
	turn := r.turns + 1
	if sameTurn {
		turn = r.turns
		j.checkLimit(pb.CodeTurnLimit, "calls of this turn", r.inTurn, maxCallsInTurn)
	}
	j.checkLimit(pb.CodeTurnLimit, "turns", turn-1, r.pack.limits.Turns)
	return turn
}

// RecordModelError spends a turn in which the model gave no reply.
func (r *Run) RecordModelError(
	req *pb.RecordModelErrorRequest, now time.Time,
) (*pb.RecordModelErrorResponse, error) {
	if err := checkLength("message", req.GetMessage(), pb.MaxNoteBytes); err != nil {
		return nil, err
	}
	if err := r.checkOpen(now); err != nil {
		return nil, err
	}
	modelError := &pb.ModelError{Turn: r.turns + 1, Message: r.sealer().Note(req.GetMessage())}
	r.record(&pb.Event{Body: &pb.Event_ModelError{ModelError: modelError}}, now)
	return &pb.RecordModelErrorResponse{Progress: r.progress()}, nil
}
