package rule

import (
	"example.com/interlock/internal/condition"
	"example.com/interlock/internal/packspec"
	"example.com/interlock/policy/internal/evidence"
	"example.com/interlock/policy/internal/reading"
	"example.com/interlock/policy/internal/reason"
	pb "example.com/interlock/proto/interlock/v1"
)

func init() {
	register(kind{
		key:     "require",
		newTest: func(spec *packspec.Rule) test { return &require{spec: spec} },
	})
}

// require tests that a condition holds.
//
//	{id: cap, require: args.amount <= 100}
type require struct {
	spec      *packspec.Rule
	condition *condition.Condition // nil if it has a fault, and then nothing is judged
	read      Reads
	untrusted []string // the labels among those that it reads
}

func (t *require) compile(c *Compiler) {
	t.condition = c.Condition(c.owner(t.spec), t.spec.Node("require"), c.scopeOf(t.spec))
	c.checkSharedArguments(t.spec, "require", t.condition)
	t.read = c.readsOf(t.condition)
	t.untrusted = c.checkLabels(t.spec, t.condition)
}

func (t *require) judge(call *Call) result {
	holds, err := call.holds(t.condition, t.untrusted)
	if err != nil {
		return result{failure: reason.ConditionFailed(t.spec.ID, err)}
	}
	if holds {
		return result{}
	}
	// The condition's text stays here: it may hold a code or a limit that a model must not learn.
	return result{breach: call.withLabelsRead(&pb.Reason{
		Code:    pb.CodeRuleFailed,
		Message: "rule " + t.spec.ID + " does not hold",
		Hint:    "change what you propose, or ask a human",
	}, t.condition)}
}

func (t *require) explain(call *Call, store *evidence.Store) *pb.ValuesRead {
	return reading.OfCondition(t.condition, call.Input, store)
}

func (t *require) reads() Reads { return t.read }

// mutants eases each threshold by one in its last digit, and each test of the world.
func (t *require) mutants(policy *packspec.Policy) []Mutant {
	var mutants []Mutant
	add := func(change, text string) {
		eased := *t.spec
		eased.Require = text
		mutants = append(mutants, Mutant{Change: change, Rule: eased})
	}
	text := condition.NewLets(policy.Let).WrittenOut(t.spec.Require)
	for _, shift := range condition.Shifts(text) {
		if shift.Eases {
			add("tests "+shift.To+", not "+shift.From, shift.Text)
		}
	}
	for _, easing := range condition.Easings(text) {
		add(easing.Change, easing.Text)
	}
	return mutants
}
