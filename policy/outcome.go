package policy

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/structpb"

	pb "example.com/interlock/proto/interlock/v1"
)

// A permit is an ALLOW: leave to execute one action, once.
type permit struct {
	action   *action
	steps    []*step // what executing it completes
	reported bool
}

func (r *Run) permit(decisionID string, p *pb.Proposal) {
	if a := r.pack.actions[p.GetAction()]; a != nil {
		r.permits[decisionID] = &permit{action: a, steps: a.completes(p.Arguments)}
	}
}

// RecordOutcome records what became of an allowed action, and returns the view
// of its result that a model may see. It works on a closed run too: what was
// done belongs in the ledger.
func (r *Run) RecordOutcome(req *pb.RecordOutcomeRequest, now time.Time) (*pb.RecordOutcomeResponse, error) {
	p := r.permits[req.GetDecisionId()]
	switch outcome := req.GetOutcome(); {
	case outcome < pb.Outcome_OUTCOME_EXECUTED || outcome > pb.Outcome_OUTCOME_SKIPPED:
		return nil, invalid("outcome", "it must be OUTCOME_EXECUTED, OUTCOME_ERROR or OUTCOME_SKIPPED")
	case p == nil:
		return nil, &Error{Code: pb.CodeDecisionNotAllowed, Field: "decision_id", Message: "it does not name an allowed decision of this run"}
	case p.reported:
		return nil, &Error{Code: pb.CodeOutcomeRecorded, Field: "decision_id", Message: "its outcome is recorded already"}
	}
	if err := within("note", req.Note, pb.MaxNoteBytes); err != nil {
		return nil, err
	}
	result := &pb.ActionResult{DecisionId: req.DecisionId, Action: p.action.Name, Outcome: req.Outcome}
	event := &pb.Event{Body: &pb.Event_ActionResult{ActionResult: result}}
	resp, secrets := new(pb.RecordOutcomeResponse), r.sealer()
	from := p.action.result
	isEvidence := from != nil && req.Outcome == pb.Outcome_OUTCOME_EXECUTED
	switch {
	case req.Result.GetKind() == nil:
		// A note in place of a result is how a host says that it could not send one.
		if isEvidence && req.Note != "" && from.trusted && from.among(r.permitted) {
			result.Evidence, result.ResultLost = r.lostResult(from), true
		}
	case isEvidence:
		b, err := r.sortResult(from, req, secrets)
		if err != nil {
			return nil, err
		}
		result.Evidence, event.Withheld = b.sorted, b.withheld
		for _, view := range b.shown {
			result.EvidenceIds = append(result.EvidenceIds, idOf(view.GetStructValue()))
		}
		resp.Result, resp.Withholdings = structpb.NewListValue(&structpb.ListValue{Values: b.shown}), b.sorted.Withholdings
	default:
		event.Withheld = r.pack.screenResult(secrets.value(req.Result), result)
		resp.Result, resp.Withholdings = result.Result, result.Withholdings
	}
	result.Note = secrets.note(req.Note)
	if r.pack.flags(result.Note) {
		event.Withheld = cmp.Or(event.Withheld, new(pb.Withheld))
		result.Note, event.Withheld.Note = pb.Quarantined, result.Note
	}
	resp.Note = result.Note
	if p.action.handlesSecret() {
		conceal(event)
	}
	event.Withheld = secrets.keep(event.Withheld)
	r.record(event, now)
	if result.Evidence != nil {
		result.Evidence.Added.RetrievedRunbooks = r.runbooks()
	}
	resp.Progress = r.progress()
	return resp, nil
}

// maxResultItems bounds the items of a result that are made into events, each of which
// takes many times the memory of a bare value. No run has room for half as many.
const maxResultItems = 2 * pb.MaxEvents

func (r *Run) sortResult(from *source, req *pb.RecordOutcomeRequest, secrets *sealer) (*batch, error) {
	items := []*structpb.Value{req.Result}
	if list := req.Result.GetListValue(); list != nil {
		items = list.Values
	}
	unread := max(0, len(items)-maxResultItems)
	if unread > 0 && from.trusted {
		return nil, tooLarge("result", "items", len(items), maxResultItems)
	}
	b, err := r.sort(from.events(items[:len(items)-unread], req.DecisionId), "result", from, secrets)
	if err == nil && unread > 0 {
		b.untrusted.Dropped += uint32(unread)
		b.sorted.Added.Untrusted = b.untrusted
	}
	return b, err
}

// events turns the items of a result into events of this source, whatever source they
// claim. A value that is not an object becomes the field "value".
func (s *source) events(items []*structpb.Value, decisionID string) []*structpb.Struct {
	_, decision, _ := strings.Cut(decisionID, "-")
	events := make([]*structpb.Struct, len(items))
	for i, item := range items {
		fields := map[string]*structpb.Value{
			keyID:      structpb.NewStringValue(fmt.Sprintf("RESULT-%s.%d", decision, i+1)),
			keyTrusted: structpb.NewBoolValue(true),
		}
		sent := item.GetStructValue()
		if maps.Copy(fields, sent.GetFields()); sent == nil {
			fields["value"] = item
		}
		fields[keySource] = structpb.NewStringValue(s.name)
		if s.digestIDs {
			s.rename(fields, sent.GetFields()[keyID])
		}
		events[i] = &structpb.Struct{Fields: fields}
	}
	return events
}

// screenResult stores the view of a result that is not evidence, and returns
// what that withholds.
func (p *Pack) screenResult(sent *structpb.Value, result *pb.ActionResult) *pb.Withheld {
	if err := storable(sent); err != nil {
		reason := &pb.Reason{Code: pb.CodeEventMalformed, Field: "result", Message: "the result " + err.Error(), Hint: "send it as a string"}
		if errors.Is(err, errTooDeep) {
			reason.Code = pb.CodeEventTooLarge
		}
		result.Withholdings = []*pb.Withholding{{Rejected: true, Reason: reason}}
		return nil
	}
	if result.Result = p.quarantine(sent); result.Result == sent {
		return nil
	}
	result.Withholdings = []*pb.Withholding{{Reason: quarantined("result")}}
	return &pb.Withheld{Result: sent}
}

// readAgain returns the ids in a result, if it repeats an earlier one under ids: digest.
func (r *Run) readAgain(result *pb.ActionResult) []string {
	a := r.pack.actions[result.Action]
	if a == nil || a.result == nil || !a.result.trusted || !a.result.digestIDs {
		return nil
	}
	if len(result.EvidenceIds) == len(result.Evidence.GetAdded().GetTrustedTelemetry()) {
		return nil
	}
	return result.EvidenceIds
}

func (r *Run) applyResult(result *pb.ActionResult, withheld *pb.Withheld) {
	r.applyEvidence(result.Evidence, withheld, r.readAgain(result))
	r.evidence.tainted = r.evidence.tainted || hasText(result.Result) || result.Note != ""
	p := r.permits[result.DecisionId]
	if p == nil {
		return
	}
	p.reported = true
	if from := p.action.result; from != nil && result.Evidence != nil {
		r.setLost(from, result.ResultLost)
	}
	if len(result.EvidenceIds) > 0 {
		r.gathered[p.action.Name] = true
	}
	if result.Outcome == pb.Outcome_OUTCOME_EXECUTED {
		r.executed = true
		for _, s := range p.steps {
			r.done[s] = true
		}
	}
}
