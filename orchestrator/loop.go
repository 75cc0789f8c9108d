package orchestrator

import (
	"context"
	"errors"
	"slices"
	"strings"

	interlock "example.com/interlock/clients/go"
	"example.com/interlock/internal/actions"
	"example.com/interlock/internal/safetext"
	"example.com/interlock/modelclient"
	"example.com/interlock/orchestrator/internal/record"
	pb "example.com/interlock/proto/interlock/v1"
)

// defaultTurns bounds the loop for a pack that sets no limit on turns.
const defaultTurns = 25

// loop takes turns until there is no point in another, and says why it stopped
// if the trace would not show that.
func (r *run) loop(ctx context.Context) (note string, err error) {
	for r.turnsLeft() > 0 && r.isOpen() && ctx.Err() == nil {
		if r.progress.Next != nil {
			r.enterStage(record.Execute)
		} else {
			r.enterStage(record.Review)
		}
		stop, err := r.turn(ctx)
		if err != nil && ctx.Err() == nil {
			return "the orchestrator met an error", err
		}
		if stop {
			break
		}
	}
	if ctx.Err() != nil {
		return "interrupted", nil
	}
	return "", nil
}

func (r *run) isOpen() bool { return r.progress.Status == pb.RunStatus_RUN_STATUS_OPEN }

func (r *run) turnsLeft() int {
	if r.progress.TurnsLeft != nil {
		return int(*r.progress.TurnsLeft)
	}
	earlier := r.remote.Started().Progress.GetTurnsUsed() // of a run that was resumed
	return defaultTurns - int(r.progress.TurnsUsed-earlier)
}

// turn asks the model once, and answers its text or each of its tool calls.
func (r *run) turn(ctx context.Context) (stop bool, err error) {
	req, err := r.request()
	if err != nil {
		return true, err
	}
	reply, err := r.Model.Complete(ctx, req)
	if ctx.Err() != nil {
		return true, nil
	}
	if err != nil {
		unavailable := errors.Is(err, modelclient.ErrUnavailable)
		return unavailable, r.recordModelError(err)
	}
	r.history.addReply(reply)
	if len(reply.ToolCalls) == 0 {
		return r.step(ctx, interlock.Reply(reply.Content), nil)
	}
	for i, call := range reply.ToolCalls {
		req := interlock.ToolCall(call.Name, string(call.Arguments))
		req.SameTurn = i > 0
		if stop, err := r.step(ctx, req, &call); stop || err != nil {
			return stop, err
		}
	}
	return false, nil
}

// step has one proposal decided and, if it is allowed, carried out. call is nil if
// the model replied in text.
func (r *run) step(
	ctx context.Context, req *pb.AuthorizeRequest, call *modelclient.ToolCall,
) (stop bool, err error) {
	r.decision = nil // Do sets it, through onDecision
	outcome, err := r.remote.Do(ctx, req, r.execute)
	r.print.Blocked()

	proposal := r.decision.GetProposal()
	fb := &feedback{Action: proposal.GetAction()}
	defer r.auditCall(proposal, call, fb)

	// An answer is the model's last word, once it has passed the pack's checks.
	answered := isAnswer(actions.Named(r.pack, fb.Action))
	refusal, refused := errors.AsType[*interlock.Refusal](err)
	failure, failed := errors.AsType[*interlock.ToolError](err)
	switch {
	case refused:
		fb.setRefusal(refusal.Decision)
		stop = answered && r.unapproved[fb.Action]
	case failed:
		r.onToolError(proposal, failure, fb)
		stop = answered
	case err != nil:
		fb.Error = err.Error()
		return true, err
	default:
		if err := r.onExecuted(proposal, outcome, fb); err != nil {
			return true, err
		}
		stop = answered || r.isDone(proposal.Finished)
	}
	return stop, r.addFeedback(fb, call)
}

// onDecision keeps and prints each decision, before it is acted on.
func (r *run) onDecision(req *pb.AuthorizeRequest, resp *pb.AuthorizeResponse) {
	d := &pb.Decision{
		Verdict:       resp.Verdict,
		Reasons:       resp.Reasons,
		ShadowVerdict: resp.ShadowVerdict,
		ShadowReasons: resp.ShadowReasons,
		Finding:       resp.Finding,
		Proposal:      req.GetProposal(),
	}
	if req.ApprovalId == "" {
		d.Turn = resp.Progress.GetTurnsUsed()
		d.SameTurn = req.SameTurn
		d.Proposal = resp.Proposal
		d.ToolCall = req.GetToolCall()
	}
	d.NewLabels = r.setProgress(resp.Progress)
	if resp.Verdict == pb.Verdict_VERDICT_DENY { // a request for approval lists them itself
		d.Labels = resp.Progress.GetLabels()
	}
	r.decision = &pb.AuthorizeResponse{
		Proposal:      d.Proposal,
		CitedEvidence: resp.CitedEvidence,
		Finding:       resp.Finding,
	}
	if resp.ApprovalId != "" || req.ApprovalId != "" {
		r.unapproved[d.Proposal.GetAction()] = resp.Verdict != pb.Verdict_VERDICT_ALLOW
	}
	r.printEvent(&pb.Event_Decision{Decision: d})
}

// isDone reports whether to stop after an executed action. That the model says
// it has finished counts only when no step is left that it could take.
func (r *run) isDone(modelFinished bool) bool {
	if r.progress.Complete && len(r.progress.Steps) > 0 {
		return true
	}
	canTake := func(s *pb.Step) bool { return !s.Done && !s.Prohibited && !r.unapproved[s.Action] }
	return modelFinished && !slices.ContainsFunc(r.progress.Steps, canTake)
}

// recordModelError tells the server, the user and the model of a turn with no reply.
func (r *run) recordModelError(cause error) error {
	message := safetext.Clip(strings.ToValidUTF8(cause.Error(), "\ufffd"), pb.MaxNoteBytes/8)
	req := &pb.RecordModelErrorRequest{RunId: r.remote.ID(), Message: message}
	resp, err := r.client().RecordModelError(r.rpcCtx, req)
	if err != nil {
		return err
	}
	r.progress = resp.Progress
	r.printEvent(&pb.Event_ModelError{ModelError: &pb.ModelError{
		Turn:    r.progress.TurnsUsed,
		Message: message,
	}})
	// Nothing stands in for the missing reply: a small model would repeat it in every
	// later turn.
	return r.addFeedback(&feedback{Error: message}, nil)
}
