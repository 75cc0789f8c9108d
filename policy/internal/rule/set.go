package rule

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/interlock/internal/packspec"
	"example.com/interlock/policy/internal/reason"
	pb "example.com/interlock/proto/interlock/v1"
)

// A Set is the rules of one action.
type Set struct {
	rules []rule
	reads Reads
}

type rule struct {
	*packspec.Rule
	test test
}

// Compile compiles the action's rules.
func (c *Compiler) Compile() Set {
	var set Set
	if len(c.Action.Rules) == 0 {
		return set
	}
	c.scope = c.RuleScope(c.Arguments.Types)
	ids := map[string]bool{}
	for i := range c.Action.Rules {
		spec := &c.Action.Rules[i]
		c.CheckID("rule", spec.Written, ids)
		set.add(rule{spec, c.compileTest(spec)})
	}
	return set
}

func (s *Set) add(r rule) {
	s.rules = append(s.rules, r)
	reads := r.test.reads()
	s.reads.Evidence = s.reads.Evidence || reads.Evidence
	s.reads.History = s.reads.History || reads.History || r.OnceUntrusted
	for argument, places := range reads.Origins {
		if s.reads.Origins == nil {
			s.reads.Origins = map[string][]string{}
		}
		s.reads.Origins[argument] = append(s.reads.Origins[argument], places...)
	}
}

// compileTest checks that the keys of a rule make one test, and returns it.
func (c *Compiler) compileTest(spec *packspec.Rule) test {
	stated := kindsOf(spec)
	if len(stated) > 1 || len(stated) == 0 && !spec.OnceUntrusted {
		all := kinds(func(kind) bool { return true })
		hint := "give it one of " + listKeys(all, "and") + ", or only once_untrusted"
		c.fault(spec, "a rule has one test", hint, "id")
	}
	if spec.OnceUntrusted && !spec.AsksApproval() {
		c.fault(spec, "untrusted text may not cause a denial", "add otherwise: approval", "once_untrusted")
	}
	if spec.Argument != "" && !slices.ContainsFunc(stated, takesArgument) {
		message := "argument goes with " + listKeys(kinds(takesArgument), "or")
		c.fault(spec, message, "a condition reads it as args."+spec.Argument, "argument")
	}
	var t test = noTest{}
	for _, k := range stated { // all of them, to find all their faults
		t = k.newTest(spec)
		if k.takesArgument && !c.Arguments.Declares(spec.Argument) {
			c.fault(spec, fmt.Sprintf("unknown argument %q", spec.Argument), c.Arguments.Hint(), "argument")
			continue
		}
		t.compile(c)
	}
	return t
}

func kindsOf(spec *packspec.Rule) []kind {
	return kinds(func(k kind) bool { return spec.Has(k.key) })
}

func takesArgument(k kind) bool { return k.takesArgument }

// listKeys names two or more kinds, as in "a, b and c".
func listKeys(kinds []kind, conjunction string) string {
	var keys []string
	for _, k := range kinds {
		keys = append(keys, k.key)
	}
	last := len(keys) - 1
	return strings.Join(keys[:last], ", ") + " " + conjunction + " " + keys[last]
}

// noTest is that of a rule with only once_untrusted. Every call breaks it.
type noTest struct{}

func (noTest) compile(*Compiler)                 {}
func (noTest) judge(*Call) result                { return result{breach: new(pb.Reason)} }
func (noTest) reads() Reads                      { return Reads{} }
func (noTest) mutants(*packspec.Policy) []Mutant { return nil }

// IsEmpty reports whether the action has no rules.
func (s *Set) IsEmpty() bool { return len(s.rules) == 0 }

// Reads is what any of the rules looks at.
func (s *Set) Reads() Reads { return s.reads }

// CanAsk reports whether any of the rules can call for an approval.
func (s *Set) CanAsk() bool { return slices.ContainsFunc(s.rules, rule.AsksApproval) }

// Judge returns the reasons to deny a call, and the reasons to ask an operator.
func (s *Set) Judge(call *Call) (denials, asks []*pb.Reason) {
	for _, r := range s.rules {
		switch result, reason := r.apply(call); {
		case reason == nil:
		case result == pb.CheckResult_CHECK_RESULT_ASKED:
			asks = append(asks, reason)
		default:
			denials = append(denials, reason)
		}
	}
	return denials, asks
}

// apply returns how a call fares under the rule, with a reason if the rule stands in its way.
func (r rule) apply(call *Call) (pb.CheckResult, *pb.Reason) {
	outcome := r.test.judge(call)
	switch {
	case outcome.failure != nil:
		outcome.failure.Rule = r.ID
		return pb.CheckResult_CHECK_RESULT_ERROR, outcome.failure
	case r.OnceUntrusted && !call.Tainted:
		return pb.CheckResult_CHECK_RESULT_NOT_APPLIED, nil
	case outcome.breach == nil:
		return pb.CheckResult_CHECK_RESULT_HELD, nil
	case r.AsksApproval():
		return pb.CheckResult_CHECK_RESULT_ASKED, r.ask(call.Proposal.Action, outcome.breach)
	}
	outcome.breach.Rule = r.ID
	outcome.breach.Hint = cmp.Or(r.Hint, outcome.breach.Hint)
	return pb.CheckResult_CHECK_RESULT_FAILED, outcome.breach
}

// ask words a breach as a call for approval.
func (r rule) ask(action string, breach *pb.Reason) *pb.Reason {
	var causes []string
	if r.OnceUntrusted {
		causes = append(causes, "the run has read untrusted text")
	}
	if breach.Message != "" {
		causes = append(causes, breach.Message)
	}
	return &pb.Reason{
		Code:    pb.CodeApprovalRequired,
		Field:   breach.Field,
		Rule:    r.ID,
		Message: "human approval required for " + action + ", because " + strings.Join(causes, ", and "),
		Hint:    cmp.Or(r.Hint, reason.AwaitApproval),
	}
}

// Count adds an ALLOW, an approved one too, to a run's totals.
func (s *Set) Count(totals Totals, allowed *pb.Proposal) {
	for _, r := range s.rules {
		if c, ok := r.test.(counter); ok {
			c.count(totals, allowed)
		}
	}
}

// Mutants returns the ways to weaken a rule of a sound policy, short of dropping it.
func Mutants(spec *packspec.Rule, policy *packspec.Policy) []Mutant {
	var mutants []Mutant
	for _, k := range kindsOf(spec) {
		mutants = append(mutants, k.newTest(spec).mutants(policy)...)
	}
	if spec.AsksApproval() && !spec.OnceUntrusted {
		later := *spec
		later.OnceUntrusted = true
		mutants = append(mutants, Mutant{"applies only after untrusted text", later})
	}
	return mutants
}
