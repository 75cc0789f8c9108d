package condition

import (
	"slices"

	"cel.dev/cel-go/common/ast"
)

// TimeUse says how a text depends on time.
type TimeUse struct {
	Clock bool // it names now, so the hour and the date can matter
	Ages  bool // it asks how old an event is
}

// TimeUseOf takes a text that has compiled, with its lets written out.
func TimeUseOf(text string) TimeUse {
	tree, _ := parseAsWritten(text)
	if tree == nil {
		return TimeUse{}
	}
	isNow := func(m mention) bool { return m.AsIdent() == varNow }
	return TimeUse{
		Clock: slices.ContainsFunc(mentions(tree), isNow),
		Ages:  len(ast.MatchDescendants(ast.NavigateAST(tree), ast.FunctionMatcher(ageMethod))) > 0,
	}
}
