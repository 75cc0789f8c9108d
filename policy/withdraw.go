package policy

import (
	"cmp"
	"slices"
	"time"

	pb "example.com/interlock/proto/interlock/v1"
)

// Withdraw denies an action for the rest of the run. A second call adds nothing.
func (r *Run) Withdraw(req *pb.WithdrawActionRequest, now time.Time) (*pb.WithdrawActionResponse, error) {
	if err := cmp.Or(checkNote(req.GetNote()), r.checkOpen(now)); err != nil {
		return nil, err
	}
	if !r.pack.canDoWithout(req.GetAction()) {
		return nil, invalid("action", "it must name an action of the pack other than the fallback")
	}
	if !slices.Contains(r.withdrawn, req.Action) {
		withdrawal := &pb.Withdrawal{Action: req.Action, Note: r.sealer().Note(req.Note)}
		r.record(&pb.Event{Body: &pb.Event_ActionWithdrawn{ActionWithdrawn: withdrawal}}, now)
	}
	return new(pb.WithdrawActionResponse), nil
}
