package policy

import (
	"cmp"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "example.com/interlock/proto/interlock/v1"
)

// Authorize decides a proposal. A call that names an approval tries to spend
// it, and any other costs a turn.
func (r *Run) Authorize(req *pb.AuthorizeRequest, now time.Time) (*pb.AuthorizeResponse, error) {
	d, j, err := r.decide(req, now)
	if err != nil {
		return nil, err
	}
	var follow *pb.Event
	awaited := j.waitsFor
	switch {
	case d.Verdict == pb.Verdict_VERDICT_DENY:
		follow = guardrailBlock(d)
	case d.Verdict == pb.Verdict_VERDICT_NEEDS_APPROVAL && awaited == nil:
		awaited = r.newApproval(d, now)
		follow = &pb.Event{Body: &pb.Event_ApprovalBlock{ApprovalBlock: awaited}}
	}
	resp := &pb.AuthorizeResponse{
		Verdict: d.Verdict, Reasons: d.Reasons, Proposal: j.parsed, RunId: r.id, DecisionId: d.DecisionId, Finding: d.Finding,
	}
	if d.Verdict == pb.Verdict_VERDICT_NEEDS_APPROVAL {
		resp.ApprovalId, resp.ApprovalExpiresAt = awaited.ApprovalId, awaited.ExpiresAt
		d.ApprovalId = cmp.Or(d.ApprovalId, awaited.ApprovalId)
	}
	r.record(&pb.Event{Body: &pb.Event_Decision{Decision: d}, Withheld: j.secrets.keep(nil)}, now)
	if follow != nil {
		r.record(follow, now)
	}
	r.skipAhead(false, now)
	resp.Progress, resp.CitedEvidence = r.progress(), r.views(d.CitedIds)
	return resp, nil
}

// decide returns the decision on a call and the judgement behind it, and changes nothing.
func (r *Run) decide(req *pb.AuthorizeRequest, now time.Time) (*pb.Decision, *judgement, error) {
	if err := cmp.Or(within("approval_id", req.GetApprovalId(), pb.MaxLabelBytes), r.keyed()); err != nil {
		return nil, nil, err
	}
	d := &pb.Decision{DecisionId: r.nextID('d'), ApprovalId: req.GetApprovalId(), AskedBy: r.caller.Name}
	j, err := r.readInput(req, d, now)
	if err != nil {
		return nil, nil, err
	}
	if req.ApprovalId != "" {
		j.spend(req.ApprovalId, now)
	} else {
		d.SameTurn = req.SameTurn && r.inTurn > 0
		d.Turn = j.turn(d.SameTurn)
		j.askedBefore(now)
	}
	d.Verdict, d.Reasons = j.verdict()
	switch d.Verdict {
	case pb.Verdict_VERDICT_ALLOW:
		d.PlanRow, d.Finding, d.CitedIds = j.planRow, j.finding, j.citedIDs
	case pb.Verdict_VERDICT_NEEDS_APPROVAL:
		d.CitedIds = j.citedIDs
		j.trace()
	}
	d.Origins = j.origins
	return d, j, nil
}

// maxClosedInput is the most that a closed run reads and records of a call. It has no
// budget left to stop a caller who would fill the ledger.
const maxClosedInput = pb.MaxNoteBytes

// readInput judges what a call proposes, and puts in d what the record keeps of that.
func (r *Run) readInput(req *pb.AuthorizeRequest, d *pb.Decision, now time.Time) (*judgement, error) {
	call := req.GetToolCall()
	rawSize := len(req.GetModelReply()) + len(call.GetName()) + len(call.GetArguments())
	if ended := r.closed(now); ended != nil {
		if size := rawSize + proto.Size(req.GetProposal()); size > maxClosedInput {
			d.OversizedReplyBytes = uint32(size)
			return &judgement{run: r, denials: []*pb.Reason{runClosed(ended)}}, nil
		}
	}
	j, err := r.judge(req, now)
	if err != nil {
		return nil, err
	}
	d.Proposal = j.proposal
	switch reply, raw := req.Input.(*pb.AuthorizeRequest_ModelReply); {
	case rawSize > pb.MaxReplyBytes:
		d.OversizedReplyBytes = uint32(rawSize)
	case r.pack.secrets.any(): // raw text could hold one anywhere, in any spelling
	case raw:
		d.ModelReply = &reply.ModelReply
	default:
		d.ToolCall = call
	}
	return j, nil
}

func guardrailBlock(d *pb.Decision) *pb.Event {
	block := &pb.GuardrailBlock{DecisionId: d.DecisionId}
	for _, reason := range d.Reasons {
		block.Codes = append(block.Codes, reason.Code)
	}
	return &pb.Event{Body: &pb.Event_GuardrailBlock{GuardrailBlock: block}}
}

// newApproval returns the request that a decision opens.
func (r *Run) newApproval(d *pb.Decision, now time.Time) *pb.Approval {
	a := &pb.Approval{
		ApprovalId: r.nextID('a'), RunId: r.id, Pack: r.pack.info.Name, Revision: r.pack.info.Revision,
		Proposal: d.Proposal, State: pb.ApprovalState_APPROVAL_STATE_PENDING,
		ExpiresAt: r.expiry(now), AskedBy: d.AskedBy, Reasons: d.Reasons, Origins: d.Origins,
	}
	if earlier := r.approvals.latest(d.Proposal); earlier != nil && live(stateOf(earlier, now)) {
		a.Replaces = earlier.ApprovalId
	}
	return a
}

// expiry is when an approval that is opened now expires.
func (r *Run) expiry(now time.Time) *timestamppb.Timestamp {
	if r.oneCall {
		now = r.started // no approval outlives its run
	}
	return timestamppb.New(now.Add(r.pack.lifetime))
}

// applyDecision counts limits at the ALLOW, whatever becomes of the action.
func (r *Run) applyDecision(d *pb.Decision) {
	if d.SameTurn {
		r.inTurn++
	} else if d.Turn > 0 {
		r.turns, r.inTurn = r.turns+1, 1
	}
	if d.Verdict != pb.Verdict_VERDICT_ALLOW {
		return
	}
	r.calls++
	r.uses[d.Proposal.GetAction()]++
	r.permit(d.DecisionId, d.Proposal)
	r.schedule.settle(d.Proposal.GetAction())
	if a := r.pack.actions[d.Proposal.GetAction()]; a != nil {
		r.answered = r.answered || a.Kind == pb.ActionKind_ACTION_KIND_ANSWER
		r.addToSums(a, d.Proposal)
		if a.distinct {
			r.taken[bindingOf(d.Proposal)] = true
		}
	}
	if d.Finding != nil {
		r.findings[d.Finding.Id] = d.Finding
	}
	if spent := r.approvals.byID[d.ApprovalId]; spent != nil {
		spent.State = pb.ApprovalState_APPROVAL_STATE_SPENT
	}
}

// RecordModelError spends a turn in which the model gave no reply.
func (r *Run) RecordModelError(req *pb.RecordModelErrorRequest, now time.Time) (*pb.RecordModelErrorResponse, error) {
	if err := within("message", req.GetMessage(), pb.MaxNoteBytes); err != nil {
		return nil, err
	}
	if err := r.closed(now); err != nil {
		return nil, err
	}
	r.record(&pb.Event{Body: &pb.Event_ModelError{ModelError: &pb.ModelError{Turn: r.turns + 1, Message: r.sealer().note(req.GetMessage())}}}, now)
	return &pb.RecordModelErrorResponse{Progress: r.progress()}, nil
}
