package condition

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/interpreter"
)

// A Problem is a fault in the text of a condition.
type Problem struct {
	Offset  int // in runes
	Message string
	Field   string // the name, if the fault is an unknown field
}

// Compile checks text against the scope. It returns a condition or problems.
func (s *Scope) Compile(text string) (*Condition, []Problem) {
	checked, found := s.check(text)
	if checked == nil {
		return nil, found
	}
	program, err := s.env.Program(checked,
		cel.CostLimit(costLimit),
		cel.CustomDecoratorV2(decimalArithmetic),
		cel.OptimizeRegex(interpreter.MatchesRegexOptimization),
	)
	if err != nil {
		return nil, []Problem{{Message: err.Error()}}
	}
	tree := checked.NativeRep()
	c := &Condition{
		program:  program,
		direct:   compileDirect(tree.Expr()),
		needs:    needs(tree.Expr()),
		warnings: warnings(tree),
	}
	for _, reference := range tree.ReferenceMap() {
		c.reads = append(c.reads, reference.Name)
	}
	return c, nil
}

// check parses text and checks its types. It returns a tree or problems.
func (s *Scope) check(text string) (*cel.Ast, []Problem) {
	parsed, issues := s.env.Parse(text)
	if issues.Err() != nil {
		return nil, problems(text, issues)
	}
	inexact := rewriteNumbers(parsed.NativeRep())
	if inexact != nil {
		return nil, inexact
	}
	checked, issues := s.env.Check(parsed)
	if issues.Err() != nil {
		return nil, problems(text, issues)
	}
	if t := checked.OutputType(); !t.IsExactType(types.BoolType) {
		message := "the condition must be true or false, but it is a " + inPackTerms(t.String())
		return nil, []Problem{{Message: message}}
	}
	return checked, nil
}

var undefinedField = regexp.MustCompile(`^undefined field '(.*)'`)

func problems(text string, issues *cel.Issues) []Problem {
	lines := strings.SplitAfter(text, "\n")
	var found []Problem
	for _, e := range issues.Errors() {
		line := min(max(e.Location.Line()-1, 0), len(lines))
		lineStart := utf8.RuneCountInString(strings.Join(lines[:line], ""))
		p := Problem{
			Offset:  lineStart + max(e.Location.Column(), 0),
			Message: inPackTerms(e.Message),
		}
		if m := undefinedField.FindStringSubmatch(e.Message); m != nil {
			p.Offset++ // CEL points at the dot
			p.Field = m[1]
			p.Message = fmt.Sprintf("unknown field %q", p.Field)
		}
		if !slices.Contains(found, p) { // has() reads its field twice
			found = append(found, p)
		}
	}
	return found
}

// problemAt returns a problem that points at the start of e.
func problemAt(tree *ast.AST, e ast.Expr, message string) Problem {
	position, _ := tree.SourceInfo().GetOffsetRange(e.ID())
	return Problem{Offset: int(position.Start), Message: message}
}

// inPackTerms puts a message from CEL in the words of the pack format.
var inPackTerms = strings.NewReplacer(
	"double", "number",
	" (in container '')", "",
	matchFunction, "a test",
).Replace
