package rule

import (
	"fmt"
	"slices"

	"example.com/interlock/internal/condition"
	"example.com/interlock/internal/document"
	"example.com/interlock/internal/packspec"
	"example.com/interlock/policy/internal/arguments"
	"example.com/interlock/policy/internal/compile"
)

// A shared rule is compiled anew for each action that it may apply to, with that action's
// arguments. Under a pattern, the name in each call then decides whether it does.

// SharedWith returns the shared rules that may apply to an action, given its name or pattern.
// None applies to the fallback.
func SharedWith(policy *packspec.Policy, action string) []*packspec.Rule {
	if policy.Fallback != nil && policy.Fallback.Action == action {
		return nil
	}
	reaches := func(wanted string) bool { return reaches(policy, wanted, action) }
	var specs []*packspec.Rule
	for i := range policy.Rules {
		if spec := &policy.Rules[i]; spec.Actions == nil || slices.ContainsFunc(spec.Actions, reaches) {
			specs = append(specs, spec)
		}
	}
	return specs
}

// reaches reports whether a name that a rule's name or pattern wants can be an action's.
func reaches(policy *packspec.Policy, wanted, action string) bool {
	if !packspec.IsPattern(action) {
		return packspec.Covers(wanted, action)
	}
	for other := range policy.Actions {
		wins := !packspec.IsPattern(other) || packspec.Specificity(other) > packspec.Specificity(action)
		if wins && packspec.Covers(other, wanted) {
			return false
		}
	}
	return packspec.Covers(action, wanted) || packspec.IsPattern(wanted) && packspec.Overlap(action, wanted)
}

// CheckShared checks what can be said of the shared rules apart from any one action.
func CheckShared(c *compile.Context) {
	actions, ids := packspec.Names(c.Policy.Actions), map[string]bool{}
	fallback, _ := c.Policy.Node("fallback", "action").Value.(string)
	for _, spec := range c.Policy.Rules {
		c.CheckID("rule", spec.Written, ids)
		for i, wanted := range spec.Actions {
			at := spec.At("actions", i)
			isReached := func(action string) bool { return reaches(c.Policy, wanted, action) }
			switch {
			case wanted == fallback:
				c.Fault(at, "rule "+spec.ID+": no shared rule applies to the fallback, "+wanted,
					"a human must always be within reach: take it off the list")
			case !packspec.IsActionName(wanted) || !slices.ContainsFunc(actions, isReached):
				c.Fault(at, fmt.Sprintf("rule %s: no action matches %q", spec.ID, wanted),
					document.Choices("the pack declares", actions))
			case !packspec.IsPattern(wanted) && c.Policy.Actions[wanted] == nil:
				c.Warn(at, "rule "+spec.ID+": no action is called "+wanted+", so only a pattern takes it",
					"check its spelling; if it is right, declare it under actions")
			}
		}
	}
}

// Reach is the arguments that any action of a shared rule may have.
type Reach struct {
	names       map[string]bool
	takesOthers bool
}

// Add takes in one of the rule's actions.
func (r *Reach) Add(schema *arguments.Schema) {
	if r.names == nil {
		r.names = map[string]bool{}
	}
	for name := range schema.Types {
		r.names[name] = true
	}
	r.takesOthers = r.takesOthers || schema.TakesOthers
}

// checkSharedArguments checks the arguments that an expression of a shared rule reads, and that
// this action lacks. One rule can serve actions that differ, but only if it looks first.
func (c *Compiler) checkSharedArguments(spec *packspec.Rule, key string, read *condition.Condition) {
	if read == nil || !c.isShared(spec) || c.Arguments.TakesOthers {
		return
	}
	reach := c.Reaches[spec]
	for _, name := range read.Arguments() {
		switch {
		case c.Arguments.Declares(name):
		case !reach.names[name] && !reach.takesOthers:
			c.fault(spec, fmt.Sprintf("none of its actions has an argument %q", name),
				document.Choices("they have", packspec.Names(reach.names)), key)
		case !read.LooksFirst():
			c.fault(spec, fmt.Sprintf("%s has no argument %q", c.Arguments.Action, name),
				"leave that action out of actions, or ask has(args."+name+") first", key)
		}
	}
}
