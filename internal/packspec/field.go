package packspec

import (
	"encoding/json"
	"slices"
	"strings"
)

// The kinds of field.
const (
	Number  = "number"
	String  = "string"
	Boolean = "boolean"
	Text    = "text"
	JSON    = "json"
	Secret  = "secret"
	List    = "array"
	Object  = "object"
	Map     = "map"
)

// The two parts of a map, as a pack writes them and as paths name them.
const (
	MapKeys   = "keys"
	MapValues = "values"
)

// keyKinds are the kinds of a map's keys, by their trust. Neither word is a type, so no
// object can be taken for a map.
var keyKinds = map[string]string{Trusted: String, Untrusted: Text}

// optionalMark follows the kind of a plain field that may be absent, and the name of a nested
// one that may be.
const optionalMark = "?"

// A FieldType is what a field of an event, a principal or a table holds.
type FieldType struct {
	Kind     string
	Optional bool
	Element  *FieldType // of a List
	Fields   Fields     // of an Object; or the MapKeys, a String or a Text, and MapValues of a Map
}

// IsNested reports whether the type is a list, an object or a map.
func (t FieldType) IsNested() bool { return t.Kind == List || t.Kind == Object || t.Kind == Map }

// HasUntrustedKeys reports whether the type is a map whose keys outsiders write. They choose
// what entries it has, so all of it is free text.
func (t FieldType) HasUntrustedKeys() bool { return t.Kind == Map && t.Fields[MapKeys].IsFree() }

// IsFree reports whether the field holds text that its source does not vouch for.
func (t FieldType) IsFree() bool { return t.Kind == Text || t.Kind == JSON }

// As returns a plain type of another kind, which is optional if t is.
func (t FieldType) As(kind string) FieldType { return FieldType{Kind: kind, Optional: t.Optional} }

// EachPlain visits each type within t that is not nested. It is given the path
// to where t is written, and visit that to where the type is.
func (t FieldType) EachPlain(visit func(plain FieldType, path []any), path ...any) {
	switch t.Kind {
	case List:
		t.Element.EachPlain(visit, append(slices.Clip(path), 0)...)
	case Object, Map:
		t.Fields.EachPlain(visit, path...)
	default:
		visit(t, path)
	}
}

// UnmarshalJSON leaves it to the schema to report a type of the wrong shape, since an error
// here would hide the rest of the policy's faults.
func (t *FieldType) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case '{':
		t.Kind = Object
		err := json.Unmarshal(data, &t.Fields)
		if kind := keyKinds[t.Fields[MapKeys].Kind]; kind != "" {
			t.Kind, t.Fields[MapKeys] = Map, FieldType{Kind: kind}
		}
		return err
	case '[':
		var elements [1]FieldType
		t.Kind, t.Element = List, &elements[0]
		return json.Unmarshal(data, &elements)
	}
	var kind string
	_ = json.Unmarshal(data, &kind)
	t.Kind, t.Optional = strings.CutSuffix(kind, optionalMark)
	if t.IsNested() { // a word gives it no element or fields, so it is as malformed as any other
		t.Kind = ""
	}
	return nil
}

// MarshalJSON writes the type as a pack does.
func (t FieldType) MarshalJSON() ([]byte, error) {
	switch {
	case t.Kind == List:
		return json.Marshal([]*FieldType{t.Element})
	case t.Kind == Object:
		return json.Marshal(t.Fields)
	case t.HasUntrustedKeys():
		return json.Marshal(map[string]any{MapKeys: Untrusted, MapValues: t.Fields[MapValues]})
	case t.Kind == Map:
		return json.Marshal(map[string]any{MapKeys: Trusted, MapValues: t.Fields[MapValues]})
	case t.Optional:
		return json.Marshal(t.Kind + optionalMark)
	}
	return json.Marshal(t.Kind)
}

// Fields are types by name. No name has the mark of an optional list or object.
type Fields map[string]FieldType

// Key returns a field's name as it is written, to find its position by.
func (f Fields) Key(name string) string {
	if t := f[name]; t.IsNested() && t.Optional {
		return name + optionalMark
	}
	return name
}

// EachPlain is [FieldType.EachPlain] for each field, in order.
func (f Fields) EachPlain(visit func(plain FieldType, path []any), path ...any) {
	for _, name := range Names(f) {
		f[name].EachPlain(visit, append(slices.Clip(path), f.Key(name))...)
	}
}

// UnmarshalJSON moves the mark of an optional list or object from its name to its type.
func (f *Fields) UnmarshalJSON(data []byte) error {
	var written map[string]FieldType
	if json.Unmarshal(data, &written) != nil || written == nil {
		return nil // the schema reports it
	}
	*f = Fields{}
	for _, name := range Names(written) {
		t := written[name]
		if t.IsNested() {
			name, t.Optional = strings.CutSuffix(name, optionalMark)
		}
		(*f)[name] = t
	}
	return nil
}

// MarshalJSON writes the fields as a pack does.
func (f Fields) MarshalJSON() ([]byte, error) {
	written := map[string]FieldType{}
	for name, t := range f {
		written[f.Key(name)] = t
	}
	return json.Marshal(written)
}
