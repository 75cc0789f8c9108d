package condition

import (
	"cmp"
	"slices"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
	"google.golang.org/protobuf/types/known/structpb"
)

// Most runbooks only ask whether some event's fields, or their differences, pass
// thresholds. On a few events such a condition is answered here, ten times sooner than
// by CEL. Whatever could be an error is left to CEL, which alone says what one means.

// These keep the work far below the cost limit, so that it need not be counted.
const (
	maxDirectEvents = 16
	maxDirectDepth  = 2
)

type verdict uint8

const (
	unsure verdict = iota
	yes
	no
	absent // it read a field that an event lacks; only guarded sees this
)

func verdictOf(holds bool) verdict {
	if holds {
		return yes
	}
	return no
}

// A frame is an input, and the events that the enclosing loops are at.
type frame struct {
	in     *Input
	events [maxDirectDepth]*Record
}

type (
	test func(frame) verdict
	// An operand yields a value only along with yes.
	operand[T any] func(frame) (T, verdict)
)

// A directScope is the names of the enclosing loops' events. Its methods return nil
// for what they cannot answer.
type directScope []string

func compileDirect(e ast.Expr) test {
	return settled(directScope(nil).test(e), unsure)
}

// settled gives a test another verdict for when it reads an absent field.
func settled(t test, otherwise verdict) test {
	if t == nil {
		return nil
	}
	return func(f frame) verdict {
		if v := t(f); v != absent {
			return v
		}
		return otherwise
	}
}

func (s directScope) test(e ast.Expr) test {
	if list, event, inner := splitExists(e); inner != nil {
		return s.exists(list, event, inner)
	}
	call := e.AsCall()
	switch op, args := call.FunctionName(), call.Args(); op {
	case operators.LogicalAnd:
		return either(s.test(args[0]), s.test(args[1]), yes)
	case operators.LogicalOr:
		return either(s.test(args[0]), s.test(args[1]), no)
	case matchFunction:
		return settled(s.test(args[0]), verdictOf(args[1].AsLiteral() == types.True))
	case operators.Equals, operators.NotEquals, operators.Less, operators.LessEquals, operators.Greater, operators.GreaterEquals:
		if t := compare(op, s.number(args[0]), s.number(args[1])); t != nil {
			return t
		}
		return compare(op, s.text(args[0]), s.text(args[1]))
	}
	return nil
}

// either is && or ||: it goes on to the right only on one verdict of the left.
func either(left, right test, goOn verdict) test {
	if left, right = settled(left, unsure), settled(right, unsure); left == nil || right == nil {
		return nil
	}
	return func(f frame) verdict {
		if v := left(f); v != goOn {
			return v
		}
		return right(f)
	}
}

func (s directScope) exists(list, event string, e ast.Expr) test {
	depth := len(s)
	if depth == maxDirectDepth || slices.Contains(s, event) || event == varEvents || event == varLatest {
		return nil
	}
	inner := settled(append(slices.Clip(s), event).test(e), unsure)
	if inner == nil {
		return nil
	}
	return func(f frame) verdict {
		events := f.in.Events
		if list == varLatest {
			events = f.in.Latest
		}
		for _, f.events[depth] = range events {
			if v := inner(f); v != no {
				return v
			}
		}
		return no
	}
}

// holdsAt says whether an operator holds when the left is less, equal and greater.
var holdsAt = map[string][3]bool{
	operators.Less: {true, false, false}, operators.LessEquals: {true, true, false}, operators.Equals: {false, true, false},
	operators.Greater: {false, false, true}, operators.GreaterEquals: {false, true, true}, operators.NotEquals: {true, false, true},
}

func compare[T cmp.Ordered](op string, left, right operand[T]) test {
	if left == nil || right == nil {
		return nil
	}
	holds := holdsAt[op]
	return func(f frame) verdict {
		x, y, v := both(f, left, right)
		if v != yes {
			return v
		}
		return verdictOf(holds[1+cmp.Compare(x, y)])
	}
}

func both[T any](f frame, left, right operand[T]) (x, y T, _ verdict) {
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
	switch call := e.AsCall(); call.FunctionName() {
	case operators.Add, operators.Subtract:
		left, right, sign := s.number(call.Args()[0]), s.number(call.Args()[1]), 1.0
		if left == nil || right == nil {
			return nil
		} else if call.FunctionName() == operators.Subtract {
			sign = -1
		}
		return func(f frame) (float64, verdict) {
			x, y, v := both(f, left, right)
			sum, ok := smallSum(x, sign*y)
			if !ok {
				v = unsure
			}
			return sum, v
		}
	case "double": // as rewriteNumbers has wrapped size(events)
		if size := call.Args()[0].AsCall(); size.FunctionName() == "size" && len(size.Args()) == 1 && size.Args()[0].AsIdent() == varEvents {
			return func(f frame) (float64, verdict) { return float64(len(f.in.Events)), yes }
		}
	}
	return field(s, e, func(v *structpb.Value) (float64, bool) {
		_, ok := v.Kind.(*structpb.Value_NumberValue)
		return v.GetNumberValue(), ok && Exact(v.GetNumberValue())
	})
}

func (s directScope) text(e ast.Expr) operand[string] {
	if text, ok := e.AsLiteral().(types.String); ok {
		return func(frame) (string, verdict) { return string(text), yes }
	}
	return field(s, e, func(v *structpb.Value) (string, bool) {
		_, ok := v.Kind.(*structpb.Value_StringValue)
		return v.GetStringValue(), ok
	})
}

func field[T any](s directScope, e ast.Expr, read func(*structpb.Value) (T, bool)) operand[T] {
	selection := e.AsSelect()
	if e.Kind() != ast.SelectKind || selection.IsTestOnly() {
		return nil
	}
	depth, name := slices.Index(s, selection.Operand().AsIdent()), selection.FieldName()
	if depth < 0 {
		return nil
	}
	return func(f frame) (value T, _ verdict) {
		if f.events[depth].isUnknown(name) {
			return value, unsure
		}
		v := f.events[depth].field(name)
		if v == nil {
			return value, absent
		}
		if value, ok := read(v); ok {
			return value, yes
		}
		return value, unsure
	}
}
