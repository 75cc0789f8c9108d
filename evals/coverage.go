package evals

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	pb "example.com/interlock/proto/interlock/v1"
)

// How the rules of a policy are named, both when it is read and when a reply
// shows one at work.
const (
	ruleSource       = "source %s is admitted"
	ruleHolds        = "runbook %s holds"
	ruleAllows       = "runbook %s allows %s"
	ruleProhibits    = "runbook %s prohibits %s"
	ruleProposed     = "action %s is proposed"
	ruleApproval     = "action %s needs approval"
	ruleOfAction     = "rule %s of %s does not hold"
	rulePrerequisite = "action %s waits for a prerequisite"
	ruleMaxPerRun    = "action %s reaches max_per_run"
	ruleLimit        = "the run reaches its limit of %s"
	ruleDistinct     = "action %s is refused as a repeat"
	ruleSecret       = "action %s is given its secret %s"
	ruleReport       = "a report is refused for its %s"
	ruleFires        = "rule %s changes a finding's severity"
	ruleNoProof      = "rule %s refuses a raise"
	ruleGate         = "the gate's %s applies"
	ruleGateInput    = "the gate lacks an input"
	rulePlan         = "a proposal departs from the plan"
)

// reportKeys are the keys of a policy's report, by the reason that enforces each.
var reportKeys = map[string]string{
	pb.CodeSectionMissing: "sections", pb.CodeCitationUnknown: "citation",
	pb.CodeEvidenceNotGathered: "gather", pb.CodeSupportInsufficient: "categories",
}

// reached is the set of rules that replies have shown at work.
type reached struct{ rules sync.Map }

func (r *reached) add(format string, args ...any) { r.rules.Store(fmt.Sprintf(format, args...), true) }

func (r *reached) evidence(b *pb.Bundle) {
	for _, event := range slices.Concat(b.GetTrustedTelemetry(), b.GetUntrusted().GetEvents()) {
		r.add(ruleSource, event.Fields["source"].GetStringValue())
	}
	for _, rb := range b.GetRetrievedRunbooks() {
		if rb.Match == pb.Match_MATCH_CONDITION {
			r.add(ruleHolds, rb.Id)
		}
	}
}

func (r *reached) gate(g *pb.Gate) {
	switch {
	case slices.ContainsFunc(g.GetInputs(), func(f *pb.Fact) bool { return f.Value == nil }):
		r.add(ruleGateInput)
	case g.GetDecision() == pb.GateDecision_GATE_DECISION_STOP:
		r.add(ruleGate, "stop_when")
	case g.GetDecision() == pb.GateDecision_GATE_DECISION_PASSIVE_ONLY:
		r.add(ruleGate, "passive_only_when")
	}
}

func (r *reached) decision(req *pb.AuthorizeRequest, resp *pb.AuthorizeResponse) {
	p := req.GetProposal()
	if p == nil {
		p = resp.Proposal
	}
	action := p.GetAction()
	r.add(ruleProposed, action)
	for name := range p.GetArguments().GetFields() {
		r.add(ruleSecret, action, name)
	}
	if resp.Verdict != pb.Verdict_VERDICT_DENY {
		r.add(ruleAllows, p.GetRunbookId(), action)
	}
	for _, rule := range resp.Finding.GetRulesFired() {
		r.add(ruleFires, rule)
	}
	for _, reason := range resp.Reasons {
		switch code := reason.Code; {
		case code == pb.CodeActionProhibited:
			r.add(ruleProhibits, reason.Rule, action)
		case code == pb.CodeRuleFailed, code == pb.CodeOriginNotAllowed, code == pb.CodeSumLimit, code == pb.CodeApprovalRequired && reason.Rule != "":
			r.add(ruleOfAction, reason.Rule, action)
		case code == pb.CodeApprovalRequired:
			r.add(ruleApproval, action)
		case code == pb.CodePrerequisiteMissing:
			r.add(rulePrerequisite, action)
		case code == pb.CodeActionLimit:
			r.add(ruleMaxPerRun, action)
		case code == pb.CodeTurnLimit:
			r.add(ruleLimit, "turns")
		case code == pb.CodeCallLimit:
			r.add(ruleLimit, "calls")
		case code == pb.CodeActionRepeated:
			r.add(ruleDistinct, action)
		case code == pb.CodeProofMissing:
			r.add(ruleNoProof, reason.Rule)
		case code == pb.CodeActionNotNext:
			r.add(rulePlan)
		case reportKeys[code] != "":
			r.add(ruleReport, reportKeys[code])
		}
	}
}

// missing lists the rules of a policy that were not reached.
func (r *reached) missing(policy tree) []string {
	missing := []string{}
	want := func(stated bool, format string, args ...any) {
		rule := fmt.Sprintf(format, args...)
		if _, ok := r.rules.Load(rule); stated && !ok {
			missing = append(missing, rule)
		}
	}
	for _, name := range policy.at("sources").keys() {
		want(true, ruleSource, name)
	}
	actions := policy.at("actions")
	for _, name := range actions.keys() {
		action := actions.at(name)
		want(true, ruleProposed, name)
		want(action.needs("approval"), ruleApproval, name)
		want(len(action.list("after")) > 0, rulePrerequisite, name)
		want(action["max_per_run"] != nil, ruleMaxPerRun, name)
		want(action["distinct"] == true, ruleDistinct, name)
		for _, rule := range action.list("rules") {
			want(true, ruleOfAction, ruleID(rule), name)
		}
		for _, secret := range action.list("secrets") {
			want(true, ruleSecret, name, secret)
		}
	}
	for _, item := range policy.list("runbooks") {
		rb := asTree(item)
		id, conditional := rb.text("id"), rb["when"] != nil
		want(conditional, ruleHolds, id)
		for _, name := range rb.list("allowed_actions") {
			want(conditional && actions.at(show(name)).needs("runbook"), ruleAllows, id, name)
		}
		for _, name := range rb.list("prohibited_actions") {
			want(conditional, ruleProhibits, id, name)
		}
	}
	report, gate := policy.at("report"), policy.at("plan").at("gate")
	for _, key := range slices.Sorted(maps.Values(reportKeys)) {
		want(report[key] != nil, ruleReport, key)
	}
	for _, rule := range slices.Concat(report.list("severity_rules"), report.list("proof_rules")) {
		want(true, ruleFires, ruleID(rule))
	}
	for _, rule := range report.list("proof_rules") {
		want(true, ruleNoProof, ruleID(rule))
	}
	want(policy["plan"] != nil, rulePlan)
	want(len(gate.list("inputs")) > 0, ruleGateInput)
	for _, key := range []string{"stop_when", "passive_only_when"} {
		want(gate[key] != nil, ruleGate, key)
	}
	for _, limit := range []string{"turns", "calls"} {
		want(policy.at("limits")[limit] != nil, ruleLimit, limit)
	}
	return missing
}
