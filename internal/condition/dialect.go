package condition

import (
	"errors"
	"math"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/parser"
)

// matchFunction(test, otherwise) is test, or otherwise if test read an absent
// field. No author can write its name.
const matchFunction = "@match"

// presentFunction(has(x), x) is has(x), or an error if x is unknown.
const presentFunction = "@present"

// dialect declares what the rewritten expressions need.
func dialect() []cel.EnvOption {
	element := cel.TypeParamType("E")
	return []cel.EnvOption{
		cel.Macros(
			matching(operators.Exists, parser.MakeExists),
			matching(operators.ExistsOne, parser.MakeExistsOne),
			matching(operators.All, parser.MakeAll),
			matching(operators.Filter, parser.MakeFilter),
			cel.GlobalMacro(operators.Has, 1, has),
		),
		cel.Function(presentFunction, cel.Overload("present", []*cel.Type{cel.BoolType, cel.DynType}, cel.BoolType,
			cel.OverloadIsNonStrict(), cel.BinaryBinding(present))),
		cel.Function(matchFunction, cel.Overload("match", []*cel.Type{cel.BoolType, cel.BoolType}, cel.BoolType,
			cel.OverloadIsNonStrict(), cel.BinaryBinding(match))),
		cel.Function(operators.Modulo, cel.Overload("modulo_double", []*cel.Type{cel.DoubleType, cel.DoubleType}, cel.DoubleType)),
		cel.Function(operators.Index, cel.Overload("index_list_double", []*cel.Type{cel.ListType(element), cel.DoubleType}, element)),
	}
}

func match(test, otherwise ref.Val) ref.Val {
	if err, ok := test.(*types.Err); ok && errors.Is(err, errAbsent) {
		return otherwise
	}
	return test
}

// has is the standard macro, except that it does not vouch for an unknown field.
func has(h cel.MacroExprFactory, target ast.Expr, args []ast.Expr) (ast.Expr, *common.Error) {
	value := h.Copy(args[0])
	test, err := parser.MakeHas(h, target, args)
	if err != nil {
		return nil, err
	}
	return h.NewCall(presentFunction, test, value), nil
}

func present(test, value ref.Val) ref.Val {
	if err, ok := value.(*types.Err); ok && errors.Is(err, ErrUnknown) {
		return value
	}
	return test
}

// matching is a standard macro whose predicate tolerates absent fields.
func matching(name string, expand cel.MacroFactory) cel.Macro {
	return cel.ReceiverMacro(name, 2, func(h cel.MacroExprFactory, list ast.Expr, args []ast.Expr) (ast.Expr, *common.Error) {
		return expand(h, list, []ast.Expr{args[0], guard(h, args[1], false)})
	})
}

// guard makes each test in a predicate count against the match when it reads an
// absent field, so that neither e.x > 5 nor !(e.x > 5) matches an event with no
// x. Guarding the tests one by one keeps an absence from masking a real error
// elsewhere in the predicate.
func guard(h cel.MacroExprFactory, e ast.Expr, negated bool) ast.Expr {
	switch call := e.AsCall(); call.FunctionName() {
	case operators.LogicalAnd, operators.LogicalOr:
		return h.NewCall(call.FunctionName(), guard(h, call.Args()[0], negated), guard(h, call.Args()[1], negated))
	case operators.LogicalNot:
		return h.NewCall(operators.LogicalNot, guard(h, call.Args()[0], !negated))
	}
	return h.NewCall(matchFunction, e, h.NewLiteral(types.Bool(negated)))
}

// Functions of CEL that return or take whole numbers.
var (
	returnsInt = map[string]bool{
		"size": true, "int": true, "uint": true, "indexOf": true, "lastIndexOf": true,
		"getFullYear": true, "getMonth": true, "getDate": true, "getDayOfYear": true, "getDayOfMonth": true,
		"getDayOfWeek": true, "getHours": true, "getMinutes": true, "getSeconds": true, "getMilliseconds": true,
	}
	takesInt = map[string]bool{"substring": true, "charAt": true}
)

// rewrite turns every whole number in the tree into a double, the type of all
// numbers in JSON, so that value + 1 and size(events) == 2 both type-check.
func rewrite(tree *ast.AST) (found []Problem) {
	factory, id := ast.NewExprFactory(), ast.MaxID(tree)
	convert := func(e ast.Expr, to string) {
		id++
		inner := factory.NewUnspecifiedExpr(id)
		inner.SetKindCase(e)
		position, _ := tree.SourceInfo().GetOffsetRange(e.ID())
		tree.SourceInfo().SetOffsetRange(id, position)
		e.SetKindCase(factory.NewCall(e.ID(), to, inner))
	}
	ast.PostOrderVisit(tree.Expr(), ast.NewExprVisitor(func(e ast.Expr) {
		switch literal := e.AsLiteral().(type) {
		case types.Int, types.Uint, types.Double:
			n, _ := literal.ConvertToType(types.DoubleType).(types.Double)
			if !Exact(float64(n)) {
				position, _ := tree.SourceInfo().GetOffsetRange(e.ID())
				found = append(found, Problem{Offset: int(position.Start), Message: "a number beyond ±2^53 would be rounded; compare it as a string"})
			}
			e.SetKindCase(factory.NewLiteral(e.ID(), n))
		}
		switch call := e.AsCall(); {
		case returnsInt[call.FunctionName()]:
			convert(e, "double")
		case takesInt[call.FunctionName()]:
			for _, arg := range call.Args() {
				convert(arg, "int")
			}
		}
	}))
	return found
}

// Exact reports whether n is small enough that no whole number was rounded to
// it on the way in. 2^53 is not: 2^53+1 arrives as the same double.
func Exact(n float64) bool { return math.Abs(n) < 1<<53 }
