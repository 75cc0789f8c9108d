package report

import (
	"example.com/interlock/internal/packspec"
	"example.com/interlock/policy/internal/compile"
	"example.com/interlock/policy/internal/jsonval"
	pb "example.com/interlock/proto/interlock/v1"
)

// The arguments of the built-in kinds of action.
const (
	ArgText      = "text"
	argTitle     = "title"
	argEvidence  = "evidence_id"
	argQuote     = "quote"
	argSeverity  = "severity"
	argFinding   = "finding_id"
	argProofRule = "rule"
)

// Parameters returns the JSON Schema of the named action, which is of a built-in kind.
func Parameters(c *compile.Context, name string, kind pb.ActionKind) map[string]any {
	text := map[string]any{"type": "string", "pattern": `\S`, "maxLength": float64(pb.MaxReplyBytes)}
	severity := oneOf(packspec.Severities)
	switch kind {
	case pb.ActionKind_ACTION_KIND_FINDING:
		return allRequired(map[string]any{
			argTitle:    text,
			argEvidence: text,
			argQuote:    text,
			argSeverity: severity,
		})
	case pb.ActionKind_ACTION_KIND_RAISE:
		ids := map[string]bool{}
		for _, rule := range c.Policy.Report.ProofRules {
			ids[rule.ID] = true
		}
		if len(ids) == 0 {
			c.Fault(c.Policy.Actions[name].At("kind"),
				"action "+name+": only a proof rule raises a severity, and there is none",
				"add one under report.proof_rules")
			return nil
		}
		return allRequired(map[string]any{
			argFinding:   text,
			argProofRule: oneOf(packspec.Names(ids)),
			argSeverity:  severity,
		})
	}
	return allRequired(map[string]any{ArgText: text})
}

func oneOf[S ~string](choices []S) map[string]any {
	return map[string]any{"type": "string", "enum": jsonval.List(choices)}
}

func allRequired(properties map[string]any) map[string]any {
	required := jsonval.List(packspec.Names(properties))
	return map[string]any{"properties": properties, "required": required}
}

func argument(p *pb.Proposal, name string) string {
	return p.GetArguments().GetFields()[name].GetStringValue()
}
