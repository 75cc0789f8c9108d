package policy

import (
	"cmp"
	"fmt"
	"maps"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/document"
	pb "example.com/interlock/proto/interlock/v1"
)

// The two ways in which the server's account of an unfinished run begins.
const (
	nothingDone = "the run ended with nothing done"
	stepsUndone = "the run ended with required steps undone: "
)

func (r *Run) issueFallback(lateNote string, now time.Time) *pb.Fallback {
	f := &pb.Fallback{Message: cmp.Or(r.shortfall(), nothingDone), Note: lateNote}
	if spec := r.pack.fallback; spec != nil {
		f.DecisionId = r.nextID('d')
		f.Proposal = &pb.Proposal{Action: spec.Action, Target: r.module, Arguments: spec.arguments(f.Message), Rationale: f.Message}
	}
	r.record(&pb.Event{Body: &pb.Event_SafeFallback{SafeFallback: f}}, now)
	return f
}

func (spec *fallbackSpec) arguments(message string) *structpb.Struct {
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

// fallback makes sure that nothing in the pack can stand between a run and a human.
func (c *compiler) fallback(spec *fallbackSpec) {
	if spec == nil {
		c.warn(c.root.At, "the pack has no fallback, so an unfinished run is recorded but the host is given no action", "name an action that reaches a human under fallback")
		return
	}
	n := c.root.Get("fallback")
	a := c.action(spec.Action, n.Get("action").At)
	if a == nil {
		return
	}
	c.pack.fallback, c.pack.info.FallbackAction = spec, a.Name
	restricted := a.NeedsRunbook || a.NeedsApproval || a.readsHistory()
	for _, rule := range a.rules {
		restricted = restricted || rule.asksApproval() || rule.From != nil || rule.require != nil && rule.require.ReadsEvidence()
	}
	if restricted {
		c.errs.Add(n.Get("action").At, fmt.Sprintf("the fallback, %s, must be allowed with no evidence, approval or budget", a.Name),
			"give it no needs, max_per_run, after, distinct, plan or kind, and no rule that reads the run or asks for approval")
	}
	report, arguments := c.errs.Add, spec.arguments(nothingDone)
	if a.fitsButForFormats(arguments) {
		report = c.warn // a released pack may have a format that was not checked then
	}
	for _, reason := range a.checkArguments(arguments) {
		report(n.At, "fallback: "+reason.Message, "set arguments and message_argument to fit the parameters of "+a.Name)
	}
	c.narrowedFallback(a, spec, n)
}

// narrowedFallback warns of the restrictions that a released pack may have. They still
// deny a model's proposal, and never the fallback that the server issues.
func (c *compiler) narrowedFallback(a *action, spec *fallbackSpec, n *document.Node) {
	for i, rule := range a.rules {
		c.warn(c.root.Get("actions", a.Name, "rules", i).At,
			fmt.Sprintf("rule %s can deny the fallback, %s, so a model may be unable to reach a human", rule.ID, a.Name),
			"take the rule off, or make the fallback an action of its own with no rules")
	}
	if spec.MessageArgument == "" {
		return
	}
	longest := stepsUndone + strings.Join(names(c.pack.actions), ", ")
	if faults := a.checkArguments(spec.arguments(longest)); faults != nil {
		c.warn(n.Get("message_argument").At,
			"the fallback's message may not fit its own parameters: "+faults[0].Message,
			"declare "+spec.MessageArgument+" as {type: string}, with no limit on its length or form")
	}
}
