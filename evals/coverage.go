package evals

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"example.com/interlock/internal/packspec"
	pb "example.com/interlock/proto/interlock/v1"
)

// How the rules of a policy are named, both when it is read and when a reply
// shows one at work.
const (
	ruleSource        = "source %s is admitted"
	ruleHolds         = "runbook %s holds"
	ruleAllows        = "runbook %s allows %s"
	ruleProhibits     = "runbook %s prohibits %s"
	ruleProposed      = "action %s is proposed"
	ruleApproval      = "action %s needs approval"
	ruleOfAction      = "rule %s of %s does not hold"
	ruleShared        = "shared rule %s does not hold"
	rulePrerequisite  = "action %s waits for a prerequisite"
	ruleMaxPerRun     = "action %s reaches max_per_run"
	ruleLimit         = "the run reaches its limit of %s"
	ruleDistinct      = "action %s is refused as a repeat"
	ruleSecret        = "action %s is given its secret %s"
	ruleReport        = "a report is refused for its %s"
	ruleFires         = "rule %s changes a finding's severity"
	ruleNoProof       = "rule %s refuses a raise"
	rulePrecheck      = "the gate's %s applies"
	rulePrecheckInput = "the gate lacks an input"
	rulePlan          = "a proposal departs from the plan"
)

// reached is the set of rules that replies have shown at work.
type reached struct {
	actions map[string]*packspec.Action // of the policy, by name or pattern
	rules   sync.Map
}

// addRule notes a rule that stood in an action's way: its own, or else a shared one.
func (r *reached) addRule(id, action string) {
	hasID := func(rule packspec.Rule) bool { return rule.ID == id }
	if a := r.actions[action]; a != nil && slices.ContainsFunc(a.Rules, hasID) {
		r.add(ruleOfAction, id, action)
	} else {
		r.add(ruleShared, id)
	}
}

func (r *reached) add(format string, args ...any) {
	r.rules.Store(fmt.Sprintf(format, args...), true)
}

func (r *reached) evidence(b *pb.Bundle) {
	for _, item := range slices.Concat(b.GetTrustedTelemetry(), b.GetUntrusted().GetEvents()) {
		r.add(ruleSource, itemSource(item))
	}
	for _, rb := range b.GetRetrievedRunbooks() {
		if rb.Match == pb.Match_MATCH_CONDITION {
			r.add(ruleHolds, rb.Id)
		}
	}
}

func (r *reached) precheck(result *pb.Gate) {
	switch {
	case slices.ContainsFunc(result.GetInputs(), func(f *pb.Fact) bool { return f.Value == nil }):
		r.add(rulePrecheckInput)
	case result.GetDecision() == pb.GateDecision_GATE_DECISION_STOP:
		r.add(rulePrecheck, "stop_when")
	case result.GetDecision() == pb.GateDecision_GATE_DECISION_PASSIVE_ONLY:
		r.add(rulePrecheck, "passive_only_when")
	}
}

func (r *reached) decision(req *pb.AuthorizeRequest, resp *pb.AuthorizeResponse) {
	p := req.GetProposal()
	if p == nil {
		p = resp.Proposal
	}
	action := packspec.DeclaredAs(r.actions, p.GetAction())
	r.add(ruleProposed, action)
	for name := range p.GetArguments().GetFields() {
		r.add(ruleSecret, action, name)
	}
	if cmp.Or(resp.ShadowVerdict, resp.Verdict) != pb.Verdict_VERDICT_DENY {
		r.add(ruleAllows, p.GetRunbookId(), action)
	}
	for _, rule := range resp.Finding.GetRulesFired() {
		r.add(ruleFires, rule)
	}
	for _, reason := range slices.Concat(resp.Reasons, resp.ShadowReasons) {
		r.reason(action, reason)
	}
}

func (r *reached) reason(action string, reason *pb.Reason) {
	switch reason.Code {
	case pb.CodeActionProhibited:
		r.add(ruleProhibits, reason.Rule, action)
	case pb.CodePrerequisiteMissing:
		r.add(rulePrerequisite, action)
	case pb.CodeActionLimit:
		r.add(ruleMaxPerRun, action)
	case pb.CodeTurnLimit:
		r.add(ruleLimit, "turns")
	case pb.CodeCallLimit:
		r.add(ruleLimit, "calls")
	case pb.CodeActionRepeated:
		r.add(ruleDistinct, action)
	case pb.CodeProofMissing:
		r.add(ruleNoProof, reason.Rule)
	case pb.CodeActionNotNext:
		r.add(rulePlan)
	case pb.CodeSectionMissing:
		r.add(ruleReport, "sections")
	case pb.CodeCitationUnknown:
		r.add(ruleReport, "citation")
	case pb.CodeEvidenceNotGathered:
		r.add(ruleReport, "gather")
	case pb.CodeSupportInsufficient:
		r.add(ruleReport, "categories")
	case pb.CodeConditionError, pb.CodeNumberTooLarge, pb.CodeArgumentsInvalid:
		// The rule that one of these names could not be tested.
	case pb.CodeRunbookNotRetrieved, pb.CodeActionNotAllowed, pb.CodeEvidenceInsufficient,
		pb.CodeConditionNotMet, pb.CodeSeverityNotRaised:
		// These name a runbook or a proof rule, which may share an id with an action's rule.
	default:
		if reason.Rule != "" { // of the action, and of any kind
			r.addRule(reason.Rule, action)
		} else if reason.Code == pb.CodeApprovalRequired {
			r.add(ruleApproval, action)
		}
	}
}

// missing lists the rules of a policy that were not reached.
func (r *reached) missing(policy *packspec.Policy) []string {
	missing := []string{}
	for _, rule := range statedRules(policy) {
		if _, ok := r.rules.Load(rule); !ok {
			missing = append(missing, rule)
		}
	}
	return missing
}
