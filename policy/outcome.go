package policy

import (
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/policy/internal/secret"
	pb "example.com/interlock/proto/interlock/v1"
)

// RecordOutcome records what became of an allowed action, and returns the view
// of its result that a model may see. It works on a closed run too: what was
// done belongs in the ledger.
func (r *Run) RecordOutcome(
	req *pb.RecordOutcomeRequest, now time.Time,
) (*pb.RecordOutcomeResponse, error) {
	return r.recordOutcome(req, nil, now)
}

// recordOutcome is given the outcome's record too, if it is being replayed.
func (r *Run) recordOutcome(
	req *pb.RecordOutcomeRequest, stored *pb.ActionResult, now time.Time,
) (*pb.RecordOutcomeResponse, error) {
	permit, err := r.permitAwaitingOutcome(req)
	if err != nil {
		return nil, err
	}
	result, err := resultOf(req)
	if err != nil {
		return nil, err
	}
	action := permit.action
	o := outcome{
		run:    r,
		permit: permit,
		sealer: r.sealer(),
		stored: stored,
		record: &pb.ActionResult{DecisionId: req.DecisionId, Action: permit.name, Outcome: req.Outcome},
		labels: labeller{run: r, decisionID: req.DecisionId, action: permit.name},
		reply:  new(pb.RecordOutcomeResponse),
	}
	hasResult := result.GetKind() != nil
	isEvidence := action.result != nil && req.Outcome == pb.Outcome_OUTCOME_EXECUTED
	switch {
	case hasResult && isEvidence:
		if err := o.takeEvidence(action.result, result); err != nil {
			return nil, err
		}
	case hasResult:
		o.takePlainResult(result)
	case isEvidence && req.Note != "" && r.evidence.Trusts(action.result):
		// A note in place of a result is how a host says that it could not send one.
		o.record.Evidence = r.evidence.LostResult(action.result)
		o.record.ResultLost = true
	}
	o.takeNote(req.Note)
	// An error can quote what the action read, and is no event that a condition could read.
	if !isEvidence && (hasResult || req.Note != "" && req.Outcome == pb.Outcome_OUTCOME_ERROR) {
		o.labels.giveFromSource(r.pack.sourceLabels[action.result].Unseen(), action.result, "")
	}
	if action.handlesSecret() {
		secret.ConcealResult(o.record, o.withheld)
		o.keepMarkOfConcealed()
	}
	o.record.NewLabels = o.labels.given
	o.reply.Withholdings = slices.Concat(o.reply.Withholdings, o.record.Withholdings)

	r.record(&pb.Event{
		Body:     &pb.Event_ActionResult{ActionResult: o.record},
		Withheld: o.sealer.WithPrints(o.withheld),
	}, now)
	if o.record.Evidence != nil {
		o.record.Evidence.Added.RetrievedRunbooks = r.runbooks.Retrieved()
	}
	o.reply.Progress = r.progress()
	return o.reply, nil
}

// resultOf returns a request's result, in whichever form it was sent.
func resultOf(req *pb.RecordOutcomeRequest) (*structpb.Value, error) {
	if req.ResultJson == "" {
		return req.Result, nil
	}
	if req.Result != nil {
		return nil, invalid("result_json", "it takes the place of result; send only one of them")
	}
	result := new(structpb.Value)
	if err := result.UnmarshalJSON([]byte(req.ResultJson)); err != nil { // its text would quote the result
		return nil, invalid("result_json",
			"it is not one JSON value, has a key twice, or is nested thousands deep")
	}
	return result, nil
}

// permitAwaitingOutcome checks a request, and returns what its decision allowed.
func (r *Run) permitAwaitingOutcome(req *pb.RecordOutcomeRequest) (*permit, error) {
	permit := r.permits[req.GetDecisionId()]
	switch {
	case req.GetOutcome() < pb.Outcome_OUTCOME_EXECUTED, req.GetOutcome() > pb.Outcome_OUTCOME_PAUSED:
		return nil, invalid("outcome",
			"it must be OUTCOME_EXECUTED, OUTCOME_ERROR, OUTCOME_SKIPPED or OUTCOME_PAUSED")
	case permit == nil:
		return nil, &Error{
			Code:    pb.CodeDecisionNotAllowed,
			Field:   "decision_id",
			Message: "it does not name an allowed decision of this run",
		}
	case permit.reportedIn > 0:
		return nil, &Error{
			Code:    pb.CodeOutcomeRecorded,
			Field:   "decision_id",
			Message: "its outcome is recorded already",
		}
	}
	if r.replaying { // a note can grow when it is screened
		return permit, nil
	}
	return permit, checkNote(req.Note)
}
