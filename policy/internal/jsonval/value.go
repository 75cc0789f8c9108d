// Package jsonval inspects, measures and censors JSON values in their protobuf form.
// It knows nothing of packs or runs.
package jsonval

import (
	"iter"
	"slices"
	"strings"
	"unicode"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/argschema"
)

// The kinds of value, as JSON Schema names them.
const (
	Null    = "null"
	Boolean = "boolean"
	Number  = "number"
	String  = "string"
	Array   = "array"
	Object  = "object"
)

// Kind names the type of v. A missing value is null.
func Kind(v *structpb.Value) string {
	switch v.GetKind().(type) {
	case *structpb.Value_NumberValue:
		return Number
	case *structpb.Value_StringValue:
		return String
	case *structpb.Value_BoolValue:
		return Boolean
	case *structpb.Value_StructValue:
		return Object
	case *structpb.Value_ListValue:
		return Array
	}
	return Null
}

// IsNull reports whether v is null or missing.
func IsNull(v *structpb.Value) bool { return Kind(v) == Null }

// Of returns an object as a value. A missing one is empty.
func Of(s *structpb.Struct) *structpb.Value {
	if s == nil {
		s = new(structpb.Struct)
	}
	return structpb.NewStructValue(s)
}

// StringOrNumber returns v if it is one of those, and otherwise nil.
func StringOrNumber(v *structpb.Value) any {
	if kind := Kind(v); kind == String || kind == Number {
		return v.AsInterface()
	}
	return nil
}

// Scalars yields each value in a storable v that is neither an object nor a list.
func Scalars(v *structpb.Value) iter.Seq[*structpb.Value] {
	return func(yield func(*structpb.Value) bool) { walk(v, yield) }
}

func walk(v *structpb.Value, yield func(*structpb.Value) bool) bool {
	object, list := v.GetStructValue(), v.GetListValue()
	if object == nil && list == nil {
		return yield(v)
	}
	for _, child := range object.GetFields() {
		if !walk(child, yield) {
			return false
		}
	}
	for _, child := range list.GetValues() {
		if !walk(child, yield) {
			return false
		}
	}
	return true
}

// HasText reports whether v could carry words: a string, or the key of an object.
func HasText(v *structpb.Value) bool {
	return v.GetStringValue() != "" ||
		len(v.GetStructValue().GetFields()) > 0 ||
		slices.ContainsFunc(v.GetListValue().GetValues(), HasText)
}

// IsBlank reports whether text has no letter or digit for a person to read.
func IsBlank(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool {
		alphanumeric := unicode.IsLetter(r) || unicode.IsDigit(r)
		return alphanumeric && !unicode.Is(unicode.Other_Default_Ignorable_Code_Point, r)
	})
}

// Canonical is the same text for equal objects. A missing one is empty.
func Canonical(s *structpb.Struct) string { return argschema.Canonical(s.AsMap()) }

// List returns strings as encoding/json would decode them.
func List[S ~string](texts []S) []any {
	var list []any
	for _, text := range texts {
		list = append(list, string(text))
	}
	return list
}
