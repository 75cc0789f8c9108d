package evidence

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/document"
	"example.com/interlock/internal/packspec"
	"example.com/interlock/policy/internal/compile"
	"example.com/interlock/policy/internal/jsonval"
)

// A map is an object whose keys are data. It may be a field, or a whole result whose entries
// are items.

var null = structpb.NewNullValue()

// isPlainNull reports whether v is a null that can be stored.
func isPlainNull(v *structpb.Value) bool { return jsonval.IsNull(v) && jsonval.Storable(v) == nil }

// editEntries edits the keys of a map as it does any strings. An entry that is left with no
// value has null, since its key says something too. Paths count the entries, in the order of
// their keys: a key may be text that no reason should repeat.
func (f *Field) editEntries(at string, v *structpb.Value, e Editor) *structpb.Value {
	sent := v.GetStructValue().Fields
	kept := make(map[string]*structpb.Value, len(sent))
	var renamed map[string]string
	for i, key := range packspec.Names(sent) {
		index := "[" + strconv.Itoa(i) + "]"
		ofKey := place{path: at + "." + packspec.MapKeys + index}
		edited := e.value(f.keys, structpb.NewStringValue(key), ofKey)
		if name := edited.GetStringValue(); name != key {
			put(&renamed, key, name)
		}
		value := f.element.editAt(place{at + "." + packspec.MapValues + index, key}, sent[key], e)
		if value == nil && isPlainNull(sent[key]) {
			value = sent[key]
		}
		kept[key] = cmp.Or(value, null)
	}
	if renamed == nil && maps.Equal(kept, sent) {
		return v
	}
	return jsonval.Of(&structpb.Struct{Fields: jsonval.WithKeys(kept, renamed)})
}

// MapKeys returns the keys of the maps in an admitted item, in no order.
func (cat *Catalog) MapKeys(item *structpb.Struct) (keys []string) {
	if source := cat.SourceOf(item); source != nil && source.nested != nil {
		source.Visit(item, func(f *Field, v *structpb.Value) {
			if f.isKey {
				keys = append(keys, v.GetStringValue())
			}
		})
	}
	return keys
}

// warnOfNearMaps points out an object that its author may have meant for a map.
func (s *Source) warnOfNearMaps(c *compile.Context, t packspec.FieldType, node *document.Node) {
	if t.Kind == packspec.List {
		s.warnOfNearMaps(c, *t.Element, node.Get(0))
	}
	_, hasStar := t.Fields["*"]
	_, hasValues := t.Fields[packspec.MapValues]
	keys, hasKeys := t.Fields[packspec.MapKeys]
	if t.Kind == packspec.Object && (hasStar || hasKeys && hasValues && !keys.IsNested()) {
		c.Warn(node.At, "source "+s.Name+": this declares members with these very names, and not a map",
			"a map is {keys: trusted, values: TYPE}, or has keys: untrusted if outsiders write them; "+
				"for a result that is a map, give the source a map_key")
	}
	for _, name := range packspec.Names(t.Fields) {
		s.warnOfNearMaps(c, t.Fields[name], node.Get(t.Fields.Key(name)))
	}
}

func (s *Source) compileMapKey(c *compile.Context, spec *packspec.Source) {
	if spec.MapKey == "" {
		return
	}
	var usable []string
	for _, f := range s.Fields {
		if f.Name != keyValue && f.Accepts(structpb.NewStringValue("")) {
			usable = append(usable, f.Name)
		}
	}
	if !slices.Contains(usable, spec.MapKey) {
		hint := "declare a field for the keys: a string if the source vouches for them, or text if " +
			"outsiders write them; it cannot be value, which holds an entry that is not an object"
		if usable != nil {
			hint += "; " + document.Choices("it has", usable)
		}
		c.Fault(spec.At("map_key"),
			fmt.Sprintf("source %s: %q cannot hold the keys of a map", s.Name, spec.MapKey), hint)
		return
	}
	s.mapKey = s.Field(spec.MapKey)
}

// entriesOf makes an element of each of the first entries of a map, with its key in a field.
func (s *Source) entriesOf(entries map[string]*structpb.Value) []*structpb.Value {
	keys := packspec.Names(entries)
	elements := make([]*structpb.Value, min(len(keys), maxResultItems))
	for i := range elements {
		entry := entries[keys[i]]
		fields := map[string]*structpb.Value{}
		if object := entry.GetStructValue(); object == nil || s.isValueMap(object) {
			fields[keyValue] = entry
		} else {
			maps.Copy(fields, object.Fields)
		}
		key := structpb.NewStringValue(keys[i])
		if own := fields[s.mapKey.Name]; own != nil && !proto.Equal(own, key) {
			// It is undeclared under this name, so the reply says that it was dropped.
			fields[jsonval.Numbered(s.mapKey.Name, 2)] = own
		}
		fields[s.mapKey.Name] = key
		elements[i] = jsonval.Of(&structpb.Struct{Fields: fields})
	}
	if s.Trusted && s.mapKey.free {
		s.sortByVouched(elements)
	}
	return elements
}

// sortByVouched keeps whoever writes the keys from choosing which entry is the latest.
func (s *Source) sortByVouched(elements []*structpb.Value) {
	vouched := make(map[*structpb.Value]string, len(elements))
	for _, element := range elements {
		vouched[element] = jsonval.Canonical(s.vouchedPart(element.GetStructValue()))
	}
	slices.SortStableFunc(elements, func(a, b *structpb.Value) int {
		return cmp.Compare(vouched[a], vouched[b])
	})
}
