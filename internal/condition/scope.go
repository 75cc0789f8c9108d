package condition

import (
	"fmt"
	"maps"
	"slices"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/ext"
)

const (
	varEvents = "events"
	varLatest = "latest"
	varModule = "module"
	varTarget = "target"
	varArgs   = "args"
	varFacts  = "facts"

	itemType      = "interlock.Event"
	argumentsType = "interlock.Arguments"
	factsType     = "interlock.Facts"
)

// Type is the type of a field, named as in JSON Schema. A condition sees a
// field of any other type as dynamic.
type Type string

// The types that are checked when a condition is compiled.
const (
	Number  Type = "number"
	Integer Type = "integer"
	String  Type = "string"
	Boolean Type = "boolean"
	// Secret is a digest, which can only be compared with another.
	Secret Type = "secret"
)

var celTypes = map[Type]*types.Type{
	Number:  types.DoubleType,
	Integer: types.DoubleType,
	String:  types.StringType,
	Boolean: types.BoolType,
	Secret:  types.NewOpaqueType(string(Secret)),
}

// Fields declares what a condition may read of an item of evidence, or of arguments.
type Fields map[string]Type

// Names returns the field names in order.
func (f Fields) Names() []string { return slices.Sorted(maps.Keys(f)) }

// A Scope is the set of names that conditions may use.
type Scope struct{ env *cel.Env }

// NewScope declares events, latest and module and, unless args is nil, a
// proposal's target and args.
func NewScope(item, args Fields) (*Scope, error) {
	items := cel.ListType(cel.ObjectType(itemType))
	variables := []cel.EnvOption{
		cel.Variable(varEvents, items),
		cel.Variable(varLatest, items),
		cel.Variable(varModule, cel.StringType),
	}
	if args != nil {
		variables = append(variables,
			cel.Variable(varTarget, cel.StringType),
			cel.Variable(varArgs, cel.ObjectType(argumentsType)),
		)
	}
	return newScope(map[string]Fields{itemType: item, argumentsType: args}, variables...)
}

// NewFactScope declares facts, and nothing else.
func NewFactScope(facts Fields) (*Scope, error) {
	variable := cel.Variable(varFacts, cel.ObjectType(factsType))
	return newScope(map[string]Fields{factsType: facts}, variable)
}

func newScope(records map[string]Fields, variables ...cel.EnvOption) (*Scope, error) {
	registry, err := types.NewRegistry()
	if err != nil {
		return nil, fmt.Errorf("set up CEL: %w", err)
	}
	base := []cel.EnvOption{
		cel.CustomTypeProvider(provider{registry, records}),
		cel.ASTValidators(
			cel.ValidateRegexLiterals(),
			cel.ValidateTimestampLiterals(),
			cel.ValidateDurationLiterals(),
		),
		ext.Strings(),
	}
	env, err := cel.NewEnv(slices.Concat(base, variables, dialect(), locationMethods())...)
	if err != nil {
		return nil, fmt.Errorf("set up CEL: %w", err)
	}
	return &Scope{env}, nil
}

// provider tells CEL the fields of a pack's records, and how to read them.
type provider struct {
	types.Provider
	records map[string]Fields
}

func (p provider) FindStructType(name string) (*types.Type, bool) {
	if _, ok := p.records[name]; ok {
		return types.NewTypeTypeWithParam(types.NewObjectType(name)), true
	}
	return p.Provider.FindStructType(name)
}

func (p provider) FindStructFieldType(record, field string) (*types.FieldType, bool) {
	declared, ok := p.records[record][field]
	if !ok {
		return p.Provider.FindStructFieldType(record, field)
	}
	t, ok := celTypes[declared]
	if !ok {
		t = types.DynType
	}
	return &types.FieldType{
		Type:  t,
		IsSet: func(target any) bool { return fieldOf(target, field) != nil },
		GetFrom: func(target any) (any, error) {
			if v := fieldOf(target, field); v != nil {
				return v, nil
			}
			return nil, errAbsent
		},
	}, true
}
