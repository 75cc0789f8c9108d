package policy

import (
	"maps"
	"slices"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/echo"
)

// A censor takes out of a value what may not be shown or stored.
type censor struct {
	// text returns what may stand of a string.
	text func(string) string
	// figure reports whether a number, as it is written, may not. Nil lets all stand.
	figure func(string) bool
	// mark replaces such a number, and a key that text would change, with its value.
	mark string
}

// apply returns v without what the censor objects to. If there is nothing, that is v itself.
func (c censor) apply(v *structpb.Value) *structpb.Value {
	switch kind := v.GetKind().(type) {
	case *structpb.Value_StringValue:
		if text := c.text(kind.StringValue); text != kind.StringValue {
			return structpb.NewStringValue(text)
		}
	case *structpb.Value_NumberValue:
		if c.figure != nil && c.figure(echo.Figure(kind.NumberValue)) {
			return structpb.NewStringValue(c.mark)
		}
	case *structpb.Value_ListValue:
		items := slices.Clone(kind.ListValue.GetValues())
		for i, item := range items {
			items[i] = c.apply(item)
		}
		if !slices.Equal(items, kind.ListValue.GetValues()) {
			return structpb.NewListValue(&structpb.ListValue{Values: items})
		}
	case *structpb.Value_StructValue:
		fields := map[string]*structpb.Value{}
		for key, item := range kind.StructValue.GetFields() {
			key, item = c.field(key, item)
			fields[key] = item
		}
		if !maps.Equal(fields, kind.StructValue.GetFields()) {
			return object(&structpb.Struct{Fields: fields})
		}
	}
	return v
}

// field censors a key that the pack does not declare, and its value.
func (c censor) field(key string, v *structpb.Value) (string, *structpb.Value) {
	if c.text(key) != key {
		return c.mark, structpb.NewStringValue(c.mark)
	}
	return key, c.apply(v)
}
