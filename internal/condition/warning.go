package condition

import (
	"fmt"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
)

// warnings finds the folders, domains and hosts in a condition that nothing can match.
// Released packs may hold them, so they are no faults.
func warnings(tree *ast.AST) (found []Problem) {
	check := func(e ast.Expr, isValid func(string) bool, complaint string) {
		text, isText := e.AsLiteral().(types.String)
		if isText && !isValid(string(text)) {
			found = append(found, problemAt(tree, e, fmt.Sprintf("%q %s", text, complaint)))
		}
	}
	ast.PostOrderVisit(tree.Expr(), ast.NewExprVisitor(func(e ast.Expr) {
		call := e.AsCall()
		args := call.Args()
		switch call.FunctionName() {
		case "inFolder":
			check(args[0], isFolder, "is not a plain absolute path, so inFolder is always an error")
		case "inDomain":
			check(args[0], isDomain, "is not a plain host name, so inDomain is always an error")
		case operators.Equals, operators.NotEquals, operators.In:
			for _, other := range comparedWithHost(args[0], args[1]) {
				check(other, isHost, "is nothing that urlHost returns, so it never matches")
			}
		}
	}))
	return found
}

// comparedWithHost returns the other side of a comparison with urlHost(), if it is one.
func comparedWithHost(left, right ast.Expr) []ast.Expr {
	switch {
	case right.AsCall().FunctionName() == "urlHost":
		return []ast.Expr{left}
	case left.AsCall().FunctionName() != "urlHost":
		return nil
	case right.Kind() == ast.ListKind:
		return right.AsList().Elements()
	}
	return []ast.Expr{right}
}

func isFolder(text string) bool {
	_, err := folderParts(text)
	return err == nil
}

func isDomain(text string) bool {
	_, ok := plainHost(text)
	return ok
}

func isHost(text string) bool {
	host, ok := plainHost(text)
	return ok && host == text
}
