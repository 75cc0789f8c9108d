package policy

import (
	"time"

	pb "example.com/interlock/proto/interlock/v1"
)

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
