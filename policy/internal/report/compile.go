// Package report checks the built-in kinds of action: an answer against the evidence
// that it cites, and a finding and the raising of its severity against the pack's rules.
package report

import (
	"errors"
	"fmt"
	"regexp"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/condition"
	"example.com/interlock/internal/document"
	"example.com/interlock/internal/packspec"
	"example.com/interlock/policy/internal/arguments"
	"example.com/interlock/policy/internal/compile"
)

// Rules are what a pack asks of an answer, and of findings.
type Rules struct {
	spec     packspec.Report
	headings []*regexp.Regexp  // one for each section
	citation *regexp.Regexp    // nil if nothing is a citation
	sourceOf map[string]string // the results of each action that gathers

	finding  *arguments.Schema
	severity []severityRule
}

type severityRule struct {
	packspec.SeverityRule
	when *condition.Condition // nil for always
}

// Compile compiles a pack's report. The schemas are those of its action of kind answer,
// and of kind finding. Each is nil if it has no such action.
func Compile(c *compile.Context, answer, finding *arguments.Schema) *Rules {
	r := &Rules{spec: c.Policy.Report, finding: finding, sourceOf: map[string]string{}}
	for _, key := range []string{"sections", "citation", "gather", "categories"} {
		if r.spec.Has(key) && answer == nil {
			c.Fault(r.spec.KeyAt(key), key+" is about an answer, and no action takes one",
				"declare an action with kind: answer")
		}
	}
	for _, section := range r.spec.Sections {
		r.headings = append(r.headings, heading(section))
	}
	r.compileCitation(c)
	r.compileGather(c)
	r.compileFindingRules(c)
	return r
}

func (r *Rules) compileCitation(c *compile.Context) {
	if r.spec.Citation != "" {
		r.citation = c.Pattern(r.spec.Citation, r.spec.At("citation"))
	}
	if r.citation != nil {
		r.citation.Longest()
	}
	if r.spec.Categories > 0 && r.spec.Citation == "" {
		c.Fault(r.spec.KeyAt("categories"),
			"categories counts citations, and the report has no citation pattern",
			`add citation, such as '[A-Z]+-\d+'`)
	}
	if r.spec.Categories > len(c.Policy.Sources) {
		c.Fault(r.spec.At("categories"),
			"the pack has fewer sources than that", "each source is one category")
	}
}

func (r *Rules) compileGather(c *compile.Context) {
	for i, name := range r.spec.Gather {
		at := r.spec.At("gather", i)
		action := c.Action(name, at)
		if action == nil {
			continue
		}
		if action.Result == "" {
			c.Fault(at, name+" returns no evidence", "give it a result source")
		}
		r.sourceOf[name] = action.Result
	}
}

func (r *Rules) compileFindingRules(c *compile.Context) {
	if len(r.spec.SeverityRules)+len(r.spec.ProofRules) == 0 {
		return
	}
	if r.finding == nil {
		c.Fault(r.spec.KeyAt(), "the report has rules on findings, and no action records one",
			"declare an action with kind: finding")
		return
	}
	scope, ids := c.RuleScope(r.finding.Types), map[string]bool{}
	for _, spec := range r.spec.SeverityRules {
		c.CheckID("rule", spec.Written, ids)
		when := c.Condition("rule "+spec.ID, spec.Node("when"), scope)
		r.severity = append(r.severity, severityRule{spec, when})
	}
	if len(r.spec.ProofRules) == 0 {
		return
	}
	fixtures := r.readFixtures(c)
	if fixtures == nil {
		return
	}
	for _, spec := range r.spec.ProofRules {
		c.CheckID("rule", spec.Written, ids)
		r.tryOnFixture(c, spec, fixtures.Get(spec.Fixture))
	}
}

// readFixtures returns nil after reporting why they cannot be read.
func (r *Rules) readFixtures(c *compile.Context) *document.Node {
	fixtures, err := c.Folder.Parse(r.spec.Fixtures)
	faults, positioned := errors.AsType[document.Errors](err)
	for _, fault := range faults {
		c.Fault(fault.Position, fault.Message, fault.Hint)
	}
	if err != nil && !positioned {
		c.Fault(r.spec.At("fixtures"), "the proof rules need their fixtures: "+err.Error(),
			"set fixtures to the name of a file in the pack")
	}
	return fixtures
}

func (r *Rules) tryOnFixture(c *compile.Context, rule packspec.ProofRule, fixture *document.Node) {
	fields, found := fixture.Value.(map[string]any)
	if !found {
		c.Fault(rule.At("fixture"),
			fmt.Sprintf("rule %s: %s has no event called %q", rule.ID, r.spec.Fixtures, rule.Fixture),
			"name one of its keys")
		return
	}
	item, _ := structpb.NewStruct(fields) // a document holds only what JSON can
	if lack := lacksProof(rule, item); lack != "" {
		c.Fault(rule.At("marker"),
			fmt.Sprintf("rule %s does not match its own fixture, which %s", rule.ID, lack),
			"a rule that cannot fire proves nothing: correct it, or the fixture at "+fixture.At.String())
	}
}
