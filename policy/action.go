package policy

import (
	"fmt"
	"slices"

	"example.com/interlock/internal/argschema"
	"example.com/interlock/internal/condition"
	"example.com/interlock/internal/document"
	pb "example.com/interlock/proto/interlock/v1"
)

type action struct {
	*pb.Action
	schema    *argschema.Schema // nil if it takes no arguments
	arguments condition.Fields
	secrets   []string // of its arguments
	rules     []rule
	maxPerRun uint32 // 0 is no limit
	distinct  bool
	entry     *entrySpec // nil unless it is planned
	after     []*step
	steps     []*step // the steps that executing it can complete
	result    *source // nil if its result is not evidence
}

// readsHistory reports whether deciding the action takes the run's past.
func (a *action) readsHistory() bool {
	return a.maxPerRun > 0 || len(a.after) > 0 || a.distinct || a.entry != nil || a.Kind != pb.ActionKind_ACTION_KIND_UNSPECIFIED ||
		slices.ContainsFunc(a.rules, rule.readsHistory)
}

func (c *compiler) actions(specs map[string]actionSpec) {
	c.pack.actions, c.pack.builtIn = map[string]*action{}, map[pb.ActionKind]*action{}
	for _, name := range names(specs) {
		spec, n := specs[name], c.root.Get("actions", name)
		c.name("an action", name, n.Key)
		a := &action{
			Action: &pb.Action{
				Name: name, Description: spec.Description, ResultSource: spec.Result, McpPin: spec.MCP.Pin, McpUnscreened: spec.MCP.Unscreened,
				NeedsRunbook: slices.Contains(spec.Needs, "runbook"), NeedsApproval: slices.Contains(spec.Needs, "approval"),
			},
			maxPerRun: spec.MaxPerRun, distinct: spec.Distinct, entry: spec.Plan,
			result: c.pack.sources[spec.Result],
		}
		if spec.Result != "" && a.result == nil {
			c.errs.Add(n.Get("result").At, fmt.Sprintf("action %s: unknown source %q", name, spec.Result),
				document.Choices("the pack declares", names(c.pack.sources)))
		}
		if spec.Result != "" && spec.MCP.Unscreened != nil {
			c.errs.Add(n.Get("mcp", "unscreened").At, "action "+name+": evidence cannot hold unscreened content", "take off either result or unscreened")
		}
		if spec.Kind != "" {
			spec.Parameters = c.builtIn(a, spec, n)
		}
		c.parameters(a, spec.Parameters, n.Get("parameters"))
		c.secrets(a, spec, n)
		c.rules(a, spec.Rules, n.Get("rules"))
		c.pack.actions[name] = a
		c.pack.info.Actions = append(c.pack.info.Actions, a.Action)
	}
	for _, name := range names(specs) {
		c.pack.actions[name].after = c.steps(specs[name].After, c.root.Get("actions", name, "after"))
	}
	for name, a := range c.pack.actions {
		if c.pack.waitsFor(a, name, map[string]bool{}) {
			c.errs.Add(c.root.Get("actions", name, "after").At, "action "+name+" must come after itself, so it can never run", "break the cycle of prerequisites")
		}
	}
}

// waitsFor reports whether name is among a's prerequisites, or theirs.
func (p *Pack) waitsFor(a *action, name string, seen map[string]bool) bool {
	return slices.ContainsFunc(a.after, func(s *step) bool {
		if seen[s.action] {
			return false
		}
		seen[s.action] = true
		return s.action == name || p.waitsFor(p.actions[s.action], name, seen)
	})
}

// action returns the named action, or nil after reporting that there is none.
func (c *compiler) action(name string, at document.Position) *action {
	a := c.pack.actions[name]
	if a == nil {
		c.errs.Add(at, fmt.Sprintf("unknown action %q", name), document.Choices("the pack declares", names(c.pack.actions)))
	}
	return a
}
