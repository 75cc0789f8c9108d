package rule

import (
	"fmt"

	"example.com/interlock/internal/safetext"
	"example.com/interlock/policy/internal/evidence"
	"example.com/interlock/policy/internal/reading"
	pb "example.com/interlock/proto/interlock/v1"
)

// Explain says how a call fares under each rule, and what those that object to it read.
func (s *Set) Explain(call *Call, store *evidence.Store) []*pb.RuleCheck {
	var checks []*pb.RuleCheck
	for _, r := range s.rules {
		check := r.describe()
		check.Result, check.Reason = r.apply(call)
		if check.Reason != nil {
			check.Read = r.valuesRead(call, store)
		}
		checks = append(checks, check)
	}
	return checks
}

// NotReached is Explain for a proposal whose arguments do not fit its action.
func (s *Set) NotReached() []*pb.RuleCheck {
	var checks []*pb.RuleCheck
	for _, r := range s.rules {
		check := r.describe()
		check.Result = pb.CheckResult_CHECK_RESULT_NOT_REACHED
		checks = append(checks, check)
	}
	return checks
}

// describe gives the rule as the pack has it.
func (r rule) describe() *pb.RuleCheck {
	check := &pb.RuleCheck{Id: r.ID, Argument: r.Argument, OnceUntrusted: r.OnceUntrusted, Shadow: r.isShadow}
	for _, k := range kindsOf(r.Rule) { // a rule that compiles has one at most
		check.Kind = k.key
		check.Text = asText(r.Node(k.key).Value)
	}
	return check
}

func asText(written any) string {
	if text, ok := written.(string); ok {
		return text
	}
	data, err := safetext.Marshal(written)
	if err != nil {
		return fmt.Sprint(written)
	}
	return string(data)
}

func (r rule) valuesRead(call *Call, store *evidence.Store) *pb.ValuesRead {
	if e, ok := r.test.(explainer); ok {
		return e.explain(call, store)
	}
	if r.Argument == "" {
		return nil
	}
	return reading.OfArguments(call.Proposal.Arguments, r.Argument)
}
