package evidence

import (
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/document"
	"example.com/interlock/internal/packspec"
	"example.com/interlock/policy/internal/compile"
	"example.com/interlock/policy/internal/jsonval"
)

// A keyField is one of the fields that say what an item is about.
type keyField struct {
	Field
	names []string // that lead to it
}

func (s *Source) compileKey(c *compile.Context, spec *packspec.Source) {
	s.replaced = s.vouched
	if len(spec.Key) == 0 {
		return
	}
	if !s.Trusted {
		c.Fault(spec.KeyAt("key"), "source "+s.Name+" is not trusted, so it cannot have a key",
			"latest holds only trusted events: remove the key, or trust the source")
		return
	}
	usable := map[string]keyField{}
	findKeyFields(usable, nil, s.Fields)
	for i, path := range spec.Key {
		f, ok := usable[path]
		if !ok {
			c.Fault(spec.At("key", i),
				fmt.Sprintf("source %s: %q cannot be in its key: %s", s.Name, path, s.whyNoKey(path)),
				document.Choices("a key is made of required strings, numbers and booleans; it has",
					packspec.Names(usable)))
			continue
		}
		s.key = append(s.key, f)
	}
	s.replaced = slices.DeleteFunc(slices.Clone(s.vouched), func(name string) bool {
		return slices.Contains(spec.Key, name)
	})
}

// findKeyFields adds, by path, the fields of which every admitted item has one plain value.
func findKeyFields(found map[string]keyField, names []string, fields []Field) {
	for _, f := range fields {
		names := append(slices.Clip(names), f.Name)
		switch {
		case f.optional, f.free, f.IsSecret(), f.element != nil:
		case f.Kind == packspec.Object:
			findKeyFields(found, names, f.members)
		default:
			found[f.Path] = keyField{f, names}
		}
	}
}

func (s *Source) whyNoKey(path string) string {
	leaves := s.Leaves()
	i := slices.IndexFunc(leaves, func(f Field) bool { return f.Path == path })
	switch {
	case s.nested[path] != nil:
		return "it is " + aKind(s.nested[path].Kind)
	case slices.Contains([]string{KeyID, KeySource, KeyMetric, KeyTrusted}, path):
		return "only declared fields can, and latest keeps sources and metrics apart already"
	case i < 0:
		return "it declares no such value"
	case leaves[i].free:
		return "it is free text"
	case leaves[i].IsSecret():
		return "it is a secret"
	case leaves[i].optional:
		return "it is optional"
	case s.isWithinMap(path):
		return "it is within a map; map_key makes an event of each entry of a result"
	}
	return "it is within a list or an optional object"
}

func (s *Source) isWithinMap(path string) bool {
	outermost, _, _ := strings.Cut(path, ".")
	return s.nested[outermost] != nil && s.nested[outermost].Kind == packspec.Map
}

// keyOf returns an item with nothing but the values of its key, or nil if the source has
// no key or the item lacks one of them.
func (s *Source) keyOf(item *structpb.Struct) *structpb.Struct {
	if s.key == nil {
		return nil
	}
	key := &structpb.Struct{Fields: map[string]*structpb.Value{}}
	for _, f := range s.key {
		v := f.valueIn(item)
		if v == nil {
			return nil
		}
		f.setIn(key, v)
	}
	return key
}

// wellFormedKey is keyOf for an item that may be malformed. It is nil if its key is.
func (s *Source) wellFormedKey(item *structpb.Struct) *structpb.Struct {
	for _, f := range s.key {
		if v := f.valueIn(item); !f.Accepts(v) || jsonval.Storable(v) != nil {
			return nil
		}
	}
	return s.keyOf(item)
}

// readKey returns the key that an update is for, or nil if it could be for any.
func (s *Source) readKey(item *structpb.Struct) *structpb.Struct {
	if slices.ContainsFunc(s.key, func(f keyField) bool { return isConcealed(f.valueIn(item)) }) {
		return nil
	}
	return s.wellFormedKey(item)
}

// keyText is the same for equal keys, and empty for none.
func keyText(key *structpb.Struct) string {
	if key == nil {
		return ""
	}
	return jsonval.Canonical(key)
}

func (f keyField) valueIn(item *structpb.Struct) (v *structpb.Value) {
	for _, name := range f.names {
		v = item.GetFields()[name]
		item = v.GetStructValue()
	}
	return v
}

func (f keyField) setIn(key *structpb.Struct, v *structpb.Value) {
	for _, name := range f.names[:len(f.names)-1] {
		if key.Fields[name] == nil {
			key.Fields[name] = jsonval.Of(&structpb.Struct{Fields: map[string]*structpb.Value{}})
		}
		key = key.Fields[name].GetStructValue()
	}
	key.Fields[f.Name] = v
}
