package policy

import (
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/packspec"
	"example.com/interlock/policy/internal/compile"
	"example.com/interlock/policy/internal/jsonval"
)

// A step is an execution of an action, perhaps with certain arguments. Equal
// steps of a pack are one value, so a run can keep a set of them.
type step struct {
	action    string
	arguments *structpb.Struct // nil for any
}

func (s *step) String() string {
	if s.arguments == nil {
		return s.action
	}
	return s.action + " " + jsonval.Canonical(s.arguments)
}

// isCompletedBy reports whether executing the step's action with args would complete it.
func (s *step) isCompletedBy(args *structpb.Struct) bool {
	for name, want := range s.arguments.GetFields() {
		if !proto.Equal(args.GetFields()[name], want) {
			return false
		}
	}
	return true
}

// compileSteps compiles the steps that actions wait for, and that runs and runbooks require.
func (p *Pack) compileSteps(c *compile.Context) {
	for name, a := range p.actions {
		a.after = p.stepsOf(c, c.Policy.Actions[name].After)
	}
	for name, a := range p.actions {
		if p.waitsFor(a, name, map[string]bool{}) {
			c.Fault(c.Policy.Actions[name].At("after"),
				"action "+name+" must come after itself, so it can never run",
				"break the cycle of prerequisites")
		}
	}
	p.requiredSteps = p.stepsOf(c, c.Policy.RequiredSteps)
	p.runbookSteps = map[string][]*step{}
	for _, rb := range c.Policy.Runbooks {
		for _, name := range rb.Required {
			if a := p.actions[name]; a != nil { // or compiling the runbook has reported it
				p.runbookSteps[rb.ID] = append(p.runbookSteps[rb.ID], a.declareStep(nil))
			}
		}
	}
}

func (p *Pack) stepsOf(c *compile.Context, specs []packspec.Step) []*step {
	var steps []*step
	for _, spec := range specs {
		if c.Action(spec.Action, spec.At()) == nil {
			continue
		}
		a := p.actions[spec.Action]
		for name := range spec.Arguments {
			if !a.arguments.Declares(name) {
				c.Fault(spec.KeyAt("arguments", name),
					fmt.Sprintf("unknown argument %q", name), a.arguments.Hint())
			}
		}
		arguments, _ := structpb.NewStruct(spec.Arguments) // decoded from JSON, so it converts
		steps = append(steps, a.declareStep(arguments))
	}
	return steps
}

// declareStep returns the step of executing a with at least these arguments.
func (a *action) declareStep(arguments *structpb.Struct) *step {
	if len(arguments.GetFields()) == 0 {
		arguments = nil
	}
	for _, s := range a.steps {
		if proto.Equal(s.arguments, arguments) {
			return s
		}
	}
	s := &step{a.Name, arguments}
	a.steps = append(a.steps, s)
	return s
}

// completes returns the steps that executing a with args would complete.
func (a *action) completes(args *structpb.Struct) []*step {
	return slices.DeleteFunc(slices.Clone(a.steps), func(s *step) bool { return !s.isCompletedBy(args) })
}

// waitsFor reports whether name is among a's prerequisites, or theirs.
func (p *Pack) waitsFor(a *action, name string, seen map[string]bool) bool {
	for _, s := range a.after {
		if seen[s.action] {
			continue
		}
		seen[s.action] = true
		if s.action == name || p.waitsFor(p.actions[s.action], name, seen) {
			return true
		}
	}
	return false
}
