package evidence

import (
	"fmt"
	"maps"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/policy/internal/jsonval"
	pb "example.com/interlock/proto/interlock/v1"
)

// Others can write free text into a trusted item, so nothing about that text may
// decide whether the item is admitted (promise 4). Text that cannot be kept is
// withheld, and the item goes on without it. The same goes for undeclared fields.

// A trimmed item has only the free text that can be kept.
type trimmed struct {
	item         *structpb.Struct
	vouchedBytes int
	vouchedFault error // why that part cannot be stored
	freeBytes    int
	reasons      []*pb.Reason       // one for each field of free text that is not there
	reported     map[textFault]bool // among those, since a list has a field many times
	copied       bool               // whether item is no longer the one that was sent
}

// A textFault is a field of free text, and the code of what is wrong with it.
type textFault struct {
	field *Field
	code  string
}

// trim fits a trusted item into the limits of one item, with at most room bytes of
// free text. If all of it fits, the result holds the item itself.
func (s *Source) trim(item *structpb.Struct, room int) trimmed {
	t := trimmed{item: item, vouchedFault: jsonval.OnlyKnownFields(item)}
	var undeclared extent
	for key, v := range item.Fields {
		switch {
		case isPlainNull(v) && s.Vouches(key): // which counts as missing
		case s.Vouches(key):
			if f := s.nested[key]; f != nil {
				v = f.vouchedPart(v)
			}
			size, err := jsonval.MeasureField(key, v, 0)
			t.vouchedBytes += size
			t.vouchedFault = jsonval.Worse(t.vouchedFault, err)
		case !s.Declares(key):
			undeclared.add(key, v, 0)
		}
	}
	room = min(room, pb.MaxEventBytes-t.vouchedBytes)
	fit := Editor{
		Value: func(f *Field, v *structpb.Value, at string) *structpb.Value {
			return t.fit(f, v, at, room)
		},
		Undeclared: func(in *Field, key string, v *structpb.Value) (string, *structpb.Value) {
			undeclared.add(key, v, in.depth+1)
			return key, v
		},
		// Nobody vouches for the length of such a list or map, so it is kept or withheld as one.
		whole: func(f Field) bool { return f.free && f.element != nil },
	}
	for i := range s.Fields {
		if f := &s.Fields[i]; f.free || f.isNested() {
			t.set(f.Name, f.Edit(item.Fields[f.Name], fit))
		}
	}
	// Operators get the fields that no model will see, all or none.
	if !undeclared.unstorable && t.freeBytes+undeclared.bytes <= room {
		t.freeBytes += undeclared.bytes
	} else {
		t.dropUndeclared(s)
	}
	return t
}

// An extent is the size of some fields.
type extent struct {
	bytes      int
	unstorable bool
}

func (e *extent) add(key string, v *structpb.Value, depth int) {
	size, err := jsonval.MeasureField(key, v, depth)
	e.bytes += size
	e.unstorable = e.unstorable || err != nil
}

// fit returns what is kept of the value at a path.
func (t *trimmed) fit(f *Field, v *structpb.Value, at string, room int) *structpb.Value {
	if !f.free {
		return v
	}
	v = f.declaredPart(v)
	if v == nil {
		if !f.optional {
			t.report(f, missingText(at))
		}
		return nil
	}
	size, err := jsonval.MeasureField(f.Name, v, f.depth)
	mistyped := f.firstMistyped(v)
	switch {
	case err != nil:
		return t.withhold(f, at, err.Error())
	case v.GetStringValue() == withheldText: // as replay sends it
		return v
	case mistyped == v:
		return t.withhold(f, at, "is of type "+jsonval.Kind(v))
	case mistyped != nil:
		return t.withhold(f, at, "holds a value of type "+jsonval.Kind(mistyped))
	case t.freeBytes+size > room:
		left := max(0, room-t.freeBytes)
		return t.withhold(f, at, fmt.Sprintf("is %d bytes, and there is room for %d", size, left))
	}
	t.freeBytes += size
	return v
}

func (t *trimmed) withhold(f *Field, at, fault string) *structpb.Value {
	t.report(f, &pb.Reason{
		Code:    pb.CodeFieldWithheld,
		Field:   at,
		Message: fmt.Sprintf("field %s %s", at, fault),
		Hint:    "the event was admitted without it; an event and a run each have a limit on free text",
	})
	return structpb.NewStringValue(withheldText)
}

func missingText(at string) *pb.Reason {
	return &pb.Reason{
		Code:    pb.CodeEventMalformed,
		Field:   at,
		Message: fmt.Sprintf("field %s is missing", at),
		Hint:    "the event was admitted without it, since free text decides nothing",
	}
}

func (t *trimmed) report(f *Field, reason *pb.Reason) {
	if fault := (textFault{f, reason.Code}); !t.reported[fault] {
		put(&t.reported, fault, true)
		t.reasons = append(t.reasons, reason)
	}
}

func (t *trimmed) dropUndeclared(s *Source) {
	for key, v := range t.item.Fields {
		if f := s.nested[key]; f != nil {
			t.set(key, f.declaredPart(v))
		} else if !s.Vouches(key) && !s.Declares(key) {
			t.set(key, nil)
		}
	}
}

// set changes a field or, with nil, removes it.
func (t *trimmed) set(key string, v *structpb.Value) {
	if was, has := t.item.Fields[key]; !has || v != nil && v == was {
		return
	}
	if !t.copied {
		t.item = &structpb.Struct{Fields: maps.Clone(t.item.Fields)}
		t.copied = true
	}
	if v == nil {
		delete(t.item.Fields, key)
	} else {
		t.item.Fields[key] = v
	}
}
