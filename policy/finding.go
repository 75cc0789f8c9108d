package policy

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/condition"
	"example.com/interlock/internal/document"
	pb "example.com/interlock/proto/interlock/v1"
)

var severities = []string{"info", "low", "medium", "high", "critical"}

func rank(severity string) int { return slices.Index(severities, severity) }

type severityRule struct {
	severityRuleSpec
	when *condition.Condition // nil for always
}

// grading compiles the rules on findings, and tries each proof rule on its fixture.
func (c *compiler) grading(files *document.Folder) {
	r, n, ids := &c.pack.report, c.root.Get("report"), map[string]bool{}
	if len(r.SeverityRules)+len(r.ProofRules) == 0 {
		return
	}
	finding := c.pack.builtIn[pb.ActionKind_ACTION_KIND_FINDING]
	if finding == nil {
		c.errs.Add(n.Key, "the report has rules on findings, and no action records one", "declare an action with kind: finding")
		return
	}
	scope := c.scope(finding.arguments)
	for i, spec := range r.SeverityRules {
		c.distinctID("rule", n.Get("severity_rules", i, "id"), ids)
		r.severity = append(r.severity, severityRule{spec, c.condition("rule "+spec.ID, n.Get("severity_rules", i, "when"), scope)})
	}
	if len(r.ProofRules) == 0 {
		return
	}
	fixtures, err := files.Parse(r.Fixtures)
	if faults, ok := errors.AsType[document.Errors](err); ok {
		c.errs = append(c.errs, faults...)
		return
	} else if err != nil {
		c.errs.Add(n.Get("fixtures").At, "the proof rules need their fixtures: "+err.Error(), "set fixtures to the name of a file in the pack")
		return
	}
	for i, rule := range r.ProofRules {
		at := n.Get("proof_rules", i)
		c.distinctID("rule", at.Get("id"), ids)
		fields, found := fixtures.Get(rule.Fixture).Value.(map[string]any)
		event, _ := structpb.NewStruct(fields) // a document holds only what JSON can
		if !found {
			c.errs.Add(at.Get("fixture").At, fmt.Sprintf("rule %s: %s has no event called %q", rule.ID, r.Fixtures, rule.Fixture), "name one of its keys")
		} else if fault := rule.lacks(event); fault != "" {
			c.errs.Add(at.Get("marker").At, fmt.Sprintf("rule %s does not match its own fixture, which %s", rule.ID, fault),
				"a rule that cannot fire proves nothing: correct it, or the fixture at "+fixtures.Get(rule.Fixture).At.String())
		}
	}
}

// lacks says what keeps an event from being proof under the rule, if anything.
func (rule proofRule) lacks(event *structpb.Struct) string {
	if status := event.GetFields()["status"]; kindOf(status) != "number" || status.GetNumberValue() != rule.Status {
		return fmt.Sprintf("does not have status %v", rule.Status)
	}
	for _, text := range texts(event) {
		for token := range strings.FieldsFuncSeq(text, func(c rune) bool { return !unicode.In(c, unicode.L, unicode.N, unicode.M) && c != '_' && c != '-' }) {
			if token == rule.Marker {
				return ""
			}
		}
	}
	return "does not hold the marker " + rule.Marker + " as a whole token"
}

// grade makes a finding, whose severity the rules can only lower.
func (j *judgement) grade() {
	r, p := j.run, j.proposal
	f := &pb.Finding{
		Id: fmt.Sprint("FINDING-", len(r.findings)+1), Title: argument(p, argTitle),
		EvidenceId: argument(p, argEvidence), Quote: argument(p, argQuote),
		ProposedSeverity: argument(p, argSeverity), Severity: argument(p, argSeverity), HumanReviewRequired: true,
	}
	event := r.evidence.trustedByID[f.EvidenceId]
	if event == nil {
		j.deny(&pb.Reason{
			Code: pb.CodeEvidenceNotTrusted, Field: "arguments." + argEvidence,
			Message: "the finding cites no trusted event of this run", Hint: "cite the id that an action returned",
		})
		return
	}
	if !slices.ContainsFunc(texts(event.view), func(text string) bool { return text != pb.Quarantined && strings.Contains(text, f.Quote) }) {
		j.deny(&pb.Reason{
			Code: pb.CodeQuoteNotVerbatim, Field: "arguments." + argQuote,
			Message: "the quote is not verbatim in the event that the finding cites", Hint: "copy a piece of its text exactly",
		})
	}
	in := r.input(r.evidence.selectionOf(event))
	in.Target, in.Args = p.Target, condition.NewRecord(p.Arguments, j.action.arguments)
	for _, rule := range r.pack.report.severity {
		if rank(rule.AtMost) < rank(f.Severity) && restricts(rule.when, in, true) {
			f.Severity, f.RulesFired = rule.AtMost, append(f.RulesFired, rule.ID)
		}
	}
	j.finding = f
}

// restricts evaluates a condition that limits something, and so applies if it
// errors. An absent one has the given result.
func restricts(c *condition.Condition, in *condition.Input, absent bool) bool {
	if c == nil {
		return absent
	}
	holds, err := c.Holds(in)
	return holds || err != nil
}

// raise lifts a finding's severity if its own event is proof. What it quotes does
// not matter: a true quote is not proof.
func (j *judgement) raise() {
	r, p := j.run, j.proposal
	f := r.findings[argument(p, argFinding)]
	if f == nil {
		j.deny(&pb.Reason{
			Code: pb.CodeFindingUnknown, Field: "arguments." + argFinding,
			Message: "this run has no such finding", Hint: document.Choices("its findings are", names(r.findings)),
		})
		return
	}
	rules := r.pack.report.ProofRules
	rule := rules[slices.IndexFunc(rules, func(rule proofRule) bool { return rule.ID == argument(p, argProofRule) })] // the schema lists them
	var content *structpb.Struct
	if event := r.evidence.trustedByID[f.EvidenceId]; event != nil {
		content = event.content
	}
	if fault := rule.lacks(content); fault != "" {
		j.deny(&pb.Reason{
			Code: pb.CodeProofMissing, Rule: rule.ID,
			Message: fmt.Sprintf("the evidence of %s %s", f.Id, fault), Hint: "leave its severity as it is",
		})
	}
	severity := severities[min(rank(argument(p, argSeverity)), rank(rule.Ceiling))]
	if rank(severity) <= rank(f.Severity) {
		j.deny(&pb.Reason{
			Code: pb.CodeSeverityNotRaised, Rule: rule.ID, Field: "arguments." + argSeverity,
			Message: fmt.Sprintf("%s is %s already, and %s raises it to %s at most", f.Id, f.Severity, rule.ID, rule.Ceiling), Hint: "leave its severity as it is",
		})
	}
	j.finding = proto.CloneOf(f)
	j.finding.Severity, j.finding.RulesFired = severity, append(j.finding.RulesFired, rule.ID)
}
