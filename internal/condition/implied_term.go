package condition

import (
	"slices"
	"strings"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
)

// A term is what a prover can tell of an expression's value. The zero value is nothing.
type term struct {
	// isKnown says that the caller did not write it, though the caller may have picked it.
	isKnown bool
	isText  bool // whether it is certainly text
	text    string
	// depth is above 0 if it holds the value in question, and counts the steps that lead to it.
	depth int
}

func textTerm(text string) term { return term{isKnown: true, isText: true, text: text} }

// A binding is the element of a loop, within those of the loops around it.
type binding struct {
	name    string
	element term
	outer   *binding
}

func (p prover) with(name string, element term) prover {
	p.bound = &binding{name: name, element: element, outer: p.bound}
	return p
}

func (p prover) binding(name string) *binding {
	b := p.bound
	for b != nil && b.name != name {
		b = b.outer
	}
	return b
}

// isVariable reports whether e names a variable of the scope, and no loop hides that.
func (p prover) isVariable(e ast.Expr, name string) bool {
	return e.AsIdent() == name && p.binding(name) == nil
}

func (p prover) isInQuestion(e ast.Expr) bool {
	return len(p.Place) > 0 && p.term(e).depth == len(p.Place)
}

// vouchedVariables are those that no model and no untrusted text can write to.
var vouchedVariables = []string{
	varEvents, varLatest, varModule, varPrincipal, varCaller, varNow, varData, varLabels,
}

func (p prover) term(e ast.Expr) term {
	if p.isSpent() {
		return term{}
	}
	switch e.Kind() {
	case ast.LiteralKind:
		if text, isText := e.AsLiteral().(types.String); isText {
			return textTerm(string(text))
		}
		return term{isKnown: true}
	case ast.IdentKind:
		return p.variable(e.AsIdent())
	case ast.SelectKind:
		return p.within(p.term(e.AsSelect().Operand()), Step{Member: e.AsSelect().FieldName()})
	case ast.ListKind:
		return p.madeOf(e.AsList().Elements()...)
	case ast.MapKind:
		var parts []ast.Expr
		for _, entry := range e.AsMap().Entries() {
			parts = append(parts, entry.AsMapEntry().Key(), entry.AsMapEntry().Value())
		}
		return p.madeOf(parts...)
	case ast.CallKind:
		return p.result(e.AsCall())
	}
	return term{}
}

func (p prover) variable(name string) term {
	switch b := p.binding(name); {
	case b != nil:
		return b.element
	case len(p.Place) > 0 && p.Place[0].Member == name:
		return term{depth: 1}
	case name == varAction && p.Action != "":
		return textTerm(p.Action)
	case name == varTarget:
		return term{isKnown: p.TargetIsKnown}
	}
	return term{isKnown: slices.Contains(vouchedVariables, name)}
}

// within takes a step into a value.
func (p prover) within(whole term, step Step) term {
	if whole.depth > 0 && whole.depth < len(p.Place) && p.Place[whole.depth] == step {
		return term{depth: whole.depth + 1}
	}
	return term{isKnown: whole.isKnown}
}

// madeOf is the term of what is worked out from some parts, and from nothing else.
func (p prover) madeOf(parts ...ast.Expr) term {
	isChosen := func(part ast.Expr) bool { return !p.term(part).isKnown }
	return term{isKnown: !slices.ContainsFunc(parts, isChosen)}
}

func (p prover) result(call ast.CallExpr) term {
	args := call.Args()
	switch op := call.FunctionName(); {
	case op == operators.Index:
		whole, key := p.term(args[0]), p.term(args[1])
		if key.isText {
			return p.within(whole, Step{Member: key.text})
		}
		return term{isKnown: whole.isKnown}
	case op == operators.Conditional:
		return p.madeOf(args[1], args[2])
	case !call.IsMemberFunction():
		return p.madeOf(args...)
	case op == operators.Filter:
		return p.madeOf(call.Target())
	case op == operators.Map && len(args) > 1 && p.term(call.Target()).isKnown:
		return p.with(args[0].AsIdent(), term{isKnown: true}).madeOf(args[len(args)-1])
	}
	return p.madeOf(append([]ast.Expr{call.Target()}, args...)...)
}

