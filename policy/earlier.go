package policy

import (
	"slices"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/policy/internal/evidence"
	"example.com/interlock/policy/internal/jsonval"
	pb "example.com/interlock/proto/interlock/v1"
)

// A run's state keeps no results. To answer a call that is repeated, the server reads the event
// that [Run.OutcomeSequence] names, and gives it to [Run.Recall].

// earlier is what the run itself can say of a call that is repeated, or nil.
func (c *call) earlier() *pb.EarlierCall {
	if c.repeats == nil || c.reusesID {
		return nil
	}
	return &pb.EarlierCall{DecisionId: c.repeats.decisionID, Outcome: c.repeats.outcome}
}

// OutcomeSequence returns that of the event with a decision's outcome, or 0 if there is none.
func (r *Run) OutcomeSequence(decisionID string) uint32 {
	if p := r.permits[decisionID]; p != nil {
		return p.reportedIn
	}
	return 0
}

// Recall returns what a model was given of one of this run's recorded outcomes.
func (r *Run) Recall(record *pb.ActionResult) *pb.EarlierCall {
	earlier := &pb.EarlierCall{
		DecisionId:   record.DecisionId,
		Outcome:      record.Outcome,
		Result:       record.Result,
		Note:         record.Note,
		Withholdings: record.Withholdings,
	}
	if a := r.pack.actionAllowedAs(record.Action); a != nil && a.handlesSecret() {
		earlier.Note = ""
		if jsonval.HasText(record.Result) {
			earlier.Result, earlier.ResultGone = nil, true
		}
	}
	if record.Evidence == nil || record.ResultLost {
		return earlier
	}
	if i := slices.IndexFunc(record.Withholdings, withholdsResult); i >= 0 {
		earlier.Result = structpb.NewStringValue(withheldNotice(record.Withholdings[i].Reason))
		return earlier
	}
	earlier.Result = structpb.NewListValue(r.eventsShown(record))
	earlier.Withholdings = slices.Concat(record.Evidence.Withholdings, record.Withholdings)
	return earlier
}

func withholdsResult(w *pb.Withholding) bool {
	return w.Reason.GetCode() == pb.CodeResultWithheld && w.Reason.GetField() == "result"
}

// eventsShown returns the events of a result in their order. Its record has those that were new,
// which can share an id once that is quarantined, and the run has the rest.
func (r *Run) eventsShown(record *pb.ActionResult) *structpb.ListValue {
	added := record.Evidence.GetAdded()
	fresh := map[string][]*structpb.Struct{}
	for _, view := range slices.Concat(added.GetTrustedTelemetry(), added.GetUntrusted().GetEvents()) {
		fresh[evidence.ID(view)] = append(fresh[evidence.ID(view)], view)
	}
	shown := new(structpb.ListValue)
	for _, id := range record.EvidenceIds {
		view := r.evidence.View(id)
		if views := fresh[id]; len(views) > 0 {
			view, fresh[id] = views[0], views[1:]
		}
		if view != nil {
			shown.Values = append(shown.Values, structpb.NewStructValue(view))
		}
	}
	return shown
}
