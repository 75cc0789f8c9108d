package condition

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"

	"example.com/interlock/internal/document"
	"example.com/interlock/internal/echo"
)

const holdsMethod = "holds"

// Kinds are what value.holds(kind) can ask about, by name.
type Kinds map[string]Test

// A Test reports whether a text holds a kind. It is given the nearest key above the text too.
type Test func(name, text string) bool

var errKind = errors.New("it asked whether a value holds a kind that the pack does not know")

// method declares holds, on a value of any type.
func (k Kinds) method() cel.EnvOption {
	holds := func(value, kind ref.Val) ref.Val {
		name, _ := kind.Value().(string) // CEL has checked the type
		if k[name] == nil {
			return types.WrapErr(errKind)
		}
		return k[name].search("", value)
	}
	overload := cel.MemberOverload("holds_kind",
		[]*cel.Type{cel.DynType, cel.StringType}, cel.BoolType, cel.BinaryBinding(holds))
	return func(env *cel.Env) (*cel.Env, error) {
		env, err := cel.Function(holdsMethod, overload)(env)
		if err != nil {
			return nil, err
		}
		return cel.ASTValidators(k)(env)
	}
}

// search tries the test on the strings, numbers and keys in a value, at any depth. If it finds
// nothing and a part is an error, so is the whole.
func (test Test) search(name string, value ref.Val) ref.Val {
	switch v := value.(type) {
	case types.String:
		return types.Bool(test(name, string(v)))
	case types.Double:
		return types.Bool(test(name, echo.Figure(float64(v))))
	case *types.Err:
		return v
	case traits.Iterable:
		return test.searchParts(name, v)
	}
	return types.False
}

func (test Test) searchParts(name string, whole traits.Iterable) ref.Val {
	var found ref.Val = types.False
	object, isObject := whole.(traits.Mapper)
	for parts := whole.Iterator(); found != types.True && parts.HasNext() == types.True; {
		part := parts.Next()
		inPart := test.search(name, part)
		if isObject && inPart != types.True {
			key, _ := part.Value().(string)
			inPart = test.search(key, object.Get(part))
		}
		if inPart != types.False {
			found = inPart
		}
	}
	return found
}

// Name is that of the validator.
func (Kinds) Name() string { return "interlock.kinds" }

// Validate refuses a kind that is written out, and unknown.
func (k Kinds) Validate(_ *cel.Env, _ cel.ValidatorConfig, tree *ast.AST, issues *cel.Issues) {
	for _, call := range ast.MatchDescendants(ast.NavigateAST(tree), ast.FunctionMatcher(holdsMethod)) {
		kind := call.AsCall().Args()[0]
		if name, isText := kind.AsLiteral().(types.String); isText && k[string(name)] == nil {
			known := document.Choices("holds knows", slices.Sorted(maps.Keys(k)))
			issues.ReportErrorAtID(kind.ID(), "%s", fmt.Sprintf("unknown kind %q; %s", name, known))
		}
	}
}
