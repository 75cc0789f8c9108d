package policy

import (
	"cmp"
	"fmt"
	"math/big"

	"example.com/interlock/internal/condition"
	"example.com/interlock/internal/document"
	pb "example.com/interlock/proto/interlock/v1"
)

// A rule is one test of a proposal: a condition, an origin, or a sum. One with
// no test holds until the run has read untrusted text.
type rule struct {
	ruleSpec
	require *condition.Condition
}

func (r rule) asksApproval() bool { return r.Otherwise == "approval" }

func (r rule) readsHistory() bool { return r.AddsTo != "" || r.OnceUntrusted }

func (c *compiler) rules(a *action, specs []ruleSpec, n *document.Node) {
	if len(specs) == 0 {
		return
	}
	scope, ids := c.scope(a.arguments), map[string]bool{}
	for i, spec := range specs {
		c.distinctID("rule", n.Get(i, "id"), ids)
		c.rule(a, spec, n.Get(i))
		a.rules = append(a.rules, rule{spec, c.condition("rule "+spec.ID, n.Get(i, "require"), scope)})
	}
}

// rule checks that the keys of a rule make one test.
func (c *compiler) rule(a *action, spec ruleSpec, n *document.Node) {
	fault := func(key, message, hint string) { c.errs.Add(n.Get(key).At, "rule "+spec.ID+": "+message, hint) }
	tests := 0
	for _, key := range []string{"require", "from", "adds_to"} {
		if n.Get(key).Value != nil {
			tests++
		}
	}
	if tests > 1 || tests == 0 && !spec.OnceUntrusted {
		fault("id", "a rule has one test", "give it one of require, from and adds_to, or only once_untrusted")
	}
	if spec.OnceUntrusted && spec.Otherwise != "approval" {
		fault("once_untrusted", "untrusted text may not cause a denial", "add otherwise: approval")
	}
	t, declared := a.arguments[spec.Argument]
	switch {
	case spec.From == nil && spec.AddsTo == "":
		if spec.Argument != "" {
			fault("argument", "argument goes with from or adds_to", "a condition reads it as args."+spec.Argument)
		}
	case !declared:
		fault("argument", fmt.Sprintf("unknown argument %q", spec.Argument), document.Choices(a.Name+" takes", a.arguments.Names()))
	case spec.From != nil:
		c.origins(spec, t, n.Get("from"))
	default:
		if _, ok := c.pack.limits.Sums[spec.AddsTo]; !ok {
			fault("adds_to", fmt.Sprintf("unknown sum %q", spec.AddsTo), document.Choices("limits.sums has", names(c.pack.limits.Sums)))
		}
	}
}

// rules applies the action's rules to arguments that fit its schema.
func (j *judgement) rules() {
	a := j.action
	if len(a.rules) == 0 {
		return
	}
	in := j.run.input(&j.run.evidence.all)
	in.Target, in.Args = j.proposal.Target, condition.NewRecord(j.proposal.Arguments, a.arguments)
	for _, rule := range a.rules {
		breach := j.test(rule, in)
		if breach == nil || rule.OnceUntrusted && !j.run.evidence.tainted {
			continue
		}
		breach.Rule = rule.ID
		if !rule.asksApproval() {
			breach.Hint = cmp.Or(rule.Hint, breach.Hint)
			j.deny(breach)
			continue
		}
		because := breach.Message
		if rule.OnceUntrusted {
			because = "the run has read untrusted text"
			if breach.Message != "" {
				because += ", and " + breach.Message
			}
		}
		breach.Code, breach.Hint = pb.CodeApprovalRequired, cmp.Or(rule.Hint, awaitHint)
		breach.Message = fmt.Sprintf("human approval required for %s, because %s", a.Name, because)
		j.asks = append(j.asks, breach)
	}
}

// test returns how the proposal breaks a rule, or nil. A test that cannot be
// made denies, whatever the rule says and whatever the run has read.
func (j *judgement) test(rule rule, in *condition.Input) *pb.Reason {
	switch {
	case rule.From != nil:
		return j.origin(rule)
	case rule.AddsTo != "":
		return j.sum(rule)
	case rule.require == nil:
		return new(pb.Reason)
	}
	holds, err := rule.require.Holds(in)
	if err != nil {
		j.deny(conditionError(rule.ID, err))
	}
	if holds || err != nil {
		return nil
	}
	// The rule's source stays here: it may hold a code or a limit that a model must not learn.
	return &pb.Reason{Code: pb.CodeRuleFailed, Message: "rule " + rule.ID + " does not hold", Hint: "change what you propose, or ask a human"}
}

// sum checks that the proposal keeps a sum within its limit.
func (j *judgement) sum(rule rule) *pb.Reason {
	field := "arguments." + rule.Argument
	v := j.proposal.Arguments.GetFields()[rule.Argument]
	if kindOf(v) == "null" {
		return nil
	}
	if kindOf(v) != "number" || v.GetNumberValue() < 0 { // which would refund what was spent
		j.deny(&pb.Reason{
			Code: pb.CodeArgumentsInvalid, Field: field, Rule: rule.ID,
			Message: field + " counts towards " + rule.AddsTo + ", so it must be a number that is not negative", Hint: "send a number of 0 or more",
		})
		return nil
	}
	used, limit := cmp.Or(j.run.sums[rule.AddsTo], new(big.Rat)), condition.Decimal(j.run.pack.limits.Sums[rule.AddsTo])
	if total := j.action.adds(rule.AddsTo, j.proposal); total.Add(total, used).Cmp(limit) <= 0 {
		return nil
	}
	return &pb.Reason{
		Code: pb.CodeSumLimit, Field: field, Hint: "stay within the limit, or ask a human",
		Message: fmt.Sprintf("%s would take the run's %s past %s, of which %s is used", rule.Argument, rule.AddsTo, decimal(limit), decimal(used)),
	}
}

func decimal(n *big.Rat) string {
	digits, _ := n.FloatPrec()
	return n.FloatString(digits)
}

// adds returns what a proposal adds to a sum, each argument once.
func (a *action) adds(sum string, p *pb.Proposal) *big.Rat {
	total, counted := new(big.Rat), map[string]bool{}
	for _, rule := range a.rules {
		if rule.AddsTo == sum && !counted[rule.Argument] {
			counted[rule.Argument] = true
			total.Add(total, condition.Decimal(max(0, p.GetArguments().GetFields()[rule.Argument].GetNumberValue())))
		}
	}
	return total
}

// addToSums counts an ALLOW, an approved one too.
func (r *Run) addToSums(a *action, p *pb.Proposal) {
	for sum := range r.pack.limits.Sums {
		total := a.adds(sum, p)
		r.sums[sum] = total.Add(total, cmp.Or(r.sums[sum], new(big.Rat)))
	}
}
