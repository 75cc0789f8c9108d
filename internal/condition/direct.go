package condition

import (
	"cmp"
	"slices"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
)

// Most runbooks only ask whether some item's fields, or their differences, pass
// thresholds. On a few items such a condition is answered here, ten times sooner than
// by CEL. Whatever could be an error is left to CEL, which alone says what one means.

// These keep the work far below the cost limit, so that it need not be counted.
const (
	maxDirectItems = 16
	maxDirectDepth = 2
)

type verdict uint8

const (
	unsure verdict = iota
	yes
	no
	absent // it read a field that an item lacks; only a guard makes a yes or a no of this
)

func verdictOf(holds bool) verdict {
	if holds {
		return yes
	}
	return no
}

// A frame is an input, and the items that the enclosing loops are at.
type frame struct {
	in    *Input
	items [maxDirectDepth]*Record
}

type test func(frame) verdict

// A directScope is the names of the enclosing loops' items. Its methods return nil
// for what they cannot answer.
type directScope []string

// compileDirect returns nil if only CEL can answer e.
func compileDirect(e ast.Expr) test {
	var outermost directScope
	return ifAbsent(outermost.test(e), unsure)
}

// ifAbsent gives a test another verdict for when it reads an absent field.
func ifAbsent(t test, instead verdict) test {
	if t == nil {
		return nil
	}
	return func(f frame) verdict {
		if v := t(f); v != absent {
			return v
		}
		return instead
	}
}

func (s directScope) test(e ast.Expr) test {
	if list, item, predicate := splitExists(e); predicate != nil {
		return s.exists(list, item, predicate)
	}
	call := e.AsCall()
	op, args := call.FunctionName(), call.Args()
	switch op {
	case operators.LogicalAnd:
		return shortCircuit(s.test(args[0]), s.test(args[1]), yes)
	case operators.LogicalOr:
		return shortCircuit(s.test(args[0]), s.test(args[1]), no)
	case matchFunction:
		otherwise := verdictOf(args[1].AsLiteral() == types.True)
		return ifAbsent(s.test(args[0]), otherwise)
	case operators.Equals, operators.NotEquals,
		operators.Less, operators.LessEquals,
		operators.Greater, operators.GreaterEquals:
		if t := compare(op, s.number(args[0]), s.number(args[1])); t != nil {
			return t
		}
		return compare(op, s.text(args[0]), s.text(args[1]))
	}
	return nil
}

// shortCircuit is && or ||: it goes on to the right only on one verdict of the left.
func shortCircuit(left, right test, goOn verdict) test {
	if left == nil || right == nil {
		return nil
	}
	first := ifAbsent(left, unsure)
	second := ifAbsent(right, unsure)
	return func(f frame) verdict {
		if v := first(f); v != goOn {
			return v
		}
		return second(f)
	}
}

func (s directScope) exists(list, item string, predicate ast.Expr) test {
	depth := len(s)
	shadows := slices.Contains(s, item) || item == varEvents || item == varLatest
	if depth == maxDirectDepth || shadows {
		return nil
	}
	inner := append(slices.Clip(s), item)
	matches := ifAbsent(inner.test(predicate), unsure)
	if matches == nil {
		return nil
	}
	return func(f frame) verdict {
		records := f.in.Events
		if list == varLatest {
			records = f.in.Latest
		}
		for _, record := range records {
			f.items[depth] = record
			if v := matches(f); v != no {
				return v
			}
		}
		return no
	}
}

// holdsAt says whether an operator holds when the left is less, equal and greater.
var holdsAt = map[string][3]bool{
	operators.Less:          {true, false, false},
	operators.LessEquals:    {true, true, false},
	operators.Equals:        {false, true, false},
	operators.Greater:       {false, false, true},
	operators.GreaterEquals: {false, true, true},
	operators.NotEquals:     {true, false, true},
}

func compare[T cmp.Ordered](op string, left, right operand[T]) test {
	if left == nil || right == nil {
		return nil
	}
	holds := holdsAt[op]
	return func(f frame) verdict {
		x, y, v := readBoth(f, left, right)
		if v != yes {
			return v
		}
		return verdictOf(holds[1+cmp.Compare(x, y)])
	}
}
