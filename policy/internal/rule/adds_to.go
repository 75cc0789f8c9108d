package rule

import (
	"errors"
	"fmt"
	"math/big"
	"slices"

	"example.com/interlock/internal/condition"
	"example.com/interlock/internal/document"
	"example.com/interlock/internal/packspec"
	"example.com/interlock/internal/tally"
	"example.com/interlock/policy/internal/evidence"
	"example.com/interlock/policy/internal/jsonval"
	"example.com/interlock/policy/internal/reading"
	"example.com/interlock/policy/internal/reason"
	"example.com/interlock/policy/internal/redaction"
	pb "example.com/interlock/proto/interlock/v1"
)

func init() {
	register(kind{
		key:           "adds_to",
		takesArgument: true,
		mayLackIt:     true,
		newTest:       func(spec *packspec.Rule) test { return &addsTo{spec: spec} },
	})
}

// addsTo tests that an argument, or else the call itself, keeps a budget within its limit.
//
//	{id: total, argument: amount, adds_to: refunds}
//	{id: rate, adds_to: hourly-calls}
type addsTo struct {
	spec   *packspec.Rule
	budget *Budget
	per    *condition.Condition // nil if the budget is not counted apart
	// siblings are the action's rules that add to this budget, this one included. Each tests
	// the whole of what they add, with each argument once.
	siblings []*packspec.Rule
	read     Reads
}

func (t *addsTo) compile(c *Compiler) {
	name := t.spec.AddsTo
	t.budget = c.Budgets[name]
	if t.budget == nil {
		hint := document.Choices("limits.sums has", packspec.Names(c.Policy.Limits.Sums)) + "; " +
			document.Choices("budgets has", packspec.Names(c.Policy.Budgets))
		c.fault(t.spec, fmt.Sprintf("unknown sum %q, which is no budget either", name), hint, "adds_to")
		t.budget = &Budget{Name: name}
	}
	if t.budget.IsPer {
		owner := "budget " + name + ", in " + c.owner(t.spec)
		t.per = c.StringExpression(owner, c.Policy.Budgets[name].Node("per"), c.scopeOf(t.spec))
		c.checkSharedArguments(t.spec, "adds_to", t.per)
	}
	if t.per != nil && !t.per.Labels().IsEmpty() {
		c.Fault(c.Policy.Budgets[name].At("per"), "budget "+name+": its per cannot read labels",
			"a run could then reach a fresh share by what it reads")
	}
	t.read = c.readsOf(t.per)
	t.read.History, t.read.Budgets = t.budget.IsSum(), !t.budget.IsSum()
	for _, other := range c.specs {
		if other.AddsTo == name {
			t.siblings = append(t.siblings, other)
		}
	}
	if first := t.siblings[0]; c.Policy.ModeOf(first) != c.Policy.ModeOf(t.spec) {
		const format = "it and rule %s add to %s together in %s, and only one of them is in shadow mode"
		c.fault(t.spec, fmt.Sprintf(format, first.ID, name, c.Arguments.Action),
			"give both one mode, or try the new rule on a budget of its own", "adds_to")
	}
}

// arguments returns those that a call adds. The empty name stands for the call itself.
func (t *addsTo) arguments(p *pb.Proposal) []string {
	var names []string
	for _, sibling := range t.siblings {
		if sibling.AppliesTo(p.Action) && !slices.Contains(names, sibling.Argument) {
			names = append(names, sibling.Argument)
		}
	}
	return names
}

func (t *addsTo) amount(p *pb.Proposal) *big.Rat {
	total := new(big.Rat)
	for _, name := range t.arguments(p) {
		amount := 1.0
		if name != "" {
			amount = max(0, p.GetArguments().GetFields()[name].GetNumberValue())
		}
		total.Add(total, condition.Decimal(amount))
	}
	return total
}

var errLongShare = fmt.Errorf("the per of its budget is over %d bytes", pb.MaxLabelBytes)

// share says which tally a call counts towards.
func (t *addsTo) share(call *Call) (Share, error) {
	share := Share{Budget: t.budget.Name}
	if t.per == nil {
		return share, nil
	}
	// A share is recorded by its name, and what stands for a redacted value differs in each run.
	in := call.Input
	if call.Log != nil {
		in = new(*in)
		redacted := redaction.Among(call.Proposal.Arguments)
		if len(redacted) > 0 && t.per.ReadsEffects() {
			return Share{}, condition.ErrUnknown
		}
		in.Args = in.Args.WithUnknown(redacted)
	}
	var err error
	share.Per, err = t.per.StringValue(in)
	switch {
	case redaction.HasDigest(share.Per):
		return Share{}, condition.ErrUnknown
	case len(share.Per) > pb.MaxLabelBytes:
		return Share{}, errLongShare
	}
	return share, err
}

var errNotRead = errors.New("its budget was not read from a ledger")

// draw returns what a call would take of the budget, and what is used of it.
func (t *addsTo) draw(call *Call) (*draw, error) {
	share, err := t.share(call)
	if err != nil {
		return nil, err
	}
	counted, ok := call.Tallies(t.budget, share)
	if !ok {
		return nil, errNotRead
	}
	return newDraw(t.budget, share, t.amount(call.Proposal), counted, call.Input.World.Now), nil
}

func (t *addsTo) judge(call *Call) result {
	field := ""
	if t.spec.Argument != "" {
		field = "arguments." + t.spec.Argument
		v := call.Proposal.Arguments.GetFields()[t.spec.Argument]
		if jsonval.IsNull(v) {
			return result{}
		}
		if jsonval.Kind(v) != jsonval.Number || v.GetNumberValue() < 0 { // which would refund what was spent
			return result{failure: t.notAnAmount(field)}
		}
	}
	d, err := t.draw(call)
	switch {
	case err != nil:
		return result{failure: reason.ConditionFailed(t.spec.ID, err)}
	case d.fits:
		return result{}
	}
	given := slices.DeleteFunc(t.arguments(call.Proposal), func(name string) bool {
		return name != "" && jsonval.IsNull(call.Proposal.Arguments.GetFields()[name])
	})
	return result{breach: d.refusal(given, field)}
}

func (t *addsTo) notAnAmount(field string) *pb.Reason {
	return &pb.Reason{
		Code:    pb.CodeArgumentsInvalid,
		Field:   field,
		Message: field + " counts towards " + t.budget.Name + ", so it must be a number that is not negative",
		Hint:    "send a number of 0 or more",
	}
}

func (t *addsTo) explain(call *Call, store *evidence.Store) *pb.ValuesRead {
	names := slices.DeleteFunc(t.arguments(call.Proposal), func(name string) bool { return name == "" })
	read := reading.OfArguments(call.Proposal.Arguments, names...)
	d, err := t.draw(call)
	switch {
	case err != nil && t.per != nil:
		return reading.OfCondition(t.per, call.Input, store)
	case t.judge(call).failure != nil: // the amount cannot be added
	case t.budget.IsSum():
		read.Sum = &pb.SumRead{
			Name:  t.budget.Name,
			Used:  tally.Format(d.used),
			Total: tally.Format(new(big.Rat).Add(d.used, d.amount)),
			Limit: tally.Format(t.budget.Max),
		}
	default:
		read.Budget = d.use()
	}
	return read
}

func (t *addsTo) reads() Reads { return t.read }

// mutants has none of its own: the limit is the pack's, and is raised with the others.
func (t *addsTo) mutants(*packspec.Policy) []Mutant { return nil }
