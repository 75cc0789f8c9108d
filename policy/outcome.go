package policy

import (
	"cmp"
	"time"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/policy/internal/evidence"
	"example.com/interlock/policy/internal/secret"
	pb "example.com/interlock/proto/interlock/v1"
)

// RecordOutcome records what became of an allowed action, and returns the view
// of its result that a model may see. It works on a closed run too: what was
// done belongs in the ledger.
func (r *Run) RecordOutcome(
	req *pb.RecordOutcomeRequest, now time.Time,
) (*pb.RecordOutcomeResponse, error) {
	action, err := r.actionAwaitingOutcome(req)
	if err != nil {
		return nil, err
	}
	o := outcome{
		run:    r,
		sealer: r.sealer(),
		record: &pb.ActionResult{
			DecisionId: req.DecisionId,
			Action:     r.permits[req.DecisionId].name,
			Outcome:    req.Outcome,
		},
		reply: new(pb.RecordOutcomeResponse),
	}
	hasResult := req.Result.GetKind() != nil
	isEvidence := action.result != nil && req.Outcome == pb.Outcome_OUTCOME_EXECUTED
	switch {
	case hasResult && isEvidence:
		if err := o.takeEvidence(action.result, req.Result); err != nil {
			return nil, err
		}
	case hasResult:
		o.takePlainResult(req.Result)
	case isEvidence && req.Note != "" && r.evidence.Trusts(action.result):
		// A note in place of a result is how a host says that it could not send one.
		o.record.Evidence = r.evidence.LostResult(action.result)
		o.record.ResultLost = true
	}
	o.takeNote(req.Note)
	if action.handlesSecret() {
		secret.ConcealResult(o.record, o.withheld)
	}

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

// actionAwaitingOutcome checks a request, and returns the action that its decision allowed.
func (r *Run) actionAwaitingOutcome(req *pb.RecordOutcomeRequest) (*action, error) {
	permit := r.permits[req.GetDecisionId()]
	switch {
	case req.GetOutcome() < pb.Outcome_OUTCOME_EXECUTED, req.GetOutcome() > pb.Outcome_OUTCOME_SKIPPED:
		return nil, invalid("outcome", "it must be OUTCOME_EXECUTED, OUTCOME_ERROR or OUTCOME_SKIPPED")
	case permit == nil:
		return nil, &Error{
			Code:    pb.CodeDecisionNotAllowed,
			Field:   "decision_id",
			Message: "it does not name an allowed decision of this run",
		}
	case permit.reported:
		return nil, &Error{
			Code:    pb.CodeOutcomeRecorded,
			Field:   "decision_id",
			Message: "its outcome is recorded already",
		}
	}
	return permit.action, checkNote(req.Note)
}

// An outcome divides what a host reports among the record, operators and the model.
type outcome struct {
	run    *Run
	sealer *secret.Sealer

	record   *pb.ActionResult
	withheld *pb.Withheld // for operators only; nil if nothing is
	reply    *pb.RecordOutcomeResponse
}

func (o *outcome) takeEvidence(source *evidence.Source, result *structpb.Value) error {
	const field = "result"
	delivery, err := source.Deliver(result, o.record.DecisionId)
	if err != nil {
		return inField(field, err)
	}
	sorted, err := o.run.sort(field, delivery, o.sealer)
	if err != nil {
		return err
	}
	o.record.Evidence = sorted.Evidence
	for _, view := range sorted.Shown {
		o.record.EvidenceIds = append(o.record.EvidenceIds, evidence.ID(view.GetStructValue()))
	}
	o.withheld = sorted.Withheld
	o.reply.Result = structpb.NewListValue(&structpb.ListValue{Values: sorted.Shown})
	o.reply.Withholdings = sorted.Evidence.Withholdings
	return nil
}

func (o *outcome) takePlainResult(result *structpb.Value) {
	sealed := o.sealer.Value(result)
	view, withholdings := o.run.pack.catalog.ScreenResult(sealed)
	o.record.Result, o.record.Withholdings = view, withholdings
	o.reply.Result, o.reply.Withholdings = view, withholdings
	if view != nil && view != sealed {
		o.withheld = &pb.Withheld{Result: sealed}
	}
}

func (o *outcome) takeNote(note string) {
	note = o.sealer.Note(note)
	if o.run.pack.catalog.Flags(note) {
		o.withheld = cmp.Or(o.withheld, new(pb.Withheld))
		o.withheld.Note = note
		note = pb.Quarantined
	}
	o.record.Note = note
	o.reply.Note = note
}
