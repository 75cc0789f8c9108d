package orchestrator

import (
	"context"
	"slices"

	"google.golang.org/protobuf/types/known/structpb"

	interlock "example.com/interlock/clients/go"
	"example.com/interlock/internal/actions"
	"example.com/interlock/orchestrator/internal/backing"
	pb "example.com/interlock/proto/interlock/v1"
)

// execute carries out a proposal that the server has allowed.
func (r *run) execute(ctx context.Context, p *pb.Proposal) (any, error) {
	t := r.Scenario.tool(p.Action)
	b := r.tools.backings[p.Action]
	action := actions.Named(r.pack, p.Action)
	values := backing.ValuesOf(action, p)
	switch {
	case b != nil:
		result, err := b.Call(ctx, values)
		records := append([]any{}, result.Records...) // a list, even if it is empty
		return interlock.Noted{Result: records, Note: result.Note()}, err
	case t.Publish != nil:
		return nil, r.publish(t.Publish, values["text"])
	case t.Simulate == "" && action.GetKind() != pb.ActionKind_ACTION_KIND_UNSPECIFIED:
		return nil, nil // its place in the ledger is all there is to it
	}
	if t.Announce != "" {
		r.print.Line("%s", values.Fill(t.Announce))
	}
	result := r.Scenario.simulate(p)
	r.print.Step("ACTION: %s", result)
	return result, nil
}

// onToolError takes in the server's view of a tool's failure.
func (r *run) onToolError(p *pb.Proposal, failure *interlock.ToolError, fb *feedback) {
	labels := r.setProgress(failure.Outcome.Progress)
	fb.Error = failure.Error()
	r.printEvent(&pb.Event_ActionResult{ActionResult: &pb.ActionResult{
		Action:    p.Action,
		Outcome:   pb.Outcome_OUTCOME_ERROR,
		Result:    failure.Outcome.Result,
		Note:      failure.Outcome.Note,
		NewLabels: labels,
	}})
}

// onExecuted takes in the server's view of a result.
func (r *run) onExecuted(p *pb.Proposal, outcome *pb.RecordOutcomeResponse, fb *feedback) error {
	labels := r.setProgress(outcome.Progress)
	fb.Result = outcome.Result.AsInterface()
	fb.Note = outcome.Note
	fb.Finding = protoJSON(r.decision.Finding)
	if r.tools.backings[p.Action] != nil {
		r.print.Returned(outcome)
	} else {
		r.print.Withholdings(outcome.Withholdings)
	}
	r.print.NewLabels(labels)
	if actions.Named(r.pack, p.Action).GetResultSource() != "" {
		for _, item := range outcome.Result.GetListValue().GetValues() {
			r.returnedIDs[idOf(item.GetStructValue())] = true
		}
	}
	if !r.isOpen() {
		return nil
	}
	if err := r.addNextReading(p.Action); err != nil {
		return err
	}
	return r.refreshBundle()
}

// addNextReading adds the action's next reading to the run, if it has one. The
// readings belong to the example, so a user's own incident never gets them.
func (r *run) addNextReading(action string) error {
	readings := r.Scenario.tool(action).Readings
	next := r.executions[action]
	r.executions[action]++
	if r.Incident != nil || r.Scenario.hasUserData || next >= len(readings) {
		return nil
	}
	req := &pb.AddEvidenceRequest{RunId: r.remote.ID(), Events: readings[next : next+1]}
	resp, err := r.client().AddEvidence(r.rpcCtx, req)
	if err != nil {
		return err
	}
	labels := r.setProgress(resp.Progress)
	r.printEvent(&pb.Event_Evidence{Evidence: &pb.Evidence{
		Added:        resp.Added,
		Withholdings: resp.Withholdings,
		NewLabels:    labels,
	}})
	return nil
}

// refreshBundle fetches the run's evidence. It drops what the model has as a tool's
// result, so that no item is sent twice.
func (r *run) refreshBundle() error {
	resp, err := r.client().Sanitize(r.rpcCtx, &pb.SanitizeRequest{RunId: r.remote.ID()})
	if err != nil {
		return err
	}
	bundle := resp.Bundle
	returned := func(item *structpb.Struct) bool { return r.returnedIDs[idOf(item)] }
	bundle.TrustedTelemetry = slices.DeleteFunc(bundle.TrustedTelemetry, returned)
	if untrusted := bundle.Untrusted; untrusted != nil {
		untrusted.Events = slices.DeleteFunc(untrusted.Events, returned)
		if len(untrusted.Events) == 0 && untrusted.Dropped == 0 {
			bundle.Untrusted = nil
		}
	}
	r.bundle = bundle
	return nil
}

func idOf(item *structpb.Struct) string { return item.GetFields()["id"].GetStringValue() }
