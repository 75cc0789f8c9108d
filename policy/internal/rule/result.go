package rule

import (
	"cmp"
	"errors"
	"slices"

	"example.com/interlock/internal/condition"
	"example.com/interlock/internal/packspec"
	"example.com/interlock/policy/internal/evaluation"
	pb "example.com/interlock/proto/interlock/v1"
)

// ResultRules are the rules on what one action returns.
//
//	{id: has-card, when: result.holds("card"), label: cardholder}
type ResultRules []ResultRule

// A ResultRule labels the run, or withholds a result, or both.
type ResultRule struct {
	*packspec.ResultRule
	when *condition.Condition
}

// CompileResultRules compiles the action's. Call it after Compile.
func (c *Compiler) CompileResultRules() ResultRules {
	if c.Action.ResultRules == nil {
		return nil
	}
	scope := c.ResultScope(c.Arguments.Types, c.Arguments.TakesAny())
	var rules ResultRules
	for i := range c.Action.ResultRules {
		spec := &c.Action.ResultRules[i]
		c.CheckID("rule", spec.Written, c.ownIDs)
		if spec.Has("label") {
			c.Labels.CheckName(c.Context, spec.Label, spec.At("label"))
		} else if !spec.Withhold {
			c.Fault(spec.At("id"), "rule "+spec.ID+": a result rule must do something",
				"add label: NAME, or withhold: true")
		}
		when := c.Condition("rule "+spec.ID, spec.Node("when"), scope)
		if when != nil {
			c.Labels.CheckKnown(c.Context, spec.ID, spec.At("when"), when.Labels())
		}
		rules = append(rules, ResultRule{spec, when})
	}
	return rules
}

// ReadArguments reports whether any of the rules looks at the call's arguments.
func (rules ResultRules) ReadArguments() bool {
	return slices.ContainsFunc(rules, func(r ResultRule) bool { return r.when.ReadsArguments() })
}

// Findings are what some rules made of a result.
type Findings struct {
	// Labelling are the rules that give the run their labels.
	Labelling []ResultRule
	// Withheld are the reasons of those that withhold it, or that could not be evaluated.
	Withheld []*pb.Reason
	// Misfits are set apart from those: they failed as a rule does on a value of another shape.
	Misfits []*pb.Reason
}

// Judge puts a result to each of the rules.
func (rules ResultRules) Judge(in *condition.Input, log *evaluation.Log) (found Findings) {
	for _, r := range rules {
		holds, err := log.Holds(r.when, in)
		switch {
		case errors.Is(err, condition.ErrMisfit):
			found.Misfits = append(found.Misfits, r.failure(err))
		case err != nil:
			found.Withheld = append(found.Withheld, r.failure(err))
		}
		if holds && r.Label != "" {
			found.Labelling = append(found.Labelling, r)
		}
		if holds && r.Withhold {
			found.Withheld = append(found.Withheld, r.reason("keeps it from the model"))
		}
	}
	return found
}

func (r ResultRule) failure(err error) *pb.Reason {
	return r.reason("could not be evaluated on it: " + err.Error())
}

func (r ResultRule) reason(why string) *pb.Reason {
	return &pb.Reason{
		Code:    pb.CodeResultWithheld,
		Rule:    r.ID,
		Message: "rule " + r.ID + " " + why,
		Hint:    cmp.Or(r.Hint, "the call was made, so do not repeat it; go on without this"),
	}
}
