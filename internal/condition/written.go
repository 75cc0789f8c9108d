package condition

import (
	"slices"

	"cel.dev/cel-go/common"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/parser"
)

// parseAsWritten parses text with no macros, so that its tree can be mapped back to it.
func parseAsWritten(text string) (*ast.AST, []Problem) {
	p, err := parser.NewParser(parser.EnableIdentEscapeSyntax(true))
	if err != nil {
		return nil, []Problem{{Message: err.Error()}}
	}
	tree, issues := p.Parse(common.NewTextSource(text))
	if found := issues.GetErrors(); len(found) > 0 {
		return nil, problems(text, found)
	}
	return tree, nil
}

// loops are the methods whose first argument names an element, for the others to use.
var loops = []string{
	operators.Exists, operators.ExistsOne, operators.All, operators.Filter, operators.Map,
}

// A mention is a name in a text that no loop of that text has bound.
type mention struct {
	ast.Expr
	loopNames []string // those that are bound where it stands
}

// mentions returns the free names of a tree from parseAsWritten, in the order of its text.
func mentions(tree *ast.AST) []mention { return appendMentions(nil, ast.NavigateAST(tree), nil) }

func appendMentions(found []mention, e ast.NavigableExpr, bound []string) []mention {
	if e.Kind() == ast.IdentKind && !slices.Contains(bound, e.AsIdent()) {
		return append(found, mention{e, bound})
	}
	children, call := e.Children(), e.AsCall()
	if call.IsMemberFunction() && slices.Contains(loops, call.FunctionName()) && len(children) > 2 {
		found = appendMentions(found, children[0], bound)
		bound = append(slices.Clip(bound), children[1].AsIdent())
		children = children[2:]
	}
	for _, child := range children {
		found = appendMentions(found, child, bound)
	}
	return found
}
