package condition

import (
	"slices"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
)

// LabelsRead is what the text of a condition asks of a run's labels.
type LabelsRead struct {
	// Named are those that it asks for as in "private" in labels.
	Named []string
	// Others says that it uses the list in another way too, and so may read any label.
	Others bool
	// Compared are the texts that such a use compares with, which are probably labels too.
	Compared []string
}

// Among returns those of some labels that the condition may read.
func (r LabelsRead) Among(names []string) (read []string) {
	for _, name := range names {
		if r.Others || slices.Contains(r.Named, name) {
			read = append(read, name)
		}
	}
	return read
}

// IsEmpty reports whether the condition reads no label.
func (r LabelsRead) IsEmpty() bool { return r.Named == nil && !r.Others }

// LabelsIn returns what a text, with its lets written out, asks of labels.
func LabelsIn(text string) (read LabelsRead) {
	tree, _ := parseAsWritten(text)
	if tree == nil {
		return read
	}
	for _, m := range mentions(tree) {
		if m.AsIdent() != varLabels {
			continue
		}
		list := ast.NavigateExpr(tree, m.Expr)
		if name, ok := soughtIn(list); ok {
			read.Named = appendNew(read.Named, name)
		} else {
			read.Others = true
			read.Compared = append(read.Compared, comparedWith(list)...)
		}
	}
	return read
}

// soughtIn returns "x" for the list in "x" in list.
func soughtIn(list ast.NavigableExpr) (string, bool) {
	parent, ok := list.Parent()
	if !ok || parent.AsCall().FunctionName() != operators.In {
		return "", false
	}
	name, ok := parent.AsCall().Args()[0].AsLiteral().(types.String)
	return string(name), ok
}

// comparedWith returns the texts in list.exists(l, l == "x"), list.exists(l, l in ["x"]) and
// ["x"].exists(l, l in list), and in other loops of those shapes.
func comparedWith(list ast.NavigableExpr) []string {
	parent, _ := list.Parent()
	if parent == nil {
		return nil
	}
	call := parent.AsCall()
	if call.FunctionName() == operators.In {
		loop, _ := parent.Parent()
		if loop == nil || !slices.Contains(loops, loop.AsCall().FunctionName()) {
			return nil
		}
		return textsOf(loop.AsCall().Target())
	}
	if !slices.Contains(loops, call.FunctionName()) || len(call.Args()) != 2 {
		return nil
	}
	test := call.Args()[1].AsCall()
	compares := []string{operators.Equals, operators.NotEquals, operators.In}
	if !slices.Contains(compares, test.FunctionName()) || test.Args()[0].Kind() != ast.IdentKind {
		return nil
	}
	return textsOf(test.Args()[1])
}

// textsOf returns a string that is written out, or those of a list.
func textsOf(e ast.Expr) (texts []string) {
	for _, part := range append([]ast.Expr{e}, e.AsList().Elements()...) {
		if text, ok := part.AsLiteral().(types.String); ok {
			texts = append(texts, string(text))
		}
	}
	return texts
}

// Labels returns what the condition asks of a run's labels.
func (c *Condition) Labels() LabelsRead { return c.labels }
