package transcript

import (
	"cmp"

	"example.com/interlock/internal/safetext"
	pb "example.com/interlock/proto/interlock/v1"
)

const maxName = 64 // runes of an action's name, which a model may have made up

func (p *Printer) decision(d *pb.Decision) {
	if d.ToolCall != nil {
		p.Calls = true
	}
	if d.Turn > 0 {
		p.Blocked()
		p.proposal(d)
	}
	p.Labels(d.Labels)
	p.Shadow(d)
	switch d.Verdict {
	case pb.Verdict_VERDICT_ALLOW:
		p.waiting = ""
		p.NewLabels(d.NewLabels)
	case pb.Verdict_VERDICT_NEEDS_APPROVAL:
		p.waiting = d.Proposal.GetAction()
	default:
		if d.ToolCall != nil {
			p.Step("TOOL RESULT: error: the call was refused")
		}
		p.Reasons("REFUSED: ", d.Reasons)
		p.Blocked()
	}
	if f := d.Finding; f != nil {
		p.Line("%s: %s (proposed %s; rules fired: %s), for a person to review: %s",
			f.Id, f.Severity, f.ProposedSeverity, List(f.RulesFired), f.Title)
	}
}

func (p *Printer) proposal(d *pb.Decision) {
	if d.Proposal == nil && d.ToolCall == nil {
		p.Line("TURN %d: no valid proposal", d.Turn)
		return
	}
	name := cmp.Or(d.Proposal.GetAction(), d.ToolCall.GetName())
	action := safetext.Clip(name, maxName)
	arguments := d.Proposal.GetArguments()
	rationale := d.Proposal.GetRationale()
	p.Line("TURN %d: %s", d.Turn, action)
	if p.Calls && rationale != "" {
		p.Step("THOUGHT: %s", rationale)
	}
	prose := arguments.GetFields()["text"].GetStringValue()
	switch {
	case d.ToolCall != nil && d.Proposal == nil:
		p.Step("TOOL CALL: %s %s", action, d.ToolCall.Arguments)
	case d.ToolCall == nil && prose != "" && len(arguments.Fields) == 1:
		p.Quote(prose) // an answer, which someone may be about to approve
	case p.Calls:
		p.Step("TOOL CALL: %s %s", action, compact(arguments))
	case len(arguments.GetFields()) > 0:
		p.Line("ARGUMENTS: %s", compact(arguments))
	}
	if !p.Calls && rationale != "" {
		p.Line("RATIONALE: %s", rationale)
	}
}

func (p *Printer) result(r *pb.ActionResult) {
	switch {
	case r.Outcome == pb.Outcome_OUTCOME_ERROR && p.Calls:
		p.Step("TOOL RESULT: error: %s", text(r.Result))
	case r.Outcome != pb.Outcome_OUTCOME_EXECUTED && r.Result != nil:
		p.Line("NOT DONE: %s (%s): %s", r.Action, pb.Word(r.Outcome), text(r.Result))
	case r.Outcome != pb.Outcome_OUTCOME_EXECUTED:
		p.Line("NOT DONE: %s (%s)", r.Action, pb.Word(r.Outcome))
	case r.Evidence != nil:
		p.Step("TOOL RESULT: %s returned %s", r.Action, List(r.EvidenceIds))
		p.addedEvidence(r.Evidence)
	case r.Result != nil:
		p.Step("ACTION: %s", text(r.Result))
	default:
		p.Step("ACTION: executed %s", r.Action)
	}
	p.Withholdings(r.Withholdings)
	p.note(r.Note)
	p.NewLabels(r.NewLabels)
}

// Returned prints the records of a tool as the model sees them. Unlike the
// ledger's event, that includes the ones it has seen before.
func (p *Printer) Returned(view *pb.RecordOutcomeResponse) {
	records := view.Result.GetListValue().GetValues()
	switch notice := view.Result.GetStringValue(); {
	case notice != "":
		p.Step("TOOL RESULT: %s", notice)
	case len(records) == 0:
		p.Step("TOOL RESULT: nothing was found")
	}
	for _, record := range records {
		p.Step("TOOL RESULT: %s", compact(record))
	}
	p.Withholdings(view.Withholdings)
	p.note(view.Note)
}

func (p *Printer) note(note string) {
	if note != "" {
		p.Line("NOTE: %s", note)
	}
}
