package rule

import (
	"fmt"
	"math/big"
	"slices"

	"example.com/interlock/internal/condition"
	"example.com/interlock/internal/document"
	"example.com/interlock/internal/packspec"
	"example.com/interlock/policy/internal/evidence"
	"example.com/interlock/policy/internal/jsonval"
	"example.com/interlock/policy/internal/reading"
	pb "example.com/interlock/proto/interlock/v1"
)

func init() {
	register(kind{
		key:           "adds_to",
		takesArgument: true,
		newTest:       func(spec *packspec.Rule) test { return &addsTo{spec: spec} },
	})
}

// addsTo tests that an argument keeps one of the run's sums within its limit.
//
//	{id: total, argument: amount, adds_to: refunds}
type addsTo struct {
	spec  *packspec.Rule
	limit *big.Rat
	// Several rules of an action may add to one sum. Each tests the whole of what they
	// add, with each argument once, and the first of them counts it.
	arguments []string
	isFirst   bool
}

func (t *addsTo) compile(c *Compiler) {
	sums := c.Policy.Limits.Sums
	limit, declared := sums[t.spec.AddsTo]
	if !declared {
		hint := document.Choices("limits.sums has", packspec.Names(sums))
		c.fault(t.spec, fmt.Sprintf("unknown sum %q", t.spec.AddsTo), hint, "adds_to")
	}
	t.limit = condition.Decimal(limit)

	addsToSame := func(other packspec.Rule) bool { return other.AddsTo == t.spec.AddsTo }
	rules := c.Action.Rules
	t.isFirst = t.spec == &rules[slices.IndexFunc(rules, addsToSame)]
	for _, other := range rules {
		if addsToSame(other) && !slices.Contains(t.arguments, other.Argument) {
			t.arguments = append(t.arguments, other.Argument)
		}
	}
}

func (t *addsTo) judge(call *Call) result {
	sum, field := t.spec.AddsTo, "arguments."+t.spec.Argument
	v := call.Proposal.Arguments.GetFields()[t.spec.Argument]
	if jsonval.IsNull(v) {
		return result{}
	}
	if jsonval.Kind(v) != jsonval.Number || v.GetNumberValue() < 0 { // which would refund what was spent
		return result{failure: &pb.Reason{
			Code:    pb.CodeArgumentsInvalid,
			Field:   field,
			Message: field + " counts towards " + sum + ", so it must be a number that is not negative",
			Hint:    "send a number of 0 or more",
		}}
	}
	if t.totalWith(call.Totals, call.Proposal).Cmp(t.limit) <= 0 {
		return result{}
	}
	const format = "%s would take the run's %s past %s, of which %s is used"
	return result{breach: &pb.Reason{
		Code:    pb.CodeSumLimit,
		Field:   field,
		Message: fmt.Sprintf(format, t.spec.Argument, sum, decimal(t.limit), decimal(t.used(call.Totals))),
		Hint:    "stay within the limit, or ask a human",
	}}
}

func (t *addsTo) explain(call *Call, _ *evidence.Store) *pb.ValuesRead {
	read := reading.OfArguments(call.Proposal.Arguments, t.arguments...)
	if t.judge(call).failure != nil { // the amount cannot be added
		return read
	}
	read.Sum = &pb.SumRead{
		Name:  t.spec.AddsTo,
		Used:  decimal(t.used(call.Totals)),
		Total: decimal(t.totalWith(call.Totals, call.Proposal)),
		Limit: decimal(t.limit),
	}
	return read
}

func (t *addsTo) count(totals Totals, allowed *pb.Proposal) {
	if t.isFirst {
		totals[t.spec.AddsTo] = t.totalWith(totals, allowed)
	}
}

func (t *addsTo) reads() Reads { return Reads{History: true} }

// mutants has none of its own: the limit is the pack's, and is raised with the others.
func (t *addsTo) mutants(*packspec.Policy) []Mutant { return nil }

func (t *addsTo) used(totals Totals) *big.Rat {
	if used := totals[t.spec.AddsTo]; used != nil {
		return used
	}
	return new(big.Rat)
}

// totalWith returns what the sum would be if a proposal were allowed.
func (t *addsTo) totalWith(totals Totals, p *pb.Proposal) *big.Rat {
	total := new(big.Rat).Set(t.used(totals))
	for _, argument := range t.arguments {
		amount := p.GetArguments().GetFields()[argument].GetNumberValue()
		total.Add(total, condition.Decimal(max(0, amount)))
	}
	return total
}

func decimal(n *big.Rat) string {
	digits, _ := n.FloatPrec()
	return n.FloatString(digits)
}
