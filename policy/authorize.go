package policy

import (
	"cmp"
	"time"

	"google.golang.org/protobuf/proto"

	pb "example.com/interlock/proto/interlock/v1"
)

// Authorize decides a proposal. A call that names an approval tries to spend
// it, and any other costs a turn, or with same_turn shares the latest.
func (r *Run) Authorize(req *pb.AuthorizeRequest, now time.Time) (*pb.AuthorizeResponse, error) {
	d, j, err := r.decide(req, now)
	if err != nil {
		return nil, err
	}
	resp := &pb.AuthorizeResponse{
		Verdict:    d.Verdict,
		Reasons:    d.Reasons,
		Proposal:   j.parsed,
		RunId:      r.id,
		DecisionId: d.DecisionId,
		Finding:    d.Finding,
	}

	var followUp *pb.Event // the event after the decision's own, if there is one
	switch d.Verdict {
	case pb.Verdict_VERDICT_DENY:
		followUp = guardrailBlock(d)
	case pb.Verdict_VERDICT_NEEDS_APPROVAL:
		approval := j.openApproval
		if approval == nil {
			approval = r.newApproval(d, now)
			followUp = &pb.Event{Body: &pb.Event_ApprovalBlock{ApprovalBlock: approval}}
		}
		resp.ApprovalId = approval.ApprovalId
		resp.ApprovalExpiresAt = approval.ExpiresAt
		// The record keeps an approval that the call named, even if a new one replaces it.
		d.ApprovalId = cmp.Or(d.ApprovalId, approval.ApprovalId)
	}

	r.record(&pb.Event{Body: &pb.Event_Decision{Decision: d}, Withheld: j.sealer.WithPrints(nil)}, now)
	if followUp != nil {
		r.record(followUp, now)
	}
	r.skipToNextRow(now)

	resp.Progress = r.progress()
	resp.CitedEvidence = r.evidence.Views(d.CitedIds)
	return resp, nil
}

// Validate returns what Authorize would answer now, and changes nothing.
func (r *Run) Validate(req *pb.ValidateRequest, now time.Time) (*pb.ValidateResponse, error) {
	call := new(pb.AuthorizeRequest)
	switch input := req.GetInput().(type) {
	case *pb.ValidateRequest_Proposal:
		call.Input = &pb.AuthorizeRequest_Proposal{Proposal: input.Proposal}
	case *pb.ValidateRequest_ModelReply:
		call.Input = &pb.AuthorizeRequest_ModelReply{ModelReply: input.ModelReply}
	case *pb.ValidateRequest_ToolCall:
		call.Input = &pb.AuthorizeRequest_ToolCall{ToolCall: input.ToolCall}
	}
	d, j, err := r.decide(call, now)
	if err != nil {
		return nil, err
	}
	return &pb.ValidateResponse{Verdict: d.Verdict, Reasons: d.Reasons, Proposal: j.parsed}, nil
}

// decide returns the decision on a call and the judgement behind it, and changes nothing.
func (r *Run) decide(req *pb.AuthorizeRequest, now time.Time) (*pb.Decision, *judgement, error) {
	if err := checkLength("approval_id", req.GetApprovalId(), pb.MaxLabelBytes); err != nil {
		return nil, nil, err
	}
	if err := r.checkHasKey(); err != nil {
		return nil, nil, err
	}
	d := &pb.Decision{DecisionId: r.nextID('d'), ApprovalId: req.GetApprovalId(), AskedBy: r.caller.Name}
	j := &judgement{run: r, now: now, approvalID: req.GetApprovalId()}
	j.sameTurn = req.GetSameTurn() && r.inTurn > 0 && j.approvalID == ""
	if size, tooLarge := r.isTooLargeToRead(req, now); tooLarge {
		d.OversizedReplyBytes = uint32(size)
	} else {
		if err := j.read(req); err != nil {
			return nil, nil, err
		}
		r.keepRawInput(req, d)
	}
	j.judge()
	j.conclude(d)
	return d, j, nil
}

// maxClosedInput is the most that a closed run reads and records of a call. It has no
// budget left to stop a caller who would fill the ledger.
const maxClosedInput = pb.MaxNoteBytes

func (r *Run) isTooLargeToRead(req *pb.AuthorizeRequest, now time.Time) (size int, tooLarge bool) {
	if r.status(now) == pb.RunStatus_RUN_STATUS_OPEN {
		return 0, false
	}
	size = rawSize(req) + proto.Size(req.GetProposal())
	return size, size > maxClosedInput
}

// rawSize is the size of the model's own text in a call.
func rawSize(req *pb.AuthorizeRequest) int {
	call := req.GetToolCall()
	return len(req.GetModelReply()) + len(call.GetName()) + len(call.GetArguments())
}

// keepRawInput puts the model's own text in the decision, where the record may have it.
func (r *Run) keepRawInput(req *pb.AuthorizeRequest, d *pb.Decision) {
	reply, isReply := req.Input.(*pb.AuthorizeRequest_ModelReply)
	switch size := rawSize(req); {
	case size > pb.MaxReplyBytes:
		d.OversizedReplyBytes = uint32(size)
	case r.pack.catalog.HasSecrets: // raw text could hold one anywhere, in any spelling
	case isReply:
		d.ModelReply = &reply.ModelReply
	default:
		d.ToolCall = req.GetToolCall()
	}
}

func guardrailBlock(d *pb.Decision) *pb.Event {
	block := &pb.GuardrailBlock{DecisionId: d.DecisionId}
	for _, reason := range d.Reasons {
		block.Codes = append(block.Codes, reason.Code)
	}
	return &pb.Event{Body: &pb.Event_GuardrailBlock{GuardrailBlock: block}}
}
