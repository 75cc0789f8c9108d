package policy

import (
	"cmp"
	"fmt"
	"maps"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/packspec"
	"example.com/interlock/policy/internal/compile"
	pb "example.com/interlock/proto/interlock/v1"
)

// The two ways in which the server's account of an unfinished run begins.
const (
	nothingDone = "the run ended with nothing done"
	stepsUndone = "the run ended with required steps undone: "
)

// issueFallback records and returns the call for a human. A host that comes for it after
// the run has expired has nowhere else to leave its note.
func (r *Run) issueFallback(lateNote string, now time.Time) *pb.Fallback {
	f := &pb.Fallback{Message: cmp.Or(r.shortfall(), nothingDone), Note: lateNote}
	if spec := r.pack.fallback; spec != nil {
		f.DecisionId = r.nextID('d')
		f.Proposal = &pb.Proposal{
			Action:    spec.Action,
			Target:    r.evidence.Module,
			Arguments: fallbackArguments(spec, f.Message),
			Rationale: f.Message,
		}
	}
	r.record(&pb.Event{Body: &pb.Event_SafeFallback{SafeFallback: f}}, now)
	return f
}

// shortfall names the required steps that are undone, if any are.
func (r *Run) shortfall() string {
	undone := r.appendUndone(nil, r.requiredSteps())
	if undone == nil {
		return ""
	}
	return stepsUndone + listSteps(undone)
}

func fallbackArguments(spec *packspec.Fallback, message string) *structpb.Struct {
	values := map[string]any{}
	maps.Copy(values, spec.Arguments)
	if spec.MessageArgument != "" {
		values[spec.MessageArgument] = message
	}
	if len(values) == 0 {
		return nil
	}
	arguments, _ := structpb.NewStruct(values) // decoded from JSON, so it converts
	return arguments
}

// compileFallback makes sure that nothing in the pack can stand between a run and a human.
func (p *Pack) compileFallback(c *compile.Context) {
	spec := c.Policy.Fallback
	if spec == nil {
		c.Warn(c.Policy.At(),
			"the pack has no fallback, so an unfinished run is recorded but the host is given no action",
			"name an action that reaches a human under fallback")
		return
	}
	if c.Action(spec.Action, spec.At("action")) == nil {
		return
	}
	a := p.actions[spec.Action]
	p.fallback = spec
	p.info.FallbackAction = a.Name

	reads := a.rules.Reads()
	readsRun := a.readsHistory(&a.rules) || reads.Evidence || reads.Budgets || reads.Data != nil
	if a.NeedsRunbook || a.NeedsApproval || a.rules.CanAsk() || readsRun {
		c.Fault(spec.At("action"),
			"the fallback, "+a.Name+", must be allowed with no evidence, approval or budget",
			"give it no needs, max_per_run, after, distinct, plan or kind, "+
				"and no rule that reads the run, data or a budget, or asks for approval")
	}
	checkFallbackArguments(c, a)
	warnOfNarrowedFallback(c, a)
}

func checkFallbackArguments(c *compile.Context, a *action) {
	spec := c.Policy.Fallback
	arguments := fallbackArguments(spec, nothingDone)
	report := c.Fault
	if a.arguments.FailsOnlyFormats(arguments) {
		report = c.Warn // a released pack may have a format that was not checked then
	}
	for _, reason := range a.arguments.Check(arguments) {
		report(spec.At(), "fallback: "+reason.Message,
			"set arguments and message_argument to fit the parameters of "+a.Name)
	}
}

// warnOfNarrowedFallback warns of the restrictions that a released pack may have. They
// still deny a model's proposal, and never the fallback that the server issues.
func warnOfNarrowedFallback(c *compile.Context, a *action) {
	for _, rule := range c.Policy.Actions[a.Name].Rules {
		const format = "rule %s can deny the fallback, %s, so a model may be unable to reach a human"
		c.Warn(rule.At(), fmt.Sprintf(format, rule.ID, a.Name),
			"take the rule off, or make the fallback an action of its own with no rules")
	}
	spec := c.Policy.Fallback
	if spec.MessageArgument == "" {
		return
	}
	longest := stepsUndone + strings.Join(packspec.Names(c.Policy.Actions), ", ")
	if faults := a.arguments.Check(fallbackArguments(spec, longest)); faults != nil {
		c.Warn(spec.At("message_argument"),
			"the fallback's message may not fit its own parameters: "+faults[0].Message,
			"declare "+spec.MessageArgument+" as {type: string}, with no limit on its length or form")
	}
}
