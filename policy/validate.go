package policy

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"

	"example.com/interlock/internal/document"
	pb "example.com/interlock/proto/interlock/v1"
)

// maxListed bounds the reasons of one kind, where a proposal sets their number.
const maxListed = 10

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

// A judgement collects what stands between a proposal and an ALLOW.
type judgement struct {
	run      *Run
	parsed   *pb.Proposal // the model's text as it was read, secrets included
	proposal *pb.Proposal // with its secrets sealed; nil if the reply could not be parsed
	action   *action      // nil if unknown
	secrets  *sealer

	denials  []*pb.Reason
	asks     []*pb.Reason // why an operator must approve
	waitsFor *pb.Approval // the open request that shows all of those, if there is one

	origins []*pb.Origin // nil until something needs them

	// What follows unless it is denied.
	planRow  string
	finding  *pb.Finding
	citedIDs []string
}

func (j *judgement) deny(reasons ...*pb.Reason) { j.denials = append(j.denials, reasons...) }

func (j *judgement) verdict() (pb.Verdict, []*pb.Reason) {
	switch {
	case len(j.denials) > 0 || j.action == nil:
		return pb.Verdict_VERDICT_DENY, j.denials
	case len(j.asks) > 0:
		return pb.Verdict_VERDICT_NEEDS_APPROVAL, j.asks
	}
	return pb.Verdict_VERDICT_ALLOW, nil
}

// judge runs every check that does not depend on how the call is paid for.
func (r *Run) judge(req *pb.AuthorizeRequest, now time.Time) (*judgement, error) {
	j := &judgement{run: r, proposal: req.GetProposal(), secrets: r.sealer()}
	switch reply, raw := req.GetInput().(*pb.AuthorizeRequest_ModelReply); {
	case raw:
		j.parsed, j.denials = r.pack.parse(reply.ModelReply)
	case req.GetToolCall() != nil:
		j.parsed, j.denials = parseCall(req.GetToolCall())
	case j.proposal == nil:
		return nil, invalid("proposal", "send a proposal, a model_reply or a tool_call")
	}
	j.proposal = cmp.Or(j.proposal, j.parsed)
	if err := storable(object(j.proposal.GetArguments())); errors.Is(err, errTooDeep) {
		return nil, &Error{Code: pb.CodeLimitExceeded, Field: "proposal.arguments", Message: "it " + err.Error(), Limit: pb.MaxDepth}
	} else if err != nil {
		return nil, invalid("proposal.arguments", "it "+err.Error())
	}
	if err := r.closed(now); err != nil {
		j.deny(runClosed(err))
	}
	if j.proposal == nil {
		return j, nil
	}
	j.action = r.pack.actions[j.proposal.Action]
	j.seal()
	j.form()
	j.grounds()
	if j.action != nil {
		j.arguments()
		j.history()
		j.order()
	}
	return j, nil
}

func runClosed(err error) *pb.Reason {
	return &pb.Reason{Code: pb.CodeRunClosed, Message: err.Error(), Hint: "stop; nothing more is allowed in this run"}
}

// form checks what the pack asks of every proposal. Like all reasons, these do
// not quote the proposal: a model can repeat text that it should never have had.
func (j *judgement) form() {
	pack, module := j.run.pack, j.run.module
	if j.action == nil {
		j.deny(&pb.Reason{
			Code: pb.CodeActionUnknown, Field: "action",
			Message: "the pack has no such action", Hint: document.Choices("the actions are", names(pack.actions)),
		})
	}
	if pack.proposals.Target == "module" {
		if j.proposal.Target != module && (module != "" || !j.isFallback()) {
			j.deny(&pb.Reason{
				Code: pb.CodeTargetMismatch, Field: "target",
				Message: "the target is not the incident's module", Hint: fmt.Sprintf("the incident's module is %q", module),
			})
		} else if blank(module) && !j.isFallback() {
			j.deny(&pb.Reason{
				Code: pb.CodeTargetMismatch, Field: "target",
				Message: "the incident names no module to act on", Hint: "start a run whose incident has a module",
			})
		}
	}
	if pack.proposals.Rationale == "required" && blank(j.proposal.Rationale) {
		j.deny(&pb.Reason{Code: pb.CodeRationaleMissing, Field: "rationale", Message: "the rationale is blank", Hint: "say why this action is needed"})
	}
}

// blank reports whether text has no letter or digit for a person to read.
func blank(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool {
		return (unicode.IsLetter(r) || unicode.IsDigit(r)) && !unicode.Is(unicode.Other_Default_Ignorable_Code_Point, r)
	})
}

func (j *judgement) isFallback() bool {
	return j.action != nil && j.action.Name == j.run.pack.info.FallbackAction
}

// arguments checks the schema, then the rules that rely on it.
func (j *judgement) arguments() {
	a := j.action
	if a.NeedsApproval {
		j.asks = append(j.asks, needsApproval(a.Name))
	}
	faults := a.checkArguments(j.proposal.Arguments)
	if j.deny(faults...); faults != nil {
		return
	}
	j.builtIn()
	j.rules()
}
