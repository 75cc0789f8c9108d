package condition

import (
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
		if name, ok := soughtIn(ast.NavigateExpr(tree, m.Expr)); ok {
			read.Named = appendNew(read.Named, name)
		} else {
			read.Others = true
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

// Labels returns what the condition asks of a run's labels.
func (c *Condition) Labels() LabelsRead { return c.labels }
