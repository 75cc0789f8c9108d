package compile

import (
	"cmp"
	"fmt"
	"strings"

	"example.com/interlock/internal/condition"
	"example.com/interlock/internal/document"
	"example.com/interlock/internal/packspec"
)

const (
	conditionHint = `a condition is CEL, such as events.exists(e, e.metric == "load" && e.value > 5)`
	letHint       = `a let in a string is CEL, so plain text needs quotes of its own, as in region: '"eu"'`
	warningHint   = `write it in full and with no wildcard, such as "/srv/app" or "example.com"; ` +
		`inFolder and inDomain cover all that is under it`
)

// Condition compiles the text of n, which messages say belongs to owner. It returns nil
// if there is no text, or a fault.
func (c *Context) Condition(owner string, n *document.Node, scope Scope) *condition.Condition {
	return c.expression(owner, n, scope, false)
}

// StringExpression is Condition for an expression whose value is a string.
func (c *Context) StringExpression(owner string, n *document.Node, scope Scope) *condition.Condition {
	return c.expression(owner, n, scope, true)
}

func (c *Context) expression(
	owner string, n *document.Node, scope Scope, isString bool,
) *condition.Condition {
	text, _ := n.Value.(string)
	if text == "" || scope.names == nil {
		return nil
	}
	expanded, problems := c.lets.Expand(text)
	for _, p := range problems {
		c.problem(owner, n, scope, p)
	}
	if expanded == nil {
		return nil
	}
	compiled, problems := c.compileOnce(expanded.Text(), scope, isString)
	for _, p := range problems {
		c.problem(owner, n, scope, expanded.Locate(p))
	}
	if compiled == nil {
		return nil
	}
	for _, p := range compiled.Warnings() {
		c.Warn(c.positionOf(expanded.Locate(p), n), owner+": "+p.Message, warningHint)
	}
	return compiled
}

// problem reports a fault once, however many actions share the text that has it.
func (c *Context) problem(owner string, n *document.Node, scope Scope, p condition.Problem) {
	fault := document.Error{Position: c.positionOf(p, n), Message: p.Message}
	if c.reported[fault] {
		return
	}
	c.reported[fault] = true
	hint := conditionHint
	if p.Let != "" {
		owner, hint = "let "+p.Let+", in "+owner, letHint
	}
	if p.Field != "" {
		hint = scope.fieldHint
	}
	c.Fault(fault.Position, owner+": "+p.Message, cmp.Or(p.Hint, hint))
}

func (c *Context) positionOf(p condition.Problem, n *document.Node) document.Position {
	if p.Let != "" {
		n = c.Policy.Node("let", p.Let)
	}
	return n.Within(p.Offset)
}

// A conditionKey is the same wherever a text means the same.
type conditionKey struct {
	text, names string
	isString    bool
}

// compileOnce remembers what it compiles, since an alias or a shared rule can repeat a long
// condition hundreds of times.
func (c *Context) compileOnce(
	text string, scope Scope, isString bool,
) (*condition.Condition, []condition.Problem) {
	key := conditionKey{text: text, names: scope.kind, isString: isString}
	for _, name := range scope.own.Names() {
		if strings.Contains(text, name) {
			key.names += fmt.Sprintf(" %q %q", name, scope.own[name].Kind)
		}
	}
	if compiled := c.conditions[key]; compiled != nil {
		return compiled, nil
	}
	compile := scope.names.Compile
	if isString {
		compile = scope.names.CompileString
	}
	compiled, problems := compile(text)
	c.conditions[key] = compiled
	return compiled, problems
}

// CheckLets checks the names of the pack's lets. Their texts are checked where they are used,
// so call it after every condition has been compiled.
func (c *Context) CheckLets() {
	for _, name := range packspec.Names(c.Policy.Let) {
		at := c.Policy.KeyAt("let", name)
		switch {
		case condition.IsBuiltIn(name):
			c.Fault(at, "let "+name+": conditions have this name already", "choose another")
		case !condition.IsName(name):
			c.Fault(at, fmt.Sprintf("%q cannot name a let", name), NameHint)
		case !c.lets.IsUsed(name):
			c.WarnOfUnused(at, "let "+name+" is not used, and so not checked",
				"use it in a condition, or remove it")
		}
	}
}

// NameHint says what can name something that conditions read.
const NameHint = "use letters, digits and _, as in office_hours, and no word of CEL's own"
