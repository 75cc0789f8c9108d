package packspec

import "slices"

// Report is what a pack asks of an answer, and of findings.
type Report struct {
	Written
	Sections      []string       `json:"sections,omitzero"`
	Citation      string         `json:"citation,omitzero"`
	Gather        []string       `json:"gather,omitzero"`
	Categories    int            `json:"categories,omitzero"`
	SeverityRules []SeverityRule `json:"severity_rules,omitzero"`
	ProofRules    []ProofRule    `json:"proof_rules,omitzero"`
	Fixtures      string         `json:"fixtures,omitzero"`
}

// A SeverityRule caps the severity of a finding.
type SeverityRule struct {
	Written
	ID     string   `json:"id"`
	When   string   `json:"when,omitzero"`
	AtMost Severity `json:"at_most"`
}

// A ProofRule says what evidence lets a finding's severity be raised, and how far.
type ProofRule struct {
	Written
	ID      string   `json:"id"`
	Status  float64  `json:"status"`
	Marker  string   `json:"marker"`
	Ceiling Severity `json:"ceiling"`
	Fixture string   `json:"fixture"`
}

// A Severity is how grave a finding is.
type Severity string

// Severities lists them all, from the least.
var Severities = []Severity{"info", "low", "medium", "high", "critical"}

// Rank is the place of s in [Severities].
func (s Severity) Rank() int { return slices.Index(Severities, s) }
