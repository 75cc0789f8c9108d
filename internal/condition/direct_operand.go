package condition

import (
	"slices"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
	"google.golang.org/protobuf/types/known/structpb"
)

// An operand is one side of a direct comparison. It yields a value only along with yes.
type operand[T any] func(frame) (T, verdict)

func readBoth[T any](f frame, left, right operand[T]) (x, y T, _ verdict) {
	x, first := left(f)
	y, second := right(f)
	if first == unsure || second == unsure {
		return x, y, unsure
	}
	return x, y, max(first, second) // absent, unless both are yes
}

func (s directScope) number(e ast.Expr) operand[float64] {
	if n, ok := e.AsLiteral().(types.Double); ok {
		return func(frame) (float64, verdict) { return float64(n), yes }
	}
	call := e.AsCall()
	switch {
	case call.FunctionName() == operators.Add:
		return s.sum(call.Args(), 1)
	case call.FunctionName() == operators.Subtract:
		return s.sum(call.Args(), -1)
	case isItemCount(call):
		return func(f frame) (float64, verdict) { return float64(len(f.in.Events)), yes }
	}
	return fieldOperand(s, e, func(v *structpb.Value) (float64, bool) {
		_, ok := v.Kind.(*structpb.Value_NumberValue)
		return v.GetNumberValue(), ok && Exact(v.GetNumberValue())
	})
}

// sum is the first of two terms, plus sign times the second.
func (s directScope) sum(terms []ast.Expr, sign float64) operand[float64] {
	left, right := s.number(terms[0]), s.number(terms[1])
	if left == nil || right == nil {
		return nil
	}
	return func(f frame) (float64, verdict) {
		x, y, v := readBoth(f, left, right)
		sum, ok := smallSum(x, sign*y)
		if !ok {
			return sum, unsure
		}
		return sum, v
	}
}

// isItemCount reports whether call is size(events), as rewriteNumbers has wrapped it.
func isItemCount(call ast.CallExpr) bool {
	if call.FunctionName() != "double" {
		return false
	}
	size := call.Args()[0].AsCall()
	args := size.Args()
	return size.FunctionName() == "size" && len(args) == 1 && args[0].AsIdent() == varEvents
}

func (s directScope) text(e ast.Expr) operand[string] {
	if text, ok := e.AsLiteral().(types.String); ok {
		return func(frame) (string, verdict) { return string(text), yes }
	}
	return fieldOperand(s, e, func(v *structpb.Value) (string, bool) {
		_, ok := v.Kind.(*structpb.Value_StringValue)
		return v.GetStringValue(), ok
	})
}

// fieldOperand returns nil unless e is a field of the item of an enclosing loop.
func fieldOperand[T any](
	s directScope,
	e ast.Expr,
	read func(*structpb.Value) (T, bool),
) operand[T] {
	selection := e.AsSelect()
	if e.Kind() != ast.SelectKind || selection.IsTestOnly() {
		return nil
	}
	depth := slices.Index(s, selection.Operand().AsIdent())
	if depth < 0 {
		return nil
	}
	name := selection.FieldName()
	return func(f frame) (T, verdict) {
		var none T
		item := f.items[depth]
		if item.isUnknown(name) {
			return none, unsure
		}
		v := item.field(name)
		if v == nil {
			return none, absent
		}
		value, ok := read(v)
		if !ok {
			return none, unsure
		}
		return value, yes
	}
}
