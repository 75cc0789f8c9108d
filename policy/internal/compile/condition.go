package compile

import (
	"fmt"
	"strings"

	"example.com/interlock/internal/condition"
	"example.com/interlock/internal/document"
)

const (
	conditionHint = `a condition is CEL, such as events.exists(e, e.metric == "load" && e.value > 5)`
	warningHint   = `write it in full and with no wildcard, such as "/srv/app" or "example.com"; ` +
		`inFolder and inDomain cover all that is under it`
)

// A Scope is the names that some conditions may use.
type Scope struct {
	names     *condition.Scope // nil if it could not be made
	fieldHint string           // lists the fields
	kind      string           // what its conditions belong to
	own       condition.Fields // the arguments or facts that it declares
}

// RunbookScope is that of conditions which read evidence.
func (c *Context) RunbookScope() Scope {
	return Scope{
		names:     c.orFault(condition.NewScope(c.Readable, nil)),
		fieldHint: c.evidenceHint(),
		kind:      "runbook",
	}
}

// RuleScope is that of conditions which read evidence and a proposal's arguments.
func (c *Context) RuleScope(arguments condition.Fields) Scope {
	return Scope{
		names:     c.orFault(condition.NewScope(c.Readable, arguments)),
		fieldHint: document.Choices("args has", arguments.Names()) + "; " + c.evidenceHint(),
		kind:      "rule",
		own:       arguments,
	}
}

// FactScope is that of conditions which read a plan's facts, and nothing else.
func (c *Context) FactScope(facts condition.Fields, fieldHint string) Scope {
	return Scope{
		names:     c.orFault(condition.NewFactScope(facts)),
		fieldHint: fieldHint,
		kind:      "precheck",
		own:       facts,
	}
}

func (c *Context) evidenceHint() string {
	fields := document.Choices("trusted events have", c.Readable.Names())
	return fields + "; text and json fields cannot be read"
}

func (c *Context) orFault(names *condition.Scope, err error) *condition.Scope {
	if err != nil {
		c.Fault(c.Policy.At(), err.Error(), "")
	}
	return names
}

// Condition compiles the text of n, which messages say belongs to owner. It returns nil
// if there is no text, or a fault.
func (c *Context) Condition(owner string, n *document.Node, scope Scope) *condition.Condition {
	text, _ := n.Value.(string)
	if text == "" || scope.names == nil {
		return nil
	}
	compiled, problems := c.compileOnce(text, scope)
	for _, p := range problems {
		hint := conditionHint
		if p.Field != "" {
			hint = scope.fieldHint
		}
		c.Fault(n.Within(p.Offset), owner+": "+p.Message, hint)
	}
	if compiled == nil {
		return nil
	}
	for _, p := range compiled.Warnings() {
		c.Warn(n.Within(p.Offset), owner+": "+p.Message, warningHint)
	}
	return compiled
}

// A conditionKey is the same wherever a text means the same.
type conditionKey struct{ text, names string }

// compileOnce remembers what it compiles, since an alias can repeat a long condition
// hundreds of times.
func (c *Context) compileOnce(text string, scope Scope) (*condition.Condition, []condition.Problem) {
	key := conditionKey{text: text, names: scope.kind}
	for _, name := range scope.own.Names() {
		if strings.Contains(text, name) {
			key.names += fmt.Sprintf(" %q %q", name, scope.own[name].Kind)
		}
	}
	if compiled := c.conditions[key]; compiled != nil {
		return compiled, nil
	}
	compiled, problems := scope.names.Compile(text)
	c.conditions[key] = compiled
	return compiled, problems
}
