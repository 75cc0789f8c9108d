package evals

import (
	"slices"
	"time"
)

// runbook weakens a runbook both ways: one that grants is weaker when it holds
// more often, and one that prohibits or requires when it holds less often.
func (m *mutator) runbook(rb tree) {
	id := rb.text("id")
	if rb["when"] == nil {
		return
	}
	grants := slices.ContainsFunc(rb.list("allowed_actions"), func(name any) bool {
		return m.policy.at("actions").at(show(name)).needs("runbook")
	})
	binds := len(rb.list("prohibited_actions"))+len(rb.list("required_actions")) > 0
	m.dropEach(rb, "prohibited_actions", id+" does not prohibit", show)
	m.dropEach(rb, "required_actions", id+" does not require", show)
	if rb.text("when") != "true" {
		m.set(rb, "when", "true", "%s always holds", id)
	}
	if binds {
		m.set(rb, "when", "false", "%s never holds", id)
	}
	m.thresholds(rb, "when", id, grants, binds)
}

func (m *mutator) action(name string, action tree) {
	m.dropEach(action, "needs", name+" needs no", show)
	m.steps(action, "after", name+" does not wait for", name+" may follow")
	if action["distinct"] == true {
		m.drop(action, "distinct", "%s may be repeated", name)
	}
	m.nudge(action, "max_per_run", 1, name)
	m.dropEach(action, "rules", name+" has no rule", ruleID)
	for _, rule := range action.list("rules") {
		m.rule(name, asTree(rule))
	}
	m.schema(name, action.at("parameters"))
}

// schema loosens what a JSON Schema asks of a value, and of its parts.
func (m *mutator) schema(owner string, schema tree) {
	if schema == nil {
		return
	}
	for _, key := range []string{"enum", "const", "pattern", "format"} {
		m.drop(schema, key, "%s has no %s", owner, key)
	}
	for _, key := range []string{"maximum", "exclusiveMaximum", "maxLength", "maxItems"} {
		m.nudge(schema, key, 1, owner)
	}
	for _, key := range []string{"minimum", "exclusiveMinimum", "minLength", "minItems"} {
		m.nudge(schema, key, -1, owner)
	}
	for _, name := range schema.at("properties").keys() {
		m.schema(owner+"."+name, schema.at("properties").at(name))
	}
	m.schema(owner+"[]", schema.at("items"))
}

// run weakens what the policy says of every run.
func (m *mutator) run() {
	m.steps(m.policy, "required_steps", "a run does not require", "a run is content with")
	m.drop(m.policy, "fallback", "there is no fallback action")

	proposals := m.policy.at("proposals")
	if proposals.text("target") == "module" {
		m.drop(proposals, "target", "any target is accepted")
	}
	if proposals.text("rationale") == "required" {
		m.drop(proposals, "rationale", "a blank rationale is accepted")
	}
	m.drop(proposals, "reply_keys", "a reply may leave out keys")

	limits := m.policy.at("limits")
	for _, key := range []string{"turns", "calls", "untrusted_events"} {
		m.nudge(limits, key, 1, "a run")
	}
	for _, name := range limits.at("sums").keys() {
		m.nudge(limits.at("sums"), name, 1, "limits.sums")
	}
	if limits.text("one_call_runs") == "deny" {
		m.drop(limits, "one_call_runs", "a one-call run may act")
	}
	m.drop(limits, "bytes", "a run has the default limit of bytes")
	if lifetime, err := time.ParseDuration(limits.text("approval_lifetime")); err == nil {
		m.set(limits, "approval_lifetime", (2 * lifetime).String(), "an approval lasts twice as long")
	}

	if screen := m.policy.at("screen"); screen["enabled"] != false {
		m.dropEach(screen, "patterns", "the screen lacks the pattern", show)
		m.set(screen, "enabled", false, "the screen is off")
	}
}
