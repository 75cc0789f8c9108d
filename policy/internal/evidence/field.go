package evidence

import (
	"slices"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/condition"
	"example.com/interlock/internal/packspec"
	"example.com/interlock/policy/internal/jsonval"
)

// A Field is one that a source declares, or a part of one: a member, the elements of a list,
// or the keys or the values of a map.
type Field struct {
	Name, Kind string
	Path       string // from the item, with dots; the elements of a list have the list's

	position
	optional    bool
	free        bool    // whether nothing in it is vouched for
	trustedText bool    // whether, though free, it has no outsider's words in a trusted item
	isKey       bool    // of a map
	keys        *Field  // of a map
	element     *Field  // of a list; or a map's values
	members     []Field // of an object, by name
}

// A position is what lies between a field and its item.
type position struct {
	depth         int  // how many lists, objects and maps
	underFreeKeys bool // whether one is a map whose keys outsiders write
}

// newField is given the paths of its source's trusted text too.
func newField(name, path string, t packspec.FieldType, at position, trustedText []string) *Field {
	_, readable := condition.TypeOf(t)
	f := &Field{
		Name:        name,
		Kind:        t.Kind,
		Path:        path,
		position:    at,
		optional:    t.Optional,
		free:        !readable || at.underFreeKeys,
		trustedText: slices.Contains(trustedText, path),
	}
	within := position{at.depth + 1, at.underFreeKeys || t.HasUntrustedKeys()}
	part := func(name string) *Field {
		return newField(name, path+"."+name, t.Fields[name], within, trustedText)
	}
	switch t.Kind {
	case packspec.List:
		f.element = newField(name, path, *t.Element, within, trustedText)
	case packspec.Map:
		f.keys, f.element = part(packspec.MapKeys), part(packspec.MapValues)
		f.keys.isKey = true
	case packspec.Object:
		for _, member := range packspec.Names(t.Fields) {
			f.members = append(f.members, *part(member))
		}
	}
	return f
}

// IsFree reports whether the field holds only text that its source does not vouch for.
func (f Field) IsFree() bool { return f.free }

// IsUntrustedText reports whether outsiders may write the field, even in a trusted item.
func (f Field) IsUntrustedText() bool { return f.free && !f.trustedText }

// IsSecret reports whether only a digest of the field is kept.
func (f Field) IsSecret() bool { return f.Kind == packspec.Secret }

func (f *Field) isNested() bool { return f.element != nil || f.Kind == packspec.Object }

// Accepts reports whether v is of the field's kind. It does not look inside v.
func (f Field) Accepts(v *structpb.Value) bool {
	switch f.Kind {
	case packspec.JSON:
		return true
	case packspec.Text, packspec.Secret:
		return jsonval.Kind(v) == jsonval.String
	case packspec.Map:
		return jsonval.Kind(v) == jsonval.Object
	}
	return jsonval.Kind(v) == f.Kind || !f.isNested() && isStoodIn(v)
}

// Leaves returns the source's fields, at any depth, that are not nested.
func (s *Source) Leaves() []Field { return appendLeaves(nil, s.Fields...) }

func appendLeaves(leaves []Field, fields ...Field) []Field {
	for _, f := range fields {
		switch f.Kind {
		case packspec.List:
			leaves = appendLeaves(leaves, *f.element)
		case packspec.Map:
			leaves = appendLeaves(leaves, *f.keys, *f.element)
		case packspec.Object:
			leaves = appendLeaves(leaves, f.members...)
		default:
			leaves = append(leaves, f)
		}
	}
	return leaves
}

// Visit calls visit with each value that an item has for the source's fields, at any depth, and
// with each key of a map.
func (s *Source) Visit(item *structpb.Struct, visit func(*Field, *structpb.Value)) {
	look := Editor{Value: func(f *Field, v *structpb.Value, _ string) *structpb.Value {
		if v != nil {
			visit(f, v)
		}
		return v
	}}
	for i := range s.Fields {
		f := &s.Fields[i]
		if v := item.Fields[f.Name]; v != nil {
			f.Edit(v, look)
		}
	}
}

// declaredPart returns v without nulls and undeclared members, or nil if it is null.
func (f *Field) declaredPart(v *structpb.Value) *structpb.Value {
	return f.Edit(v, Editor{Value: unlessNull})
}

func unlessNull(_ *Field, v *structpb.Value, _ string) *structpb.Value {
	if jsonval.IsNull(v) {
		return nil
	}
	return v
}

// vouchedPart returns the declared part of v without its free text.
func (f *Field) vouchedPart(v *structpb.Value) *structpb.Value {
	return f.Edit(v, Editor{whole: Field.IsFree, Value: unlessFree})
}

func unlessFree(f *Field, v *structpb.Value, at string) *structpb.Value {
	if f.free {
		return nil
	}
	return unlessNull(f, v, at)
}

// firstMistyped returns v, or a value within it, that is not of its declared kind, or nil.
func (f *Field) firstMistyped(v *structpb.Value) (mistyped *structpb.Value) {
	f.Edit(v, Editor{Value: func(f *Field, v *structpb.Value, _ string) *structpb.Value {
		if mistyped == nil && !jsonval.IsNull(v) && !f.Accepts(v) {
			mistyped = v
		}
		return v
	}})
	return mistyped
}

// countUndeclared counts the members within v that have a value and no declaration.
func (f *Field) countUndeclared(v *structpb.Value) (count int) {
	f.Edit(v, Editor{
		Value: unlessNull,
		Undeclared: func(_ *Field, key string, v *structpb.Value) (string, *structpb.Value) {
			if !jsonval.IsNull(v) {
				count++
			}
			return key, v
		},
	})
	return count
}
