package policy

import (
	"cmp"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/condition"
	"example.com/interlock/policy/internal/evaluation"
	"example.com/interlock/policy/internal/redaction"
	"example.com/interlock/policy/internal/rule"
	pb "example.com/interlock/proto/interlock/v1"
)

// applyResultRules judges a result as it was sent, and returns the reasons to withhold it.
// isKept says whether the record will have it so.
func (o *outcome) applyResultRules(result *structpb.Value, isKept bool) []*pb.Reason {
	if o.permit.action.resultRules == nil {
		return nil
	}
	o.record.ResultAsSent = o.asSent(o.stored.GetResultAsSent(), isKept)
	found := o.judge(result, o.record.ResultAsSent)
	if o.record.Outcome == pb.Outcome_OUTCOME_ERROR && result.GetStringValue() != "" {
		return o.withhold("result", found.Withheld) // the text of an error is as a note
	}
	return o.withhold("result", slices.Concat(found.Withheld, found.Misfits))
}

// applyResultRulesToNote does the same for a note, in which an error can quote what a tool read.
// A rule that does not fit a string was written for a result, and is passed over.
func (o *outcome) applyResultRulesToNote(note string, isKept bool) []*pb.Reason {
	if o.permit.action.resultRules == nil {
		return nil
	}
	o.record.NoteAsSent = o.asSent(o.stored.GetNoteAsSent(), isKept)
	return o.withhold("note", o.judge(structpb.NewStringValue(note), o.record.NoteAsSent).Withheld)
}

// asSent returns where to note what the rules give, or nil if replay can work that out again.
func (o *outcome) asSent(stored *pb.AsSent, isKept bool) *pb.AsSent {
	if stored == nil && isKept && !o.permit.action.handlesSecret() {
		return nil
	}
	return cmp.Or(proto.CloneOf(stored), new(pb.AsSent))
}

// judge gives the run the labels of the rules that hold. They read the call's arguments from its
// record, so one that was redacted is unknown to them.
func (o *outcome) judge(sent *structpb.Value, asSent *pb.AsSent) rule.Findings {
	r, p := o.run, o.permit
	args := condition.NewRecord(p.arguments, p.action.readableArguments(p.arguments))
	in := &condition.Input{
		Result: sent,
		Args:   args.WithUnknown(redaction.Among(p.arguments)),
		World: &condition.World{
			Principal: condition.NewRecord(r.principal, r.pack.principal.Readable),
			Action:    p.name,
			Labels:    r.labels.Names(),
		},
	}
	found := p.action.resultRules.Judge(in, evaluation.Of(asSent))
	for _, rule := range found.Labelling {
		if given := o.labels.give(rule.Label, pb.LabelCause_LABEL_CAUSE_RESULT_RULE, false); given != nil {
			given.Rule = rule.ID
		}
	}
	return found
}

// withhold records the reasons to withhold the result or the note, and returns them.
func (o *outcome) withhold(part string, reasons []*pb.Reason) []*pb.Reason {
	for _, reason := range reasons {
		reason.Field = part
		reason.Message = "the " + part + " is withheld: " + reason.Message
		o.record.Withholdings = append(o.record.Withholdings, &pb.Withholding{Rejected: true, Reason: reason})
	}
	return reasons
}

// withheldNotice is what a model reads in place of what a rule withheld.
func withheldNotice(reason *pb.Reason) string {
	return "[WITHHELD: " + reason.Message + "; " + reason.Hint + "]"
}
