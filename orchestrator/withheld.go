package orchestrator

import (
	"slices"

	pb "example.com/interlock/proto/interlock/v1"
)

// isWithheld reports whether a result rule kept a result from the model.
func isWithheld(outcome *pb.RecordOutcomeResponse) bool {
	return slices.ContainsFunc(outcome.Withholdings, func(w *pb.Withholding) bool {
		return w.Reason.GetCode() == pb.CodeResultWithheld && w.Reason.GetField() == "result"
	})
}

// hideNewItems keeps out of the briefing the items of a result that has just been withheld.
// The server still admits them for conditions, and their ids are a part of that result.
func (r *run) hideNewItems() error {
	resp, err := r.client().Sanitize(r.rpcCtx, &pb.SanitizeRequest{RunId: r.remote.ID()})
	if err != nil {
		return err
	}
	shown := idsIn(r.bundle)
	for id := range idsIn(resp.Bundle) {
		if !shown[id] {
			r.hiddenIDs[id] = true
		}
	}
	return nil
}

func idsIn(bundle *pb.Bundle) map[string]bool {
	ids := map[string]bool{}
	for _, item := range slices.Concat(bundle.GetTrustedTelemetry(), bundle.GetUntrusted().GetEvents()) {
		ids[idOf(item)] = true
	}
	for _, id := range bundle.GetRejectedEventIds() {
		ids[id] = true
	}
	return ids
}
