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
	reasons      []*pb.Reason // one for each field of free text that is not there
	copied       bool         // whether item is no longer the one that was sent
}

// trim fits a trusted item into the limits of one item, with at most room bytes of
// free text. If all of it fits, the result holds the item itself.
func (s *Source) trim(item *structpb.Struct, room int) trimmed {
	t := trimmed{item: item, vouchedFault: jsonval.OnlyKnownFields(item)}
	var undeclared []string
	for key, v := range item.Fields {
		switch {
		case s.Vouches(key):
			size, err := jsonval.MeasureField(key, v)
			t.vouchedBytes += size
			t.vouchedFault = jsonval.Worse(t.vouchedFault, err)
		case !s.Declares(key):
			undeclared = append(undeclared, key)
		}
	}
	room = min(room, pb.MaxEventBytes-t.vouchedBytes)
	for _, f := range s.Fields {
		if f.IsFree() {
			t.fit(f, room)
		}
	}
	t.fitUndeclared(undeclared, room)
	return t
}

func (t *trimmed) fit(f Field, room int) {
	v := t.item.Fields[f.Name]
	if jsonval.IsNull(v) {
		t.set(f.Name, nil)
		if !f.optional {
			t.reasons = append(t.reasons, missingText(f))
		}
		return
	}
	size, err := jsonval.MeasureField(f.Name, v)
	switch {
	case err != nil:
		t.withhold(f, err.Error())
	case v.GetStringValue() == withheldText: // as replay sends it
	case !f.Accepts(v):
		t.withhold(f, "is of type "+jsonval.Kind(v))
	case t.freeBytes+size > room:
		left := max(0, room-t.freeBytes)
		t.withhold(f, fmt.Sprintf("is %d bytes, and there is room for %d", size, left))
	default:
		t.freeBytes += size
	}
}

func (t *trimmed) withhold(f Field, fault string) {
	t.set(f.Name, structpb.NewStringValue(withheldText))
	t.reasons = append(t.reasons, &pb.Reason{
		Code:    pb.CodeFieldWithheld,
		Field:   f.Name,
		Message: fmt.Sprintf("field %s %s", f.Name, fault),
		Hint:    "the event was admitted without it; an event and a run each have a limit on free text",
	})
}

func missingText(f Field) *pb.Reason {
	return &pb.Reason{
		Code:    pb.CodeEventMalformed,
		Field:   f.Name,
		Message: fmt.Sprintf("field %s is missing", f.Name),
		Hint:    "the event was admitted without it, since free text decides nothing",
	}
}

// fitUndeclared keeps for operators the fields that no model will see, all or none.
func (t *trimmed) fitUndeclared(keys []string, room int) {
	total, storable := 0, true
	for _, key := range keys {
		size, err := jsonval.MeasureField(key, t.item.Fields[key])
		total += size
		storable = storable && err == nil
	}
	if storable && t.freeBytes+total <= room {
		t.freeBytes += total
		return
	}
	for _, key := range keys {
		t.set(key, nil)
	}
}

// set changes a field or, with nil, removes it.
func (t *trimmed) set(key string, v *structpb.Value) {
	if _, has := t.item.Fields[key]; !has {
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
