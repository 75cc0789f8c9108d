// Package recorded recovers from an event what its call had sent, for replay and for
// the gate. It is pure.
package recorded

import (
	"slices"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"

	pb "example.com/interlock/proto/interlock/v1"
)

// SentEvents returns the events that a call sent, as far as its record keeps
// them. If the withheld part was left out, that is what the model saw.
func SentEvents(e *pb.Event) []*structpb.Struct {
	if sent := e.GetWithheld().GetEvents(); sent != nil {
		return sent
	}
	added := Added(e)
	return slices.Concat(added.GetTrustedTelemetry(), added.GetUntrusted().GetEvents())
}

// Added returns what the event added to its run's evidence, or nil.
func Added(e *pb.Event) *pb.Bundle {
	switch body := e.GetBody().(type) {
	case *pb.Event_Observation:
		return body.Observation.GetBundle()
	case *pb.Event_Evidence:
		return body.Evidence.GetAdded()
	}
	return e.GetActionResult().GetEvidence().GetAdded()
}

// SentResult returns the result that RecordOutcome sent, in the same way.
func SentResult(e *pb.Event) *structpb.Value {
	switch {
	case e.GetActionResult().GetEvidence() != nil:
		list := new(structpb.ListValue)
		for _, event := range SentEvents(e) {
			list.Values = append(list.Values, structpb.NewStructValue(event))
		}
		return structpb.NewListValue(list)
	case e.GetWithheld().GetResult() != nil:
		return e.Withheld.Result
	}
	return e.GetActionResult().GetResult()
}

// Request returns a call that asks what the decision answered. A reply that was
// past the limit is not kept, so filler of its size stands in for it. It returns
// nil for an unreadable reply that was not kept because it might hold a secret.
func Request(d *pb.Decision) *pb.AuthorizeRequest {
	if d == nil || d.Proposal == nil && d.ModelReply == nil && d.ToolCall == nil && d.OversizedReplyBytes == 0 {
		return nil
	}
	req := &pb.AuthorizeRequest{Input: &pb.AuthorizeRequest_Proposal{Proposal: d.Proposal}}
	if req.SameTurn = d.SameTurn; d.ToolCall != nil {
		req.Input = &pb.AuthorizeRequest_ToolCall{ToolCall: d.ToolCall}
	}
	if d.Turn == 0 {
		req.ApprovalId = d.ApprovalId
	}
	if d.ModelReply != nil || d.OversizedReplyBytes > 0 {
		filler := strings.Repeat("x", int(min(d.OversizedReplyBytes, pb.MaxRequestBytes)))
		req.Input = &pb.AuthorizeRequest_ModelReply{ModelReply: d.GetModelReply() + filler}
	}
	return req
}
