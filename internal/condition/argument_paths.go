package condition

import (
	"slices"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
)

// An ArgumentPath is a value in a call's arguments that an expression names, as args.a["b"] does.
type ArgumentPath struct {
	Keys []string
	// MayBeAbsent says that the expression asks whether it, or an object around it, is there.
	// To read any other that is absent is an error.
	MayBeAbsent bool
}

// ArgumentPaths returns those of a text that has compiled, with its lets written out. It leaves
// out an object that is only asked for on the way to a member, and args as a whole.
func ArgumentPaths(text string) (paths []ArgumentPath) {
	tree, _ := parseAsWritten(text)
	if tree == nil {
		return nil
	}
	var read, asked [][]string
	for _, e := range ast.MatchDescendants(ast.NavigateAST(tree), ast.KindMatcher(ast.IdentKind)) {
		if e.AsIdent() != varArgs {
			continue
		}
		switch keys, isAsked := pathFrom(e); {
		case isAsked:
			asked = append(asked, keys)
		case len(keys) > 0:
			read = append(read, keys)
		}
	}
	all := slices.Concat(read, asked)
	for _, keys := range asked {
		leadsOn := func(other []string) bool { return len(other) > len(keys) && startsWith(other, keys) }
		if !slices.ContainsFunc(all, leadsOn) {
			read = append(read, keys)
		}
	}
	for _, keys := range read {
		isAround := func(outer []string) bool { return startsWith(keys, outer) }
		paths = append(paths, ArgumentPath{Keys: keys, MayBeAbsent: slices.ContainsFunc(asked, isAround)})
	}
	return paths
}

// pathFrom returns the keys that follow a name, and whether they end in a test of presence.
func pathFrom(e ast.NavigableExpr) (keys []string, isAsked bool) {
	for outer, ok := e.Parent(); ok; outer, ok = outer.Parent() {
		call := outer.AsCall()
		switch function, operands := call.FunctionName(), call.Args(); {
		case outer.Kind() == ast.SelectKind:
			keys = append(keys, outer.AsSelect().FieldName())
		case function == operators.Index && isStringLiteral(operands[1]):
			keys = append(keys, operands[1].AsLiteral().Value().(string))
		case function == operators.In && isStringLiteral(operands[0]):
			return append(keys, operands[0].AsLiteral().Value().(string)), true
		default:
			return keys, function == operators.Has
		}
	}
	return keys, false
}

func isStringLiteral(e ast.Expr) bool {
	if e.Kind() != ast.LiteralKind {
		return false
	}
	_, isString := e.AsLiteral().Value().(string)
	return isString
}

func startsWith(keys, start []string) bool {
	return len(keys) >= len(start) && slices.Equal(keys[:len(start)], start)
}
