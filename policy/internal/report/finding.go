package report

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/condition"
	"example.com/interlock/internal/document"
	"example.com/interlock/internal/packspec"
	"example.com/interlock/policy/internal/evidence"
	"example.com/interlock/policy/internal/jsonval"
	pb "example.com/interlock/proto/interlock/v1"
)

// Grade makes a proposal into a finding, whose severity the rules can only lower. It
// also returns the reasons to deny it.
func (r *Rules) Grade(p *pb.Proposal, work Work) (*pb.Finding, []*pb.Reason) {
	finding := &pb.Finding{
		Id:                  fmt.Sprint("FINDING-", len(work.Findings)+1),
		Title:               argument(p, argTitle),
		EvidenceId:          argument(p, argEvidence),
		Quote:               argument(p, argQuote),
		ProposedSeverity:    argument(p, argSeverity),
		Severity:            argument(p, argSeverity),
		HumanReviewRequired: true,
	}
	item := work.Evidence.Item(finding.EvidenceId)
	if item == nil {
		return nil, []*pb.Reason{{
			Code:    pb.CodeEvidenceNotTrusted,
			Field:   "arguments." + argEvidence,
			Message: "the finding cites no trusted event of this run",
			Hint:    "cite the id that an action returned",
		}}
	}
	holdsQuote := func(text string) bool {
		return text != pb.Quarantined && strings.Contains(text, finding.Quote)
	}
	if !slices.ContainsFunc(evidence.Texts(item.View), holdsQuote) {
		return nil, []*pb.Reason{{
			Code:    pb.CodeQuoteNotVerbatim,
			Field:   "arguments." + argQuote,
			Message: "the quote is not verbatim in the event that the finding cites",
			Hint:    "copy a piece of its text exactly",
		}}
	}

	in := work.Evidence.InputOf(item)
	in.Target = p.Target
	in.Args = condition.NewRecord(p.Arguments, r.finding.Types)
	for _, rule := range r.severity {
		lowers := rule.AtMost.Rank() < packspec.Severity(finding.Severity).Rank()
		if lowers && (rule.when == nil || rule.when.Restricts(in)) {
			finding.Severity = string(rule.AtMost)
			finding.RulesFired = append(finding.RulesFired, rule.ID)
		}
	}
	return finding, nil
}

// Raise returns a finding with its severity lifted, and the reasons to deny that. The
// finding's own item must be proof. What it quotes does not matter: a true quote is not proof.
func (r *Rules) Raise(p *pb.Proposal, work Work) (*pb.Finding, []*pb.Reason) {
	const hint = "leave its severity as it is"
	finding := work.Findings[argument(p, argFinding)]
	if finding == nil {
		return nil, []*pb.Reason{{
			Code:    pb.CodeFindingUnknown,
			Field:   "arguments." + argFinding,
			Message: "this run has no such finding",
			Hint:    document.Choices("its findings are", packspec.Names(work.Findings)),
		}}
	}
	rule := r.proofRule(argument(p, argProofRule))
	var denials []*pb.Reason

	var content *structpb.Struct
	if item := work.Evidence.Item(finding.EvidenceId); item != nil {
		content = item.Content
	}
	if lack := lacksProof(rule, content); lack != "" {
		denials = append(denials, &pb.Reason{
			Code:    pb.CodeProofMissing,
			Rule:    rule.ID,
			Message: fmt.Sprintf("the evidence of %s %s", finding.Id, lack),
			Hint:    hint,
		})
	}

	proposed := packspec.Severity(argument(p, argSeverity))
	severity := packspec.Severities[min(proposed.Rank(), rule.Ceiling.Rank())]
	if severity.Rank() <= packspec.Severity(finding.Severity).Rank() {
		const format = "%s is %s already, and %s raises it to %s at most"
		denials = append(denials, &pb.Reason{
			Code:    pb.CodeSeverityNotRaised,
			Rule:    rule.ID,
			Field:   "arguments." + argSeverity,
			Message: fmt.Sprintf(format, finding.Id, finding.Severity, rule.ID, rule.Ceiling),
			Hint:    hint,
		})
	}

	raised := proto.CloneOf(finding)
	raised.Severity = string(severity)
	raised.RulesFired = append(raised.RulesFired, rule.ID)
	return raised, denials
}

// proofRule returns the one with an id. The action's schema accepts no other id.
func (r *Rules) proofRule(id string) packspec.ProofRule {
	i := slices.IndexFunc(r.spec.ProofRules, func(rule packspec.ProofRule) bool { return rule.ID == id })
	return r.spec.ProofRules[i]
}

// lacksProof says what keeps an item from being proof under a rule, if anything.
func lacksProof(rule packspec.ProofRule, item *structpb.Struct) string {
	status := item.GetFields()["status"]
	if jsonval.Kind(status) != jsonval.Number || status.GetNumberValue() != rule.Status {
		return fmt.Sprintf("does not have status %v", rule.Status)
	}
	for _, text := range evidence.Texts(item) {
		for token := range strings.FieldsFuncSeq(text, endsToken) {
			if token == rule.Marker {
				return ""
			}
		}
	}
	return "does not hold the marker " + rule.Marker + " as a whole token"
}

func endsToken(c rune) bool {
	return !unicode.In(c, unicode.L, unicode.N, unicode.M) && c != '_' && c != '-'
}
