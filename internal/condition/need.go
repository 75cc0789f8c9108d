package condition

import (
	"slices"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
)

// A Fact is that some item has a string field with a value.
type Fact struct{ Field, Value string }

// A Need is met if any one of its facts is so.
type Need []Fact

// Needs returns what the condition's text shows that it cannot do without. While one
// of them is unmet, Holds says false with no error, so asking it can be skipped. That
// follows CEL's rule that false && x is false even if x fails, and extends it to an x
// that would pass the cost limit. An unknown value may meet any need.
func (c *Condition) Needs() []Need { return c.needs }

func (n Need) unmet(items []*Record) bool {
	for _, item := range items {
		if slices.ContainsFunc(n, item.mayShow) {
			return false
		}
	}
	return true
}

// mayShow reports whether the fact is so of r, or would be for some unknown value.
func (r *Record) mayShow(f Fact) bool {
	return r.isUnknown(f.Field) || r.sent.GetFields()[f.Field].GetStringValue() == f.Value
}

func needs(e ast.Expr) []Need {
	return combineNeeds(e, func(e ast.Expr) []Need {
		_, item, predicate := splitExists(e)
		if predicate == nil {
			return nil
		}
		return combineNeeds(predicate, func(e ast.Expr) []Need { return equalityNeeds(e, item) })
	})
}

// combineNeeds follows && and ||, and asks leaf for the needs of whatever else it meets.
func combineNeeds(e ast.Expr, leaf func(ast.Expr) []Need) []Need {
	call := e.AsCall()
	op := call.FunctionName()
	if op != operators.LogicalAnd && op != operators.LogicalOr {
		return leaf(e)
	}
	left := combineNeeds(call.Args()[0], leaf)
	right := combineNeeds(call.Args()[1], leaf)
	if op == operators.LogicalAnd {
		return slices.Concat(left, right)
	}
	if left == nil || right == nil {
		return nil
	}
	return []Need{slices.Concat(left[0], right[0])}
}

// splitExists takes apart events.exists(item, predicate), or the same on latest. The
// predicate is nil if e is anything else.
func splitExists(e ast.Expr) (list, item string, predicate ast.Expr) {
	if e.Kind() != ast.ComprehensionKind {
		return "", "", nil
	}
	loop := e.AsComprehension()
	list = loop.IterRange().AsIdent()
	if list != varEvents && list != varLatest {
		return "", "", nil
	}
	// No other macro starts from false and goes on with ||.
	step := loop.LoopStep().AsCall()
	if loop.AccuInit().AsLiteral() != types.False || step.FunctionName() != operators.LogicalOr {
		return "", "", nil
	}
	return list, loop.IterVar(), step.Args()[1]
}

// equalityNeeds returns the need of item.field == "a", or of item.field in ["a", "b"],
// as guard has wrapped them.
func equalityNeeds(e ast.Expr, item string) []Need {
	guarded := e.AsCall()
	if guarded.FunctionName() != matchFunction || guarded.Args()[1].AsLiteral() != types.False {
		return nil
	}
	field, values := splitEquality(guarded.Args()[0].AsCall())
	if len(values) == 0 || field.Kind() != ast.SelectKind {
		return nil
	}
	selection := field.AsSelect()
	if selection.IsTestOnly() || selection.Operand().AsIdent() != item {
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

// splitEquality takes apart subject == value, either way round, or subject in [values].
// There are no values if call is anything else.
func splitEquality(call ast.CallExpr) (subject ast.Expr, values []ast.Expr) {
	args := call.Args()
	switch {
	case call.FunctionName() == operators.In:
		return args[0], args[1].AsList().Elements()
	case call.FunctionName() != operators.Equals:
		return nil, nil
	case args[0].Kind() == ast.LiteralKind:
		return args[1], args[:1]
	}
	return args[0], args[1:]
}
