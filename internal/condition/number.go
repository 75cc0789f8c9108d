package condition

import (
	"math"
	"slices"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/types"
)

// Exact reports whether n is small enough that no whole number was rounded to
// it on the way in. 2^53 is not: 2^53+1 arrives as the same double.
func Exact(n float64) bool { return math.Abs(n) < 1<<53 }

// Functions of CEL that return or take whole numbers.
var (
	returnsInt = append([]string{"size", "int", "uint", "indexOf", "lastIndexOf"}, calendarMethods...)
	takesInt   = []string{"substring", "charAt"}
)

// rewriteNumbers turns every whole number in the tree into a double, the type of all
// numbers in JSON, so that value + 1 and size(events) == 2 both type-check. It returns
// a problem for each number that this would round.
func rewriteNumbers(tree *ast.AST) []Problem {
	r := numberRewriter{tree: tree, factory: ast.NewExprFactory(), lastID: ast.MaxID(tree)}
	ast.PostOrderVisit(tree.Expr(), ast.NewExprVisitor(func(e ast.Expr) {
		r.rewriteLiteral(e)
		r.rewriteCall(e)
	}))
	return r.problems
}

type numberRewriter struct {
	tree     *ast.AST
	factory  ast.ExprFactory
	lastID   int64
	problems []Problem
}

func (r *numberRewriter) rewriteLiteral(e ast.Expr) {
	switch literal := e.AsLiteral().(type) {
	case types.Int, types.Uint, types.Double:
		n, _ := literal.ConvertToType(types.DoubleType).(types.Double)
		if !Exact(float64(n)) {
			const message = "a number beyond ±2^53 would be rounded; compare it as a string"
			r.problems = append(r.problems, problemAt(r.tree, e, message))
		}
		e.SetKindCase(r.factory.NewLiteral(e.ID(), n))
	}
}

func (r *numberRewriter) rewriteCall(e ast.Expr) {
	call := e.AsCall()
	switch {
	case slices.Contains(returnsInt, call.FunctionName()):
		r.wrap(e, "double")
	case slices.Contains(takesInt, call.FunctionName()):
		for _, arg := range call.Args() {
			r.wrap(arg, "int")
		}
	}
}

// wrap turns e into function(e), in place.
func (r *numberRewriter) wrap(e ast.Expr, function string) {
	r.lastID++
	inner := r.factory.NewUnspecifiedExpr(r.lastID)
	inner.SetKindCase(e)
	position, _ := r.tree.SourceInfo().GetOffsetRange(e.ID())
	r.tree.SourceInfo().SetOffsetRange(r.lastID, position)
	e.SetKindCase(r.factory.NewCall(e.ID(), function, inner))
}
