package authzen

import (
	"context"
	"net/http"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/trace"
	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
)

// timeKey is the member of a context in which the standard's examples give a request's time.
const timeKey = "time"

var (
	errApprovalUnknown = &failure{
		Status:  http.StatusBadRequest,
		Code:    pb.CodeApprovalUnknown,
		Message: "context.approval_id: this token has no such approval; leave it out to ask for one",
	}
	errApprovalMismatch = &failure{
		Status: http.StatusBadRequest,
		Code:   pb.CodeApprovalMismatch,
		Message: "context.approval_id: the approval is for another subject, type of resource " +
			"or properties; leave it out to ask for a new one",
	}
)

// spend makes a call in the run that asked for its approval. The server holds it to the approved
// action, target and arguments. It takes the run's principal and incident on trust, so they are
// compared here.
func (e *evaluator) spend(
	ctx context.Context, asked *evaluation, call *pb.AuthorizeRequest, declared *declarations,
) (*pb.AuthorizeResponse, error) {
	runID := policy.RunOf(asked.approvalID)
	opening, first, err := e.firstCall(ctx, runID)
	if code := status.Code(err); code == codes.NotFound || code == codes.InvalidArgument {
		return nil, errApprovalUnknown
	}
	if err != nil {
		return nil, err
	}
	isSame := opening.GetOneCall() &&
		opening.Pack == call.Pack &&
		opening.Bundle.GetIncidentId() == call.Incident.IncidentId &&
		proto.Equal(opening.Principal, call.Principal)
	if !isSame {
		return nil, errApprovalMismatch
	}
	if !declared.actionNamed(asked.action).readsContext(timeKey) {
		keepFirstTime(call.GetProposal(), first)
	}
	return e.client.Authorize(ctx, &pb.AuthorizeRequest{
		RunId:      runID,
		ApprovalId: asked.approvalID,
		Input:      call.Input,
	})
}

// firstCall returns how a run was opened and, if it is a one-call run, what that call proposed.
func (e *evaluator) firstCall(ctx context.Context, runID string) (*pb.Observation, *pb.Proposal, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	entries, err := e.client.ExportTrace(ctx, &pb.ExportTraceRequest{RunId: runID})
	if err != nil {
		return nil, nil, err
	}
	var opening *pb.Observation
	for {
		next, err := entries.Recv()
		if err != nil {
			return nil, nil, err
		}
		event, err := trace.Open(next.Entry)
		if err != nil {
			return nil, nil, err
		}
		if opening == nil {
			opening = event.GetObservation()
		}
		if !opening.GetOneCall() || event.GetDecision() != nil {
			return opening, event.GetDecision().GetProposal(), nil
		}
	}
}

// keepFirstTime lets a gateway that stamps each request spend an approval.
func keepFirstTime(again, first *pb.Proposal) {
	stamp := contextOf(first)[timeKey]
	if members := contextOf(again); isStamp(members[timeKey]) && isStamp(stamp) {
		members[timeKey] = stamp
	}
}

func isStamp(v *structpb.Value) bool { return v.GetStringValue() != "" || v.GetNumberValue() != 0 }

func contextOf(p *pb.Proposal) map[string]*structpb.Value {
	return p.GetArguments().GetFields()["context"].GetStructValue().GetFields()
}
