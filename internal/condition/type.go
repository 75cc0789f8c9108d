package condition

import (
	"maps"
	"slices"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/packspec"
)

// A Type is what a field holds. A condition sees one of any kind but these as dynamic.
type Type struct {
	// Kind is named as in JSON Schema.
	Kind    string
	Element *Type  // of a list whose elements are declared, or of a map's values
	Fields  Fields // of an object whose members are
}

// The plain types that are checked when a condition is compiled.
var (
	Number  = Type{Kind: packspec.Number}
	String  = Type{Kind: packspec.String}
	Boolean = Type{Kind: packspec.Boolean}
	// Secret is a digest, which can only be compared with another.
	Secret = Type{Kind: packspec.Secret}
)

var celTypes = map[string]*types.Type{
	Number.Kind:  types.DoubleType,
	"integer":    types.DoubleType,
	String.Kind:  types.StringType,
	Boolean.Kind: types.BoolType,
	Secret.Kind:  types.NewOpaqueType(Secret.Kind),
	hiddenKind:   types.NullType,
}

// Fields declares what a condition may read of an item of evidence, or of another record.
type Fields map[string]Type

// Names returns the field names in order.
func (f Fields) Names() []string { return slices.Sorted(maps.Keys(f)) }

// TypeOf returns what a condition may read of a declared field, and false if that is nothing.
// Free text is left out at any depth.
func TypeOf(declared packspec.FieldType) (_ Type, readable bool) {
	switch declared.Kind {
	case packspec.List:
		element, readable := TypeOf(*declared.Element)
		return Type{Kind: declared.Kind, Element: &element}, readable
	case packspec.Map:
		values, readable := TypeOf(declared.Fields[packspec.MapValues])
		if !readable {
			values = Type{Kind: hiddenKind}
		}
		return Type{Kind: declared.Kind, Element: &values}, !declared.HasUntrustedKeys()
	case packspec.Object:
		members := FieldsOf(declared.Fields)
		return Type{Kind: declared.Kind, Fields: members}, len(members) > 0
	}
	return Type{Kind: declared.Kind}, !declared.IsFree()
}

// FieldsOf is TypeOf for each of some fields.
func FieldsOf(declared packspec.Fields) Fields {
	fields := Fields{}
	for name, field := range declared {
		if t, readable := TypeOf(field); readable {
			fields[name] = t
		}
	}
	return fields
}

// value converts v for CEL. Of an object, only the members that t declares are reachable.
func (t Type) value(v *structpb.Value) ref.Val {
	switch {
	case !Exact(v.GetNumberValue()):
		return types.WrapErr(ErrLargeNumber)
	case t.Fields != nil && v.GetStructValue() != nil:
		return NewRecord(v.GetStructValue(), t.Fields).value()
	case t.Kind == packspec.Map && v.GetStructValue() != nil:
		return t.Element.entries(v.GetStructValue().Fields)
	case t.Element != nil && v.GetListValue() != nil:
		return t.Element.list(v.GetListValue().Values)
	}
	return types.DefaultTypeAdapter.NativeToValue(v.AsInterface())
}

// list converts values of type t. One that cannot be read spoils the list, or a search for
// it would simply fail to find it.
func (t Type) list(values []*structpb.Value) ref.Val {
	elements := make([]ref.Val, len(values))
	for i, v := range values {
		elements[i] = t.value(v)
		if types.IsError(elements[i]) {
			return elements[i]
		}
	}
	return types.NewRefValList(types.DefaultTypeAdapter, elements)
}

// recordTypes are the types of the fields of each record, by the names that CEL knows.
type recordTypes map[string]map[string]*types.Type

// declare adds a record, and those within it.
func (r recordTypes) declare(name string, fields Fields) *types.Type {
	members := map[string]*types.Type{}
	for field, t := range fields {
		members[field] = r.celType(name+"."+field, t)
	}
	r[name] = members
	return types.NewObjectType(name)
}

func (r recordTypes) celType(name string, t Type) *types.Type {
	switch {
	case t.Fields != nil:
		return r.declare(name, t.Fields)
	case t.Kind == packspec.Map:
		return types.NewMapType(types.StringType, r.celType(name, *t.Element))
	case t.Element != nil:
		return types.NewListType(r.celType(name, *t.Element))
	case celTypes[t.Kind] != nil:
		return celTypes[t.Kind]
	}
	return types.DynType
}
