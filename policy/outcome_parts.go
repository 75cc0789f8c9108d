package policy

import (
	"cmp"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/policy/internal/evidence"
	"example.com/interlock/policy/internal/secret"
	pb "example.com/interlock/proto/interlock/v1"
)

// An outcome divides what a host reports among the record, operators and the model. Each part
// meets the action's result rules as it was sent. It is then sealed and redacted, and what is
// left is screened.
type outcome struct {
	run    *Run
	permit *permit
	sealer *secret.Sealer
	stored *pb.ActionResult // nil unless it is being replayed

	record   *pb.ActionResult
	withheld *pb.Withheld // for operators only; nil if nothing is
	labels   labeller
	reply    *pb.RecordOutcomeResponse // less the withholdings that the record has
}

func (o *outcome) takeEvidence(source *evidence.Source, result *structpb.Value) error {
	const field = "result"
	delivery, err := source.Deliver(result, o.record.DecisionId)
	if err != nil {
		return inField(field, err)
	}
	withheldBy := o.applyResultRules(result, false)
	delivery.Hidden = len(withheldBy) > 0
	sorted, err := o.run.sort(field, delivery, o.sealer)
	if err != nil {
		return err
	}
	o.record.Evidence = sorted.Evidence
	for _, view := range sorted.Shown {
		o.record.EvidenceIds = append(o.record.EvidenceIds, evidence.ID(view.GetStructValue()))
	}
	o.withheld = sorted.Withheld
	o.labels.giveForEvidence(sorted, o.run.principal)
	if delivery.Hidden {
		o.reply.Result = structpb.NewStringValue(withheldNotice(withheldBy[0]))
		return nil
	}
	o.reply.Result = structpb.NewListValue(&structpb.ListValue{Values: sorted.Shown})
	o.reply.Withholdings = sorted.Evidence.Withholdings
	return nil
}

func (o *outcome) takePlainResult(result *structpb.Value) {
	sealed := o.sealer.Value(result)
	if reason := evidence.CheckPlainResult(sealed); reason != nil {
		o.record.Withholdings = []*pb.Withholding{{Rejected: true, Reason: reason}}
		return
	}
	var view *structpb.Value
	if withheldBy := o.applyResultRules(result, sealed == result); len(withheldBy) > 0 {
		view = structpb.NewStringValue(withheldNotice(withheldBy[0]))
	} else {
		view, o.record.Withholdings = o.run.pack.catalog.Screen("result", sealed)
		o.labels.giveIfMarked(o.record.Withholdings)
	}
	o.record.Result, o.reply.Result = view, view
	if view != sealed {
		o.withheld = &pb.Withheld{Result: sealed}
	}
}

func (o *outcome) takeNote(note string) {
	if note == "" {
		return
	}
	sealed := o.sealer.Note(note)
	var view string
	if withheldBy := o.applyResultRulesToNote(note, sealed == note); len(withheldBy) > 0 {
		view = withheldNotice(withheldBy[0])
	} else {
		screened, withholdings := o.run.pack.catalog.Screen("note", structpb.NewStringValue(sealed))
		o.labels.giveIfMarked(withholdings)
		view = screened.GetStringValue()
	}
	o.record.Note, o.reply.Note = view, view
	if view != sealed {
		o.withheld = cmp.Or(o.withheld, new(pb.Withheld))
		o.withheld.Note = sealed
	}
}

// keepMarkOfConcealed takes the record's word that the screen marked a text which it does not keep.
func (o *outcome) keepMarkOfConcealed() {
	for _, given := range o.stored.GetNewLabels() {
		if given.Cause == pb.LabelCause_LABEL_CAUSE_SCREEN && o.run.pack.catalog.Marks() {
			o.labels.give(given.Name, given.Cause, false)
		}
	}
}
