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
	// Named, if it is set, takes Text's place for a value. It is also given the nearest key.
	Named func(name, text string) string
	// Figure is Text for a number as it is written. Nil lets all stand.
	Figure func(string) string
	// Mark replaces a key that Text would change, and its value. If there is no mark, the key
	// is changed as any text is, and keeps its value.
	Mark string
}

// Apply returns v without what the censor objects to. If there is nothing, that is v itself.
func (c Censor) Apply(v *structpb.Value) *structpb.Value { return c.ApplyTo("", v) }

// ApplyTo is Apply for a value that has a name.
func (c Censor) ApplyTo(name string, v *structpb.Value) *structpb.Value {
	switch kind := v.GetKind().(type) {
	case *structpb.Value_StringValue:
		if text := c.text(name, kind.StringValue); text != kind.StringValue {
			return structpb.NewStringValue(text)
		}
	case *structpb.Value_NumberValue:
		if c.Figure == nil {
			return v
		}
		figure := echo.Figure(kind.NumberValue)
		if text := c.Figure(figure); text != figure {
			return structpb.NewStringValue(text)
		}
	case *structpb.Value_ListValue:
		elements := slices.Clone(kind.ListValue.GetValues())
		for i, element := range elements {
			elements[i] = c.ApplyTo(name, element)
		}
		if !slices.Equal(elements, kind.ListValue.GetValues()) {
			return structpb.NewListValue(&structpb.ListValue{Values: elements})
		}
	case *structpb.Value_StructValue:
		if fields := c.fields(kind.StructValue.GetFields()); fields != nil {
			return Of(&structpb.Struct{Fields: fields})
		}
	}
	return v
}

func (c Censor) text(name, text string) string {
	if c.Named != nil {
		return c.Named(name, text)
	}
	return c.Text(text)
}

// fields returns what may stand of an object, or nil if that is all of it.
func (c Censor) fields(sent map[string]*structpb.Value) map[string]*structpb.Value {
	var changed map[string]*structpb.Value
	var renamed map[string]string // the new keys, by the old
	for key, v := range sent {
		newKey, newValue := c.Field(key, v)
		if newKey == key && newValue == v {
			continue
		}
		if changed == nil {
			changed, renamed = maps.Clone(sent), map[string]string{}
		}
		changed[key] = newValue
		if newKey != key {
			renamed[key] = newKey
		}
	}
	if len(renamed) == 0 {
		return changed
	}
	if c.Mark == "" {
		return WithKeys(changed, renamed)
	}
	for key := range renamed { // one entry stands for them all
		mark := changed[key]
		delete(changed, key)
		changed[c.Mark] = mark
	}
	return changed
}

// Field censors a key that the pack does not declare, and its value.
func (c Censor) Field(key string, v *structpb.Value) (string, *structpb.Value) {
	text := c.Text(key)
	if text != key && c.Mark != "" {
		return c.Mark, structpb.NewStringValue(c.Mark)
	}
	return text, c.ApplyTo(key, v)
}
