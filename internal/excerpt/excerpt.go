// Package excerpt shortens what a record holds, so that a reply about it stays small. It
// changes nothing that it is given, and is pure.
package excerpt

import (
	"cmp"
	"maps"
	"slices"
	"unicode/utf8"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"
)

const (
	// overhead is about what an element or a field costs beyond its own bytes.
	overhead = 8
	// minShare is the least room that is worth giving to a part of a value.
	minShare = 64
)

// A Cutter shortens things to about a number of bytes each.
type Cutter struct {
	// HasCut is set once anything has been left out.
	HasCut bool
}

// Text returns the start of a text, and marks a cut.
func (c *Cutter) Text(text string, room int) string {
	if len(text) <= room {
		return text
	}
	c.HasCut = true
	end := max(room, 0)
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end] + "…"
}

// Texts returns the first texts of a list.
func (c *Cutter) Texts(texts []string, room int) []string {
	var kept []string
	for _, text := range texts {
		if room < minShare {
			c.HasCut = true
			break
		}
		kept = append(kept, c.Text(text, room))
		room -= len(text) + overhead
	}
	return kept
}

// Value returns a value of the same kind.
func (c *Cutter) Value(v *structpb.Value, room int) *structpb.Value {
	switch kind := v.GetKind().(type) {
	case *structpb.Value_StringValue:
		return structpb.NewStringValue(c.Text(kind.StringValue, room))
	case *structpb.Value_ListValue:
		return structpb.NewListValue(c.list(kind.ListValue, room))
	case *structpb.Value_StructValue:
		return structpb.NewStructValue(c.Struct(kind.StructValue, room))
	}
	return v
}

func (c *Cutter) list(list *structpb.ListValue, room int) *structpb.ListValue {
	if proto.Size(list) <= room {
		return list
	}
	kept := new(structpb.ListValue)
	for _, element := range list.GetValues() {
		if room < minShare {
			c.HasCut = true
			break
		}
		element = c.Value(element, room-overhead)
		kept.Values = append(kept.Values, element)
		room -= proto.Size(element) + overhead
	}
	return kept
}

// Struct keeps an object's small fields whole, and shares the rest of the room among the
// large. So the body of a letter cannot push out its address.
func (c *Cutter) Struct(s *structpb.Struct, room int) *structpb.Struct {
	if proto.Size(s) <= room {
		return s
	}
	kept := &structpb.Struct{Fields: map[string]*structpb.Value{}}
	names := smallestFirst(s)
	for i, name := range names {
		share := min(room, max(room/(len(names)-i), minShare))
		forValue := share - len(name) - overhead
		if forValue < overhead {
			c.HasCut = true
			continue
		}
		v := c.Value(s.Fields[name], forValue)
		kept.Fields[name] = v
		room -= len(name) + proto.Size(v) + overhead
	}
	return kept
}

func smallestFirst(s *structpb.Struct) []string {
	sizes := map[string]int{}
	for name, v := range s.GetFields() {
		sizes[name] = len(name) + proto.Size(v)
	}
	return slices.SortedFunc(maps.Keys(sizes), func(a, b string) int {
		return cmp.Or(cmp.Compare(sizes[a], sizes[b]), cmp.Compare(a, b))
	})
}
