package policy

import (
	"fmt"

	"example.com/interlock/internal/document"
	"example.com/interlock/internal/packspec"
	"example.com/interlock/policy/internal/jsonval"
	"example.com/interlock/policy/internal/secret"
	pb "example.com/interlock/proto/interlock/v1"
)

func (j *judgement) checkRunIsOpen() {
	if err := j.run.checkOpen(j.now); err != nil {
		j.deny(&pb.Reason{
			Code:    pb.CodeRunClosed,
			Message: err.Error(),
			Hint:    "stop; nothing more is allowed in this run",
		})
	}
}

// checkSecretsStayPut denies a proposal that repeats a secret where an operator or a rule
// would have to read it, unless it calls a human.
func (j *judgement) checkSecretsStayPut() {
	if j.run.pack.catalog.HasSecrets && secret.WasRepeated(j.proposal) && !j.isFallback() {
		j.deny(&pb.Reason{
			Code:    pb.CodeArgumentsInvalid,
			Field:   "arguments",
			Message: "the target or another argument repeats a secret",
			Hint:    "give a secret only in its own argument",
		})
	}
}

func (j *judgement) checkActionIsKnown() {
	if j.action == nil {
		j.deny(&pb.Reason{
			Code:    pb.CodeActionUnknown,
			Field:   "action",
			Message: "the pack has no such action",
			Hint:    document.Choices("the actions are", packspec.Names(j.run.pack.actions)),
		})
	}
}

func (j *judgement) checkTarget() {
	module := j.run.evidence.Module
	switch {
	case !j.run.pack.proposals.TargetIsModule():
	case j.isFallback() && module == "": // a human must be within reach all the same
	case j.proposal.Target != module:
		j.deny(&pb.Reason{
			Code:    pb.CodeTargetMismatch,
			Field:   "target",
			Message: "the target is not the incident's module",
			Hint:    fmt.Sprintf("the incident's module is %q", module),
		})
	case jsonval.IsBlank(module) && !j.isFallback():
		j.deny(&pb.Reason{
			Code:    pb.CodeTargetMismatch,
			Field:   "target",
			Message: "the incident names no module to act on",
			Hint:    "start a run whose incident has a module",
		})
	}
}

func (j *judgement) checkRationale() {
	if j.run.pack.proposals.NeedRationale() && jsonval.IsBlank(j.proposal.Rationale) {
		j.deny(&pb.Reason{
			Code:    pb.CodeRationaleMissing,
			Field:   "rationale",
			Message: "the rationale is blank",
			Hint:    "say why this action is needed",
		})
	}
}

// checkGrounds checks the evidence and the runbook that are cited, and what the runbooks
// say of the action.
func (j *judgement) checkGrounds() {
	needsRunbook := j.action != nil && j.action.NeedsRunbook
	j.deny(j.run.runbooks.CheckGrounds(j.proposal, needsRunbook)...)
}
