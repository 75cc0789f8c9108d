package evals

import (
	"fmt"

	"example.com/interlock/internal/packspec"
)

// stated names the rules that a policy states, each of which some case should reach.
type stated []string

func statedRules(policy *packspec.Policy) stated {
	var s stated
	for _, name := range packspec.Names(policy.Sources) {
		s.add(ruleSource, name)
		s.labels(ruleSourceLabel, name, policy.Sources[name].Labels)
	}
	for _, name := range packspec.Names(policy.Actions) {
		s.action(name, policy.Actions[name])
	}
	for _, rule := range policy.Rules {
		s.add(ruleShared, rule.ID)
	}
	for _, rb := range policy.Runbooks {
		s.runbook(rb, policy.Actions)
	}
	s.treatments(policy)
	s.report(policy.Report)
	s.plan(policy.Plan)
	s.addIf(policy.Limits.Turns > 0, ruleLimit, "turns")
	s.addIf(policy.Limits.Calls > 0, ruleLimit, "calls")
	return s
}

func (s *stated) add(format string, args ...any) { *s = append(*s, fmt.Sprintf(format, args...)) }

func (s *stated) addIf(isStated bool, format string, args ...any) {
	if isStated {
		s.add(format, args...)
	}
}

func (s *stated) action(name string, action *packspec.Action) {
	s.add(ruleProposed, name)
	s.addIf(action.NeedsApproval(), ruleApproval, name)
	s.addIf(len(action.After) > 0, rulePrerequisite, name)
	s.addIf(action.MaxPerRun > 0, ruleMaxPerRun, name)
	s.addIf(action.Distinct, ruleDistinct, name)
	for _, rule := range action.Rules {
		s.add(ruleOfAction, rule.ID, name)
	}
	for _, secret := range action.Secrets {
		s.add(ruleSecret, name, secret)
	}
	s.labels(ruleActionLabel, name, action.Labels)
	s.resultRules(name, action.ResultRules)
}

func (s *stated) runbook(rb packspec.Runbook, actions map[string]*packspec.Action) {
	if rb.When == "" {
		return
	}
	s.add(ruleHolds, rb.ID)
	for _, name := range rb.Allowed {
		s.addIf(actions[name] != nil && actions[name].NeedsRunbook(), ruleAllows, rb.ID, name)
	}
	for _, name := range rb.Prohibited {
		s.add(ruleProhibits, rb.ID, name)
	}
}

func (s *stated) report(report packspec.Report) {
	for _, key := range []string{"categories", "citation", "gather", "sections"} {
		s.addIf(report.Has(key), ruleReport, key)
	}
	for _, rule := range report.SeverityRules {
		s.add(ruleFires, rule.ID)
	}
	for _, rule := range report.ProofRules {
		s.add(ruleFires, rule.ID)
	}
	for _, rule := range report.ProofRules {
		s.add(ruleNoProof, rule.ID)
	}
}

func (s *stated) plan(plan *packspec.Plan) {
	if plan == nil {
		return
	}
	s.add(rulePlan)
	s.addIf(len(plan.Precheck.Inputs) > 0, rulePrecheckInput)
	s.addIf(plan.Precheck.StopWhen != "", rulePrecheck, "stop_when")
	s.addIf(plan.Precheck.PassiveOnlyWhen != "", rulePrecheck, "passive_only_when")
}
