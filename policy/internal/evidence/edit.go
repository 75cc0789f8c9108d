package evidence

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/packspec"
	"example.com/interlock/policy/internal/jsonval"
)

// An Editor says what becomes of the parts of a field's value. Whatever treats free text and
// vouched values differently goes through one, and so does that at any depth.
type Editor struct {
	// Value returns what stands for a value, or nil to leave it out. It gets each that is
	// not nested as its field declares, with a path such as comments[2].body. For a member
	// that is absent, v is nil. For the key of a map it must return a string.
	Value func(f *Field, v *structpb.Value, at string) *structpb.Value
	// Named, if it is set, takes Value's place. It gets the value's nearest key, and no path.
	Named func(f *Field, name string, v *structpb.Value) *structpb.Value
	// Undeclared does the same for the other members of an object. Nil leaves them out.
	Undeclared func(in *Field, key string, v *structpb.Value) (string, *structpb.Value)

	whole func(Field) bool // picks nested values that Value gets in one piece
}

// A place is where a value stands in its item.
type place struct {
	path string
	name string // the nearest key
}

func (e Editor) value(f *Field, v *structpb.Value, at place) *structpb.Value {
	if e.Named != nil {
		return e.Named(f, at.name, v)
	}
	return e.Value(f, v, at.path)
}

// EditField is Edit for one of an item's declared fields. The value of a map's entry has the
// entry's key for its name.
func (s *Source) EditField(item *structpb.Struct, name string, e Editor) *structpb.Value {
	at := place{name, name}
	if s.mapKey != nil && name == keyValue {
		at.name = item.Fields[s.mapKey.Name].GetStringValue()
	}
	return s.Field(name).editAt(at, item.Fields[name], e)
}

// Edit returns what an editor makes of the field's value. If it changes nothing, that is
// v itself.
func (f *Field) Edit(v *structpb.Value, e Editor) *structpb.Value {
	return f.editAt(place{f.Name, f.Name}, v, e)
}

func (f *Field) editAt(at place, v *structpb.Value, e Editor) *structpb.Value {
	switch {
	case !f.opens(v), e.whole != nil && e.whole(*f):
		return e.value(f, v, at)
	case f.Kind == packspec.List:
		return f.editElements(at, v, e)
	case f.Kind == packspec.Map:
		return f.editEntries(at.path, v, e)
	}
	return f.editMembers(at.path, v, e)
}

// opens reports whether v is the list, object or map that the field declares. One that cannot
// be stored for its own sake stays closed, so that measuring it finds that.
func (f *Field) opens(v *structpb.Value) bool {
	switch f.Kind {
	case packspec.List:
		list := v.GetListValue()
		return list != nil && jsonval.OnlyKnownFields(v) == nil && jsonval.OnlyKnownFields(list) == nil
	case packspec.Object, packspec.Map:
		object := v.GetStructValue()
		return object != nil && jsonval.OnlyKnownFields(v) == nil && jsonval.OnlyKnownFields(object) == nil
	}
	return false
}

func (f *Field) editElements(at place, v *structpb.Value, e Editor) *structpb.Value {
	sent := v.GetListValue().Values
	kept := make([]*structpb.Value, 0, len(sent))
	for i, element := range sent {
		edited := f.element.editAt(place{at.path + "[" + strconv.Itoa(i) + "]", at.name}, element, e)
		if edited != nil {
			kept = append(kept, edited)
		}
	}
	if slices.Equal(kept, sent) {
		return v
	}
	return structpb.NewListValue(&structpb.ListValue{Values: kept})
}

func (f *Field) editMembers(at string, v *structpb.Value, e Editor) *structpb.Value {
	sent := v.GetStructValue().Fields
	kept := map[string]*structpb.Value{}
	for i := range f.members {
		member := &f.members[i]
		edited := member.editAt(place{at + "." + member.Name, member.Name}, sent[member.Name], e)
		if edited != nil {
			kept[member.Name] = edited
		}
	}
	if e.Undeclared != nil {
		for key, member := range sent {
			if f.member(key) != nil {
				continue
			}
			if key, edited := e.Undeclared(f, key, member); edited != nil {
				kept[key] = edited
			}
		}
	}
	if maps.Equal(kept, sent) {
		return v
	}
	return jsonval.Of(&structpb.Struct{Fields: kept})
}

// member returns the member of an object with that name, or nil.
func (f *Field) member(name string) *Field {
	i, found := slices.BinarySearchFunc(f.members, name, func(member Field, name string) int {
		return strings.Compare(member.Name, name)
	})
	if !found {
		return nil
	}
	return &f.members[i]
}
