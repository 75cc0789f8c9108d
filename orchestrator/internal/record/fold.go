package record

import (
	"cmp"
	"slices"

	"google.golang.org/protobuf/types/known/structpb"

	pb "example.com/interlock/proto/interlock/v1"
)

// Of returns the record of a run that has ended.
func Of(runID string, events []*pb.Event) *Record {
	f := fold{rows: map[string]string{}, Record: &Record{
		RunID: runID, Outcomes: []outcome{}, Evidence: map[string]message{}, Findings: []message{}, Rejections: []rejection{},
	}}
	for _, e := range events {
		f.apply(e)
	}
	// The fallback's outcome follows the ending in the ledger, and precedes it here.
	f.stage = Report
	f.add(event{Event: "finished", Detail: pb.Word(f.status)})
	return f.Record
}

type fold struct {
	*Record
	stage  string
	rows   map[string]string // plan rows, by the decision that took them
	left   int               // rows with no outcome yet
	status pb.RunStatus
}

func (f *fold) add(e event) {
	e.Sequence, e.Stage = len(f.Events)+1, f.stage
	f.Events = append(f.Events, e)
}

func (f *fold) apply(e *pb.Event) {
	switch body := e.Body.(type) {
	case *pb.Event_Observation:
		f.stage = Observe
		f.keep(body.Observation.Bundle)
		f.add(event{Event: "observed", Detail: body.Observation.Pack})
	case *pb.Event_Evidence:
		f.keep(body.Evidence.Added)
	case *pb.Event_Gate:
		f.Gate = message{body.Gate}
		f.add(event{Event: "gate", Detail: pb.Word(body.Gate.Decision)})
	case *pb.Event_Plan:
		f.stage, f.Plan, f.left = Plan, message{body.Plan}, len(body.Plan.Rows)
		f.add(event{Event: "plan_frozen", Detail: body.Plan.Authorization})
	case *pb.Event_NotSelected:
		f.add(event{Event: "not_selected", Action: body.NotSelected.Action, Detail: body.NotSelected.Reason})
	case *pb.Event_Skipped:
		f.settle(outcome{PlanRow: body.Skipped.PlanRow, Action: body.Skipped.Action, Status: "skipped", Cause: pb.Word(body.Skipped.Cause)})
	case *pb.Event_Decision:
		f.decision(body.Decision)
	case *pb.Event_ActionResult:
		f.result(body.ActionResult)
	case *pb.Event_ModelError:
		f.turn()
		f.add(event{Event: "provider_error", Detail: body.ModelError.Message})
	case *pb.Event_SafeFallback:
		f.stage = Report
		f.add(event{Event: "fallback", Action: body.SafeFallback.Proposal.GetAction(), Detail: body.SafeFallback.Message})
	case *pb.Event_RunEnded:
		f.status = body.RunEnded.Status
	case *pb.Event_ActionWithdrawn:
		f.add(event{Event: "withdrawn", Action: body.ActionWithdrawn.Action, Detail: body.ActionWithdrawn.Note})
	case *pb.Event_GuardrailBlock, *pb.Event_ApprovalBlock, *pb.Event_ApprovalResolved:
		// The decisions before and after these say what came of them.
	}
}

// turn sets the stage that a turn of the model belongs to.
func (f *fold) turn() {
	if f.stage = Review; f.left > 0 {
		f.stage = Execute
	}
}

func (f *fold) keep(b *pb.Bundle) {
	for _, e := range slices.Concat(b.GetTrustedTelemetry(), b.GetUntrusted().GetEvents()) {
		f.Evidence[text(e, "id")] = message{e}
	}
}

func (f *fold) decision(d *pb.Decision) {
	f.turn()
	action, arguments := d.Proposal.GetAction(), d.Proposal.GetArguments()
	switch {
	case d.Verdict != pb.Verdict_VERDICT_ALLOW:
		finding := text(arguments, "finding_id")
		for _, reason := range d.Reasons {
			f.Rejections = append(f.Rejections, rejection{action, finding, reason.Rule, reason.Code, reason.Message})
		}
		f.add(event{Event: "rejected", Action: action, FindingID: finding})
	case d.Finding != nil:
		e := event{Event: "finding", Action: action, FindingID: d.Finding.Id, EvidenceID: d.Finding.EvidenceId, Detail: d.Finding.Severity}
		if i := slices.IndexFunc(f.Findings, func(m message) bool { return m.Message.(*pb.Finding).Id == d.Finding.Id }); i >= 0 {
			e.Event, f.Findings[i] = "raised", message{d.Finding}
		} else {
			f.Findings = append(f.Findings, message{d.Finding})
		}
		f.add(e)
	default:
		f.rows[d.DecisionId] = d.PlanRow
		f.add(event{Event: "authorized", PlanRow: d.PlanRow, Action: action, Detail: cmp.Or(text(arguments, "text"), d.Proposal.GetTarget())})
	}
}

func (f *fold) result(r *pb.ActionResult) {
	f.keep(r.Evidence.GetAdded())
	if row := f.rows[r.DecisionId]; row != "" {
		o := outcome{PlanRow: row, Action: r.Action, Status: pb.Word(r.Outcome), EvidenceID: cmp.Or(r.EvidenceIds...)}
		if r.Outcome != pb.Outcome_OUTCOME_EXECUTED {
			o.Cause = cmp.Or(r.Result.GetStringValue(), r.Note)
		}
		f.settle(o)
	}
}

// settle records an outcome in the plan's order. The ledger has another: it
// passes over the rows to skip as soon as the row before them is allowed.
func (f *fold) settle(o outcome) {
	if f.stage == Plan {
		f.stage = Execute
	}
	f.left--
	f.add(event{Event: o.Status, PlanRow: o.PlanRow, Action: o.Action, EvidenceID: o.EvidenceID, Detail: o.Cause})
	rows := f.Plan.Message.(*pb.Plan).Rows
	rank := func(o outcome) int {
		return slices.IndexFunc(rows, func(row *pb.PlanRow) bool { return row.Id == o.PlanRow })
	}
	f.Outcomes = append(f.Outcomes, o)
	slices.SortFunc(f.Outcomes, func(a, b outcome) int { return rank(a) - rank(b) })
}

func text(s *structpb.Struct, field string) string { return s.GetFields()[field].GetStringValue() }
