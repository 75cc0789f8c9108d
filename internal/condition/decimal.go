package condition

import (
	"math"
	"math/big"
	"strconv"

	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
	"cel.dev/cel-go/interpreter"
)

// decimalArithmetic makes the operators work on numbers as they were written.
// In binary, 78.9 - 70.9 is a little more than 8, and would pass a threshold
// that the reading only meets. It also checks what double() yields, since that
// is how a large number could come in from a string.
func decimalArithmetic(node interpreter.InterpretableV2) (interpreter.InterpretableV2, error) {
	call, ok := node.(interpreter.InterpretableCall)
	if !ok {
		return node, nil
	}
	var eval func(args ...ref.Val) ref.Val
	switch op := call.Function(); op {
	case operators.Add, operators.Subtract, operators.Multiply, operators.Divide, operators.Modulo:
		eval = func(args ...ref.Val) ref.Val { return operate(op, args[0], args[1]) }
	case "double":
		eval = func(args ...ref.Val) ref.Val {
			return requireExact(args[0].ConvertToType(types.DoubleType))
		}
	default:
		return node, nil
	}
	decimal := interpreter.NewCall(call.ID(), call.Function(), call.OverloadID(), call.Args(), eval)
	return decimal, nil
}

func requireExact(v ref.Val) ref.Val {
	if n, ok := v.(types.Double); ok && !Exact(float64(n)) {
		return types.WrapErr(ErrLargeNumber)
	}
	return v
}

func operate(op string, left, right ref.Val) ref.Val {
	x, xOK := left.(types.Double)
	y, yOK := right.(types.Double)
	if xOK && yOK {
		return requireExact(calculate(op, float64(x), float64(y)))
	}
	if adder, ok := left.(traits.Adder); ok && op == operators.Add {
		return adder.Add(right)
	}
	if subtractor, ok := left.(traits.Subtractor); ok && op == operators.Subtract {
		return subtractor.Subtract(right)
	}
	return types.NoSuchOverloadErr()
}

// smallSum adds ordinary readings, the common case, which need no big numbers.
func smallSum(x, y float64) (sum float64, ok bool) {
	a, b := math.Round(x*1e6), math.Round(y*1e6) // in millionths
	ok = a/1e6 == x && b/1e6 == y && math.Abs(a)+math.Abs(b) < 1e15
	return (a + b) / 1e6, ok
}

func calculate(op string, x, y float64) ref.Val {
	if op == operators.Subtract {
		op = operators.Add
		y = -y
	}
	if sum, ok := smallSum(x, y); ok && op == operators.Add {
		return types.Double(sum)
	}
	a, b := Decimal(x), Decimal(y)
	switch {
	case a == nil || b == nil:
		return types.WrapErr(ErrLargeNumber)
	case op == operators.Add:
		a.Add(a, b)
	case op == operators.Multiply:
		a.Mul(a, b)
	case y == 0:
		return types.WrapErr(errDivision)
	case op == operators.Divide:
		a.Quo(a, b)
	default: // the remainder
		q := new(big.Rat).Quo(a, b)
		truncated := new(big.Int).Quo(q.Num(), q.Denom())
		q.SetInt(truncated)
		q.Mul(q, b)
		a.Sub(a, q)
	}
	result, _ := a.Float64()
	return types.Double(result)
}

// Decimal returns the shortest decimal that reads as n, or nil if n is not finite.
func Decimal(n float64) *big.Rat {
	r, _ := new(big.Rat).SetString(strconv.FormatFloat(n, 'g', -1, 64))
	return r
}