// certainElements returns some that a list must have.
func (p prover) certainElements(list ast.Expr) (elements []term) {
	call := list.AsCall()
	switch op, args := call.FunctionName(), call.Args(); {
	case p.isSpent():
	case list.Kind() == ast.ListKind:
		for _, element := range list.AsList().Elements() {
			elements = append(elements, p.term(element))
		}
	case op == operators.Add:
		return append(p.certainElements(args[0]), p.certainElements(args[1])...)
	case op == operators.Conditional && p.limit(args[0], false) == Impossible:
		return p.certainElements(args[1])
	case op == operators.Conditional && p.limit(args[0], true) == Impossible:
		return p.certainElements(args[2])
	case p.isVariable(list, varLabels) && p.Label != "":
		return []term{textTerm(p.Label)}
	default:
		if element := p.within(p.term(list), Step{IsElement: true}); element.depth > 0 {
			return []term{element}
		}
	}
	return elements
}

// readsOptional reports whether a test reads a field that may be absent.
func (p prover) readsOptional(test ast.Expr) (reads bool) {
	ast.PostOrderVisit(test, ast.NewExprVisitor(func(part ast.Expr) {
		// A loop within the test could give a name another meaning.
		reads = reads || slices.Contains(loops, part.AsCall().FunctionName())
		if !reads && part.Kind() == ast.SelectKind {
			reads = p.term(part).depth == 0 && !p.isVariable(part.AsSelect().Operand(), varData)
		}
	}))
	return reads
}

var textTests = map[string]func(text, part string) bool{
	"startsWith": strings.HasPrefix,
	"endsWith":   strings.HasSuffix,
	"contains":   strings.Contains,
}

// certainOutcome returns that of a test which the premise settles.
func (p prover) certainOutcome(test ast.Expr) (outcome, isCertain bool) {
	call := test.AsCall()
	switch op, args := call.FunctionName(), call.Args(); {
	case test.Kind() == ast.LiteralKind:
		return test.AsLiteral() == types.True, true
	case op == operators.Has:
		return p.certainPresence(args[0])
	case op == operators.In:
		return p.certainMembership(p.term(args[0]), args[1])
	case op == operators.Greater:
		return true, p.deniesEmptiness(args[0], args[1])
	case op == operators.Equals, op == operators.NotEquals:
		if p.deniesEmptiness(args[0], args[1]) {
			return op == operators.NotEquals, true
		}
		a, b := p.term(args[0]), p.term(args[1])
		return (a.text == b.text) == (op == operators.Equals), a.isText && b.isText
	case textTests[op] != nil && call.IsMemberFunction():
		a, b := p.term(call.Target()), p.term(args[0])
		return textTests[op](a.text, b.text), a.isText && b.isText
	}
	return false, false
}

func (p prover) certainPresence(field ast.Expr) (isPresent, isCertain bool) {
	if p.term(field).depth > 0 {
		return true, true
	}
	selection := field.AsSelect()
	isArgument := p.isVariable(selection.Operand(), varArgs)
	return false, isArgument && p.Lacks != nil && p.Lacks(selection.FieldName())
}

func (p prover) certainMembership(sought term, list ast.Expr) (isIn, isCertain bool) {
	if !sought.isText {
		return false, false
	}
	elements := p.certainElements(list)
	if slices.Contains(elements, sought) {
		return true, true
	}
	mayMatch := func(element term) bool { return !element.isText }
	return false, list.Kind() == ast.ListKind && !slices.ContainsFunc(elements, mayMatch)
}

// deniesEmptiness reports whether a list that has an element is compared with [], or its size with 0.
func (p prover) deniesEmptiness(left, right ast.Expr) bool {
	call := left.AsCall()
	switch {
	case right.Kind() == ast.ListKind && right.AsList().Size() == 0:
		return len(p.certainElements(left)) > 0
	case call.FunctionName() != "size" || right.AsLiteral() != types.IntZero:
		return false
	case call.IsMemberFunction():
		return len(p.certainElements(call.Target())) > 0
	}
	return len(p.certainElements(call.Args()[0])) > 0
}
