package policy

import (
	"errors"
	"time"

	"example.com/interlock/policy/internal/jsonval"
	"example.com/interlock/policy/internal/reply"
	"example.com/interlock/policy/internal/secret"
	pb "example.com/interlock/proto/interlock/v1"
)

// A judgement collects what stands between a proposal and an ALLOW. It reads its run,
// and does not change it.
type judgement struct {
	run    *Run
	now    time.Time
	sealer *secret.Sealer

	approvalID string // the one that the call names, if any
	sameTurn   bool   // whether it shares the run's latest turn
	turn       uint32 // 0 if it takes none

	parsed   *pb.Proposal // the model's text as it was read, secrets included
	proposal *pb.Proposal // what is judged and recorded; nil if there is none to read
	action   *action      // nil if unknown

	denials      []*pb.Reason
	asks         []*pb.Reason // why an operator must approve
	openApproval *pb.Approval // the request that shows all of those, if there is one

	origins []*pb.Origin // nil until something needs them

	// What follows unless it is denied.
	planRow  string
	finding  *pb.Finding
	citedIDs []string
}

// read takes the proposal out of a call. Text that cannot be read as one is a denial, and
// a call that could not be recorded is an error.
func (j *judgement) read(req *pb.AuthorizeRequest) error {
	modelReply, isReply := req.GetInput().(*pb.AuthorizeRequest_ModelReply)
	switch {
	case isReply:
		j.parsed, j.denials = j.run.pack.parser.Parse(modelReply.ModelReply)
		j.proposal = j.parsed
	case req.GetToolCall() != nil:
		j.parsed, j.denials = reply.ParseCall(req.GetToolCall())
		j.proposal = j.parsed
	case req.GetProposal() != nil:
		j.proposal = req.GetProposal()
	default:
		return invalid("proposal", "send a proposal, a model_reply or a tool_call")
	}
	if err := jsonval.Storable(jsonval.Of(j.proposal.GetArguments())); err != nil {
		fault := invalid("proposal.arguments", "it "+err.Error())
		if errors.Is(err, jsonval.ErrTooDeep) {
			fault.Code = pb.CodeLimitExceeded
			fault.Limit = pb.MaxDepth
		}
		return fault
	}
	return nil
}

// judge makes every check of a call that has been read, in the order in which their reasons
// are given. A denial stops no later check that can still be made, so a model hears all at
// once. Nothing is spent here: fold.go does that, once the decision is recorded.
func (j *judgement) judge() {
	// What the pack asks of any proposal: checks_proposal.go.
	j.checkRunIsOpen()
	if j.proposal != nil {
		j.action = j.run.pack.actions[j.proposal.Action]
		j.sealSecrets()
		j.checkActionIsKnown()
		j.checkTarget()
		j.checkRationale()
		j.checkGrounds()
	}

	if j.action != nil {
		// What its action asks: checks_action.go.
		j.askIfActionNeedsApproval()
		argumentsFit := j.checkArguments()
		if argumentsFit {
			j.checkBuiltInKind()
			j.applyRules()
		}

		// What the run has done so far: checks_history.go.
		j.checkOneCallRunMayAct() // reads the asks: after all are made, before any is waived
		j.checkPrerequisites()
		j.checkRepeats()
		j.checkAvailability()
		j.checkCallLimit()
		j.checkPlanOrder()
	}

	// A call takes either an approval, which can waive the asks, or a turn:
	// checks_approval.go and checks_history.go.
	if j.approvalID != "" {
		j.checkNamedApproval()
	} else {
		j.checkTurn()
		j.checkEarlierApproval()
	}
}

// conclude puts the verdict in a decision. A denial wins over a call for approval, and
// only a known action against which nothing was said is allowed.
func (j *judgement) conclude(d *pb.Decision) {
	switch {
	case len(j.denials) > 0 || j.action == nil:
		d.Verdict = pb.Verdict_VERDICT_DENY
		d.Reasons = j.denials
	case len(j.asks) > 0:
		d.Verdict = pb.Verdict_VERDICT_NEEDS_APPROVAL
		d.Reasons = j.asks
		d.CitedIds = j.citedIDs
		j.traceOrigins() // for the approver
	default:
		d.Verdict = pb.Verdict_VERDICT_ALLOW
		d.PlanRow = j.planRow
		d.Finding = j.finding
		d.CitedIds = j.citedIDs
	}
	d.Proposal = j.proposal
	d.Turn = j.turn
	d.SameTurn = j.sameTurn
	d.Origins = j.origins
}

// deny adds reasons to deny. Like all reasons, they do not quote the proposal: a model
// can repeat text that it should never have had.
func (j *judgement) deny(reasons ...*pb.Reason) { j.denials = append(j.denials, reasons...) }

func (j *judgement) isFallback() bool {
	return j.action != nil && j.action.Name == j.run.pack.info.FallbackAction
}
