package condition

import (
	"fmt"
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
	varEvent  = "event"
	varResult = "result"

	itemType      = "interlock.Event"
	argumentsType = "interlock.Arguments"
	factsType     = "interlock.Facts"
)

// A Scope is the set of names that conditions may use.
type Scope struct{ env *cel.Env }

// NewScope declares events, latest and module and, unless args is nil, a
// proposal's target and args.
func NewScope(item, args Fields) (*Scope, error) {
	records := recordTypes{}
	variables := evidenceVariables(records, item)
	if args != nil {
		variables = append(variables, proposalVariables(records, args, false)...)
	}
	return newScope(records, variables...)
}

func evidenceVariables(records recordTypes, item Fields) []cel.EnvOption {
	items := cel.ListType(records.declare(itemType, item))
	return []cel.EnvOption{
		cel.Variable(varEvents, items),
		cel.Variable(varLatest, items),
		cel.Variable(varModule, cel.StringType),
	}
}

func proposalVariables(records recordTypes, args Fields, anyArgs bool) []cel.EnvOption {
	return []cel.EnvOption{
		cel.Variable(varTarget, cel.StringType),
		cel.Variable(varArgs, declareArguments(records, args, anyArgs)),
	}
}

func declareArguments(records recordTypes, args Fields, anyArgs bool) *types.Type {
	declared := records.declare(argumentsType, args)
	if anyArgs {
		records[argumentsType][anyField] = types.DynType
	}
	return declared
}

// NewFactScope declares facts, and nothing else.
func NewFactScope(facts Fields) (*Scope, error) {
	records := recordTypes{}
	return newScope(records, cel.Variable(varFacts, records.declare(factsType, facts)))
}

// NewItemScope declares one item of evidence as event, and the principal.
func NewItemScope(item Fields, world WorldTypes) (*Scope, error) {
	records := recordTypes{}
	return newScope(records,
		cel.Variable(varEvent, records.declare(itemType, item)),
		cel.Variable(varPrincipal, records.declare(principalType, world.Principal)),
		world.Kinds.method())
}

// NewResultScope declares what an action returned as result, with the call that it answers, the
// principal and the run's labels. anyArgs is as for [NewRuleScope].
func NewResultScope(args Fields, anyArgs bool, world WorldTypes) (*Scope, error) {
	records := recordTypes{}
	return newScope(records,
		cel.Variable(varResult, cel.DynType),
		cel.Variable(varArgs, declareArguments(records, args, anyArgs)),
		cel.Variable(varAction, cel.StringType),
		cel.Variable(varLabels, cel.ListType(cel.StringType)),
		cel.Variable(varPrincipal, records.declare(principalType, world.Principal)),
		world.Kinds.method())
}

func newScope(records recordTypes, variables ...cel.EnvOption) (*Scope, error) {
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
		cel.EnableIdentifierEscapeSyntax(), // for a field such as labels.`team-name`
	}
	env, err := cel.NewEnv(slices.Concat(base, variables, dialect(), locationMethods(), zoneOptions())...)
	if err != nil {
		return nil, fmt.Errorf("set up CEL: %w", err)
	}
	return &Scope{env}, nil
}

// anyField stands for the fields of a record that are not named. No author can write it.
const anyField = "@any"

// provider tells CEL the fields of a pack's records, and how to read them.
type provider struct {
	types.Provider
	records recordTypes
}

func (p provider) FindStructType(name string) (*types.Type, bool) {
	if _, ok := p.records[name]; ok {
		return types.NewTypeTypeWithParam(types.NewObjectType(name)), true
	}
	return p.Provider.FindStructType(name)
}

func (p provider) FindStructFieldType(record, field string) (*types.FieldType, bool) {
	t, ok := p.records[record][field]
	ifAbsent := errAbsent
	switch {
	case !ok: // nothing says that it is optional, and it may be a slip of the pen
		t, ok = p.records[record][anyField]
		ifAbsent = errNotSent
	case field == ArrivedField: // the item stands for an update that was rejected or lost
		ifAbsent = ErrUnknown
	}
	if !ok {
		return p.Provider.FindStructFieldType(record, field)
	}
	return &types.FieldType{
		Type:  t,
		IsSet: func(target any) bool { return fieldOf(target, field) != nil },
		GetFrom: func(target any) (any, error) {
			if v := fieldOf(target, field); v != nil {
				return v, nil
			}
			return nil, ifAbsent
		},
	}, true
}
