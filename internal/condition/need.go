package condition

import (
	"slices"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
)

// A Fact is that some event has a string field with a value.
type Fact struct{ Field, Value string }

// A Need is met if any one of its facts is so.
type Need []Fact

// Needs returns what the condition's text shows that it cannot do without. While one
// of them is unmet, Holds says false with no error, so asking it can be skipped. That
// follows CEL's rule that false && x is false even if x fails, and extends it to an x
// that would pass the cost limit. An unknown value may meet any need.
func (c *Condition) Needs() []Need { return c.needs }

func (n Need) unmet(events []*Record) bool {
	for _, event := range events {
		mayMeet := func(f Fact) bool {
			return event.isUnknown(f.Field) || event.sent.GetFields()[f.Field].GetStringValue() == f.Value
		}
		if slices.ContainsFunc(n, mayMeet) {
			return false
		}
	}
	return true
}

func needs(e ast.Expr) []Need {
	return combine(e, func(e ast.Expr) []Need {
		if _, event, test := existence(e); test != nil {
			return combine(test, func(e ast.Expr) []Need { return equality(e, event) })
		}
		return nil
	})
}

// combine follows && and ||, and asks leaf for the needs of whatever else it meets.
func combine(e ast.Expr, leaf func(ast.Expr) []Need) []Need {
	switch call := e.AsCall(); call.FunctionName() {
	case operators.LogicalAnd:
		return slices.Concat(combine(call.Args()[0], leaf), combine(call.Args()[1], leaf))
	case operators.LogicalOr:
		left, right := combine(call.Args()[0], leaf), combine(call.Args()[1], leaf)
		if left == nil || right == nil {
			return nil
		}
		return []Need{slices.Concat(left[0], right[0])}
	}
	return leaf(e)
}

// existence takes apart events.exists(event, test), or the same on latest. No other
// macro starts from false and goes on with ||.
func existence(e ast.Expr) (list, event string, test ast.Expr) {
	loop := e.AsComprehension()
	if e.Kind() != ast.ComprehensionKind || !slices.Contains([]string{varEvents, varLatest}, loop.IterRange().AsIdent()) {
		return "", "", nil
	}
	if step := loop.LoopStep().AsCall(); loop.AccuInit().AsLiteral() == types.False && step.FunctionName() == operators.LogicalOr {
		return loop.IterRange().AsIdent(), loop.IterVar(), step.Args()[1]
	}
	return "", "", nil
}

// equality returns the need of event.field == "a", or of event.field in ["a", "b"],
// as guard has wrapped them.
func equality(e ast.Expr, event string) []Need {
	if e.AsCall().FunctionName() != matchFunction || e.AsCall().Args()[1].AsLiteral() != types.False {
		return nil
	}
	var field ast.Expr
	var values []ast.Expr
	switch test := e.AsCall().Args()[0].AsCall(); {
	case test.FunctionName() == operators.In:
		field, values = test.Args()[0], test.Args()[1].AsList().Elements()
	case test.FunctionName() != operators.Equals:
		return nil
	case test.Args()[0].Kind() == ast.LiteralKind:
		field, values = test.Args()[1], test.Args()[:1]
	default:
		field, values = test.Args()[0], test.Args()[1:]
	}
	selection := field.AsSelect()
	if len(values) == 0 || field.Kind() != ast.SelectKind || selection.IsTestOnly() || selection.Operand().AsIdent() != event {
		return nil
	}
	var need Need
	for _, value := range values {
		text, ok := value.AsLiteral().(types.String)
		if !ok {
			return nil
		}
		need = append(need, Fact{selection.FieldName(), string(text)})
	}
	return []Need{need}
}
