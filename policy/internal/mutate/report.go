package mutate

import "example.com/interlock/internal/packspec"

// report weakens what the policy asks of an answer and of findings.
func (m *mutator) report() {
	report := &m.policy.Report
	m.removeEach(&report.Sections, "a report needs no section")
	m.removeEach(&report.Gather, "a report needs no evidence from")
	switch n := report.Categories; {
	case n == 1:
		m.add("a report needs no support", unset(&report.Categories))
	case n > 1:
		m.add(changed("a report", "categories", n-1, n), set(&report.Categories, n-1))
	}
	if report.Citation != "" {
		// Categories counts citations, so it cannot stay.
		m.add("a report's citations and quotations are not checked",
			unset(&report.Citation), unset(&report.Categories))
	}
	for i, rule := range report.SeverityRules {
		m.add("findings have no rule "+rule.ID, remove(&report.SeverityRules, i))
	}
	for i := range report.SeverityRules {
		rule := &report.SeverityRules[i]
		m.raiseSeverity("rule "+rule.ID, "at_most", &rule.AtMost)
		m.thresholds("rule "+rule.ID, &rule.When, directions{tighten: true})
	}
	for i := range report.ProofRules {
		rule := &report.ProofRules[i]
		m.raiseSeverity("rule "+rule.ID, "ceiling", &rule.Ceiling)
	}
}

// raiseSeverity moves a rule's cap on severity up by one.
func (m *mutator) raiseSeverity(owner, key string, limit *packspec.Severity) {
	if rank := limit.Rank() + 1; rank < len(packspec.Severities) {
		higher := packspec.Severities[rank]
		m.add(changed(owner, key, higher, *limit), set(limit, higher))
	}
}
