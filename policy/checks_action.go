package policy

import (
	"example.com/interlock/internal/condition"
	"example.com/interlock/policy/internal/reason"
	"example.com/interlock/policy/internal/report"
	"example.com/interlock/policy/internal/rule"
	pb "example.com/interlock/proto/interlock/v1"
)

func (j *judgement) askIfActionNeedsApproval() {
	if j.action.NeedsApproval {
		j.asks = append(j.asks, approvalRequired(j.action.Name))
	}
}

func approvalRequired(action string) *pb.Reason {
	return &pb.Reason{
		Code:    pb.CodeApprovalRequired,
		Message: "human approval required for " + action,
		Hint:    reason.AwaitApproval,
	}
}

// checkArguments checks them against the action's schema, on which its rules rely.
func (j *judgement) checkArguments() (fit bool) {
	faults := j.action.arguments.Check(j.proposal.Arguments)
	j.deny(faults...)
	return faults == nil
}

// checkBuiltInKind checks an answer, a finding, or the raising of a finding's severity.
func (j *judgement) checkBuiltInKind() {
	r := j.run
	work := report.Work{
		Evidence:    r.evidence,
		Gathered:    r.gathered,
		Unavailable: r.unavailable,
		Findings:    r.findings,
	}
	var denials []*pb.Reason
	switch j.action.Kind {
	case pb.ActionKind_ACTION_KIND_ANSWER:
		j.citedIDs, denials = r.pack.report.CheckAnswer(j.proposal, work)
	case pb.ActionKind_ACTION_KIND_FINDING:
		j.finding, denials = r.pack.report.Grade(j.proposal, work)
	case pb.ActionKind_ACTION_KIND_RAISE:
		j.finding, denials = r.pack.report.Raise(j.proposal, work)
	}
	j.deny(denials...)
}

func (j *judgement) applyRules() {
	rules := &j.action.rules
	if rules.IsEmpty() {
		return
	}
	denials, asks := rules.Judge(j.ruleCall())
	j.deny(denials...)
	j.asks = append(j.asks, asks...)
	if rules.Reads().Origins != nil {
		j.traceOrigins() // since whatever a decision read is in its record
	}
}

// ruleCall is the proposal and the run, as rules read them.
func (j *judgement) ruleCall() *rule.Call {
	r := j.run
	in := r.evidence.Input()
	in.Target = j.proposal.Target
	in.Args = condition.NewRecord(j.proposal.Arguments, j.action.arguments.Types)
	return &rule.Call{
		Proposal: j.proposal,
		Input:    in,
		Origins:  &r.origins,
		Totals:   r.totals,
		Tainted:  r.evidence.IsTainted(),
	}
}

// traceOrigins works out, once, where each declared argument came from.
func (j *judgement) traceOrigins() {
	if j.origins != nil {
		return
	}
	schema, wanted := j.action.arguments, j.action.rules.Reads().Origins
	for _, name := range schema.Types.Names() {
		value := j.proposal.Arguments.GetFields()[name]
		for _, origin := range j.run.origins.Trace(name, value, wanted[name]) {
			origin.Secret = schema.IsSecret(name)
			j.origins = append(j.origins, origin)
		}
	}
}
