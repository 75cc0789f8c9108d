package policy

import (
	"fmt"
	"maps"

	"google.golang.org/protobuf/types/known/structpb"

	pb "example.com/interlock/proto/interlock/v1"
)

// Others can write free text into a trusted event, so nothing about that text may
// decide whether the event is admitted (promise 4). Text that cannot be kept is
// withheld, and the event goes on without it. The same goes for undeclared fields.

// withheldText stands for a field of free text that could not be kept.
const withheldText = "[WITHHELD: this text could not be kept]"

// vouches reports whether the source answers for what an event has under a key.
func (s *source) vouches(key string) bool {
	_, readable := s.readable[key]
	return key == keyTrusted || readable && (key != keyMetric || len(s.metrics) > 0)
}

// vouchedPart returns what conditions can read of an admitted event, its id aside.
func (s *source) vouchedPart(content *structpb.Struct) *structpb.Struct {
	fields := maps.Clone(content.Fields)
	maps.DeleteFunc(fields, func(key string, _ *structpb.Value) bool { return key == keyID || !s.vouches(key) })
	return &structpb.Struct{Fields: fields}
}

// A trimmed event has only the free text that can be kept.
type trimmed struct {
	event                   *structpb.Struct
	vouchedBytes, freeBytes int
	vouchedFault            error        // why that part cannot be stored
	reasons                 []*pb.Reason // one for each field of free text that is not there
	copied                  bool         // whether event is no longer the one that was sent
}

// trim fits a trusted event into the limits of one event, with at most room bytes of
// free text. If all of it fits, the result holds the event itself.
func (s *source) trim(event *structpb.Struct, room int) trimmed {
	t := trimmed{event: event, vouchedFault: known(event)}
	var undeclared []string
	for key, v := range event.Fields {
		switch {
		case s.vouches(key):
			size, err := measureField(key, v, 0)
			t.vouchedBytes, t.vouchedFault = t.vouchedBytes+size, worse(t.vouchedFault, err)
		case !s.declares(key):
			undeclared = append(undeclared, key)
		}
	}
	room = min(room, pb.MaxEventBytes-t.vouchedBytes)
	for _, f := range s.fields {
		if f.free() {
			t.fit(f, room)
		}
	}
	t.fitUndeclared(undeclared, room)
	return t
}

func (t *trimmed) fit(f field, room int) {
	v := t.event.Fields[f.name]
	if kindOf(v) == "null" {
		t.set(f.name, nil)
		if !f.optional {
			t.reasons = append(t.reasons, missingText(f))
		}
		return
	}
	size, err := measureField(f.name, v, 0)
	var fault string
	switch {
	case err != nil:
		fault = err.Error()
	case v.GetStringValue() == withheldText: // as replay sends it
		return
	case !f.accepts(v):
		fault = "is of type " + kindOf(v)
	case t.freeBytes+size > room:
		fault = fmt.Sprintf("is %d bytes, and there is room for %d", size, max(0, room-t.freeBytes))
	default:
		t.freeBytes += size
		return
	}
	t.set(f.name, structpb.NewStringValue(withheldText))
	t.reasons = append(t.reasons, &pb.Reason{
		Code: pb.CodeFieldWithheld, Field: f.name,
		Message: fmt.Sprintf("field %s %s", f.name, fault),
		Hint:    "the event was admitted without it; an event and a run each have a limit on free text",
	})
}

func missingText(f field) *pb.Reason {
	return &pb.Reason{
		Code: pb.CodeEventMalformed, Field: f.name,
		Message: fmt.Sprintf("field %s is missing", f.name),
		Hint:    "the event was admitted without it, since free text decides nothing",
	}
}

// fitUndeclared keeps for operators the fields that no model will see, all or none.
func (t *trimmed) fitUndeclared(keys []string, room int) {
	total, fits := 0, true
	for _, key := range keys {
		size, err := measureField(key, t.event.Fields[key], 0)
		total, fits = total+size, fits && err == nil
	}
	if fits && t.freeBytes+total <= room {
		t.freeBytes += total
		return
	}
	for _, key := range keys {
		t.set(key, nil)
	}
}

// set changes a field or, with nil, removes it.
func (t *trimmed) set(key string, v *structpb.Value) {
	if _, has := t.event.Fields[key]; !has {
		return
	}
	if !t.copied {
		t.event, t.copied = &structpb.Struct{Fields: maps.Clone(t.event.Fields)}, true
	}
	if v == nil {
		delete(t.event.Fields, key)
	} else {
		t.event.Fields[key] = v
	}
}
