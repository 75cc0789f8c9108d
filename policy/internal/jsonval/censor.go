package jsonval

import (
	"maps"
	"slices"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/echo"
)

// A Censor takes out of a value what may not be shown or stored.
type Censor struct {
	// Text returns what may stand of a string.
	Text func(string) string
	// Figure reports whether a number, as it is written, may not. Nil lets all stand.
	Figure func(string) bool
	// Mark replaces such a number, and a key that Text would change, with its value.
	Mark string
}

// Apply returns v without what the censor objects to. If there is nothing, that is v itself.
func (c Censor) Apply(v *structpb.Value) *structpb.Value {
	switch kind := v.GetKind().(type) {
	case *structpb.Value_StringValue:
		if text := c.Text(kind.StringValue); text != kind.StringValue {
			return structpb.NewStringValue(text)
		}
	case *structpb.Value_NumberValue:
		if c.Figure != nil && c.Figure(echo.Figure(kind.NumberValue)) {
			return structpb.NewStringValue(c.Mark)
		}
	case *structpb.Value_ListValue:
		elements := slices.Clone(kind.ListValue.GetValues())
		for i, element := range elements {
			elements[i] = c.Apply(element)
		}
		if !slices.Equal(elements, kind.ListValue.GetValues()) {
			return structpb.NewListValue(&structpb.ListValue{Values: elements})
		}
	case *structpb.Value_StructValue:
		fields := map[string]*structpb.Value{}
		for key, field := range kind.StructValue.GetFields() {
			key, field = c.Field(key, field)
			fields[key] = field
		}
		if !maps.Equal(fields, kind.StructValue.GetFields()) {
			return Of(&structpb.Struct{Fields: fields})
		}
	}
	return v
}

// Field censors a key that the pack does not declare, and its value.
func (c Censor) Field(key string, v *structpb.Value) (string, *structpb.Value) {
	if c.Text(key) != key {
		return c.Mark, structpb.NewStringValue(c.Mark)
	}
	return key, c.Apply(v)
}
