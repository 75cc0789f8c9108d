// Package recorded recovers from an event what its call had sent, for replay and for
// the release gate. It is pure.
package recorded

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"

	pb "example.com/interlock/proto/interlock/v1"
)

// SentItems returns the items of evidence that a call sent, as far as its record keeps
// them. If the withheld part was left out, that is what the model saw, and stand-ins for
// the rest.
func SentItems(e *pb.Event) []*structpb.Struct {
	if sent := e.GetWithheld().GetEvents(); sent != nil {
		return sent
	}
	added := Added(e)
	return slices.Concat(added.GetTrustedTelemetry(), added.GetUntrusted().GetEvents(), standIns(e))
}

// standIns have the effects of the items that were rejected. The model was shown
// their ids, which a rule may count as untrusted text, and they left facts unknown.
func standIns(e *pb.Event) (items []*structpb.Struct) {
	for _, id := range Added(e).GetRejectedEventIds() {
		items = append(items, StandIn(id))
	}
	for _, fact := range Evidence(e).GetUnknownFacts() {
		items = append(items, RejectedUpdate(fact))
	}
	return items
}

// StandIn is an item that no policy trusts, and that says nothing but its id.
func StandIn(id string) *structpb.Struct {
	return &structpb.Struct{Fields: map[string]*structpb.Value{
		"id":      structpb.NewStringValue(id),
		"trusted": structpb.NewBoolValue(false),
	}}
}

// rejectedMark is the one member of a rejected update's id. No item is admitted with an
// object for its id, whatever fields its source declares.
const rejectedMark = "rejected_update"

// RejectedUpdate is an item that leaves a fact unknown, and says nothing else.
func RejectedUpdate(fact *pb.UnknownFact) *structpb.Struct {
	mark := map[string]*structpb.Value{rejectedMark: structpb.NewBoolValue(true)}
	fields := map[string]*structpb.Value{
		"id":      structpb.NewStructValue(&structpb.Struct{Fields: mark}),
		"source":  structpb.NewStringValue(fact.Source),
		"trusted": structpb.NewBoolValue(true),
	}
	if fact.Metric != "" {
		fields["metric"] = structpb.NewStringValue(fact.Metric)
	}
	maps.Copy(fields, fact.Key.GetFields())
	return &structpb.Struct{Fields: fields}
}

// IsRejectedUpdate reports whether an item's id is one that [RejectedUpdate] gives.
func IsRejectedUpdate(id *structpb.Value) bool {
	return id.GetStructValue().GetFields()[rejectedMark].GetBoolValue()
}

// IsItem reports whether an object has the id and the mark of trust that every recorded item has.
func IsItem(object *structpb.Struct) bool {
	id := object.GetFields()["id"]
	_, isMarked := object.GetFields()["trusted"].GetKind().(*structpb.Value_BoolValue)
	_, isNamed := id.GetKind().(*structpb.Value_StringValue)
	return isMarked && (isNamed || IsRejectedUpdate(id))
}

// Evidence returns the batch of evidence in an event of any kind, or nil.
func Evidence(e *pb.Event) *pb.Evidence {
	if o := e.GetObservation(); o != nil {
		return &pb.Evidence{
			Added:        o.Bundle,
			Withholdings: o.Withholdings,
			Usage:        o.Usage,
			UnknownFacts: o.UnknownFacts,
		}
	}
	return cmp.Or(e.GetEvidence(), e.GetActionResult().GetEvidence())
}

// Added returns what the event added to its run's evidence, or nil.
func Added(e *pb.Event) *pb.Bundle { return Evidence(e).GetAdded() }

// NewLabels returns the labels that an event of any kind gave its run.
func NewLabels(e *pb.Event) []*pb.Label {
	return slices.Concat(
		e.GetObservation().GetNewLabels(),
		e.GetEvidence().GetNewLabels(),
		e.GetDecision().GetNewLabels(),
		e.GetActionResult().GetNewLabels(),
	)
}

// LabelsGained returns the labels that a run has from an event on, inherited ones included.
func LabelsGained(e *pb.Event) []*pb.Label {
	return slices.Concat(e.GetObservation().GetInherited().GetLabels(), NewLabels(e))
}

// Results recovers the results of one run, in their order. It needs the earlier ones,
// since the record of a row that was returned again has only its id.
type Results struct{ rows map[string]*structpb.Struct }

// Sent returns the result that RecordOutcome sent, on the terms of SentItems.
func (r *Results) Sent(e *pb.Event) *structpb.Value {
	result := e.GetActionResult()
	if result.GetEvidence() == nil || result.ResultLost {
		return cmp.Or(e.GetWithheld().GetResult(), result.GetResult())
	}
	r.remember(e)
	items := SentItems(e)
	// Rows that came again, or among untrusted ones, are in their order only in the list of ids.
	hasOthers := len(result.EvidenceIds) > len(Added(e).GetTrustedTelemetry())
	if hasOthers && e.GetWithheld().GetEvents() == nil && r.hasAll(e) {
		items = append(r.recall(result.EvidenceIds), standIns(e)...)
	}
	list := new(structpb.ListValue)
	for _, item := range items {
		list.Values = append(list.Values, structpb.NewStructValue(item))
	}
	return structpb.NewListValue(list)
}

func (r *Results) remember(e *pb.Event) {
	if r.rows == nil {
		r.rows = map[string]*structpb.Struct{}
	}
	for i, view := range Added(e).GetTrustedTelemetry() {
		unscreened := e.GetWithheld().GetUnscreened()[uint32(i)]
		r.rows[idOf(view)] = cmp.Or(unscreened, view)
	}
	for _, view := range Added(e).GetUntrusted().GetEvents() {
		r.rows[idOf(view)] = view
	}
}

func idOf(view *structpb.Struct) string { return view.GetFields()["id"].GetStringValue() }

// hasAll reports whether each untrusted item that an event adds is found by its id. Those whose
// ids were quarantined are not told apart.
func (r *Results) hasAll(e *pb.Event) bool {
	return !slices.ContainsFunc(Added(e).GetUntrusted().GetEvents(), func(view *structpb.Struct) bool {
		return r.rows[idOf(view)] != view
	})
}

func (r *Results) recall(ids []string) (rows []*structpb.Struct) {
	for _, id := range ids {
		if row := r.rows[id]; row != nil {
			rows = append(rows, row)
		}
	}
	return rows
}

// Request returns a call that asks what the decision answered. A reply that was
// past the limit is not kept, so filler of its size stands in for it. It returns
// nil for an unreadable reply that was not kept because it might hold a secret.
func Request(d *pb.Decision) *pb.AuthorizeRequest {
	if d == nil {
		return nil
	}
	req := &pb.AuthorizeRequest{SameTurn: d.SameTurn, CallId: d.CallId}
	switch {
	case d.ModelReply != nil || d.OversizedReplyBytes > 0:
		filler := strings.Repeat("x", int(min(d.OversizedReplyBytes, pb.MaxRequestBytes)))
		req.Input = &pb.AuthorizeRequest_ModelReply{ModelReply: d.GetModelReply() + filler}
	case d.ToolCall != nil:
		req.Input = &pb.AuthorizeRequest_ToolCall{ToolCall: d.ToolCall}
	case d.Proposal != nil:
		req.Input = &pb.AuthorizeRequest_Proposal{Proposal: d.Proposal}
	default:
		return nil
	}
	if d.Turn == 0 {
		req.ApprovalId = d.ApprovalId
	}
	return req
}
