package policy

import (
	"cmp"
	"slices"
	"time"

	pb "example.com/interlock/proto/interlock/v1"
)

// Withdraw denies an action for the rest of the run. A second call adds nothing.
func (r *Run) Withdraw(req *pb.WithdrawActionRequest, now time.Time) (*pb.WithdrawActionResponse, error) {
	if err := cmp.Or(within("note", req.GetNote(), pb.MaxNoteBytes), r.closed(now)); err != nil {
		return nil, err
	}
	if name := req.GetAction(); r.pack.actions[name] == nil || name == r.pack.info.FallbackAction {
		return nil, invalid("action", "it must name an action of the pack other than the fallback")
	}
	if !slices.Contains(r.withdrawn, req.Action) {
		r.record(&pb.Event{Body: &pb.Event_ActionWithdrawn{ActionWithdrawn: &pb.Withdrawal{Action: req.Action, Note: r.sealer().note(req.Note)}}}, now)
	}
	return new(pb.WithdrawActionResponse), nil
}
