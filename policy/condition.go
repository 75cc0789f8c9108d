package policy

import (
	"fmt"
	"strings"

	"example.com/interlock/internal/condition"
	"example.com/interlock/internal/document"
)

// A scope is the names that some conditions may use.
type scope struct {
	*condition.Scope                  // nil if it could not be made
	fields           string           // a hint that lists the fields
	kind             string           // what its conditions belong to
	own              condition.Fields // the arguments or facts that it declares
}

// scope returns the names of runbook conditions or, with args, of rules.
func (c *compiler) scope(args condition.Fields) scope {
	fields := document.Choices("trusted events have", c.pack.readable.Names()) + "; text and json fields cannot be read"
	kind := "runbook"
	if args != nil {
		kind = "rule"
		fields = document.Choices("args has", args.Names()) + "; " + fields
	}
	return scope{c.declared(condition.NewScope(c.pack.readable, args)), fields, kind, args}
}

func (c *compiler) declared(s *condition.Scope, err error) *condition.Scope {
	if err != nil {
		c.errs.Add(c.root.At, err.Error(), "")
	}
	return s
}

// condition compiles the text of n. It returns nil if there is none, or a fault.
func (c *compiler) condition(owner string, n *document.Node, in scope) *condition.Condition {
	text, _ := n.Value.(string)
	if text == "" || in.Scope == nil {
		return nil
	}
	key := in.keyOf(text)
	compiled := c.conditions[key]
	var problems []condition.Problem
	if compiled == nil {
		compiled, problems = in.Compile(text)
		c.conditions[key] = compiled
	}
	for _, p := range problems {
		hint := `a condition is CEL, such as events.exists(e, e.metric == "load" && e.value > 5)`
		if p.Field != "" {
			hint = in.fields
		}
		c.errs.Add(n.Within(p.Offset), owner+": "+p.Message, hint)
	}
	if compiled == nil {
		return nil
	}
	for _, p := range compiled.Doubts() {
		c.warn(n.Within(p.Offset), owner+": "+p.Message,
			`write it in full and with no wildcard, such as "/srv/app" or "example.com"; inFolder and inDomain cover all that is under it`)
	}
	return compiled
}

// A conditionKey is the same wherever a text means the same. An alias can repeat a long
// condition hundreds of times, and it is then compiled once.
type conditionKey struct{ text, names string }

func (s scope) keyOf(text string) conditionKey {
	names := s.kind
	for _, name := range s.own.Names() {
		if strings.Contains(text, name) {
			names += fmt.Sprintf(" %q %q", name, s.own[name])
		}
	}
	return conditionKey{text, names}
}
