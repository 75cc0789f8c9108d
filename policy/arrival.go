package policy

import (
	"errors"
	"fmt"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/document"
	pb "example.com/interlock/proto/interlock/v1"
)

// An arrival is one event of a batch, as it has been read.
type arrival struct {
	index  int
	sent   *structpb.Struct
	source *source // nil unless it is declared and permitted
	// trimmed.event is what the record keeps of it.
	trimmed
	content   *structpb.Struct // its declared part; nil if it is rejected
	rejection *pb.Reason
	isUpdate  bool // whether its rejection leaves a fact unknown
	twin      bool // whether it differs from another in free text only
}

// claimsTrust reports whether an event claims a trust that its source has.
func (r *Run) claimsTrust(event *structpb.Struct) bool {
	s := r.pack.sourceOf(event)
	return s != nil && s.trusted && s.among(r.permitted) && event.Fields[keyTrusted].GetBoolValue()
}

// receiveTrusted reads an event that claims trust, and settles its right to its id.
func (b *batch) receiveTrusted(index int, event *structpb.Struct) arrival {
	a := arrival{index: index, sent: event, source: b.pack.sourceOf(event), isUpdate: true}
	b.readTrusted(&a, pb.MaxEventBytes)
	if a.content != nil && b.isNew(idOf(a.content)) {
		b.chargeFreeText(&a)
	}
	if a.content != nil {
		b.claim(&a)
	}
	return a
}

// receiveUntrusted reads any other event.
func (b *batch) receiveUntrusted(index int, event *structpb.Struct) arrival {
	a := arrival{index: index, sent: event, trimmed: trimmed{event: event}}
	a.source, a.rejection = b.checkSource(event)
	// A row with a column of that name has not lowered its trust, and its host meant it.
	if b.result && a.rejection.GetCode() == pb.CodeEventNotTrusted && kindOf(event.Fields[keyTrusted]) != "boolean" {
		a.source, a.isUpdate = b.pack.sourceOf(event), true
	}
	if reason := unfit(event); reason != nil {
		a.rejection = reason
	} else if a.rejection == nil {
		a.content, a.rejection = a.source.read(event)
	}
	return a
}

// checkSource returns the source that an event names, or the reason to reject it.
func (b *batch) checkSource(event *structpb.Struct) (*source, *pb.Reason) {
	named := event.GetFields()[keySource]
	switch s := b.pack.sources[named.GetStringValue()]; {
	case kindOf(named) != "string":
		return nil, &pb.Reason{
			Code: pb.CodeEventMalformed, Field: keySource,
			Message: "the event names no source", Hint: "an event is an object with an id and a source, both strings",
		}
	case s == nil:
		return nil, &pb.Reason{
			Code: pb.CodeSourceUndeclared, Field: keySource,
			Message: "the pack does not declare its source", Hint: b.pack.sourceHint,
		}
	case !s.among(b.permitted):
		return nil, &pb.Reason{
			Code: pb.CodeSourceForbidden, Field: keySource,
			Message: "the token that opened the run may not supply source " + s.name, Hint: document.Choices("it may supply", b.permitted),
		}
	case s.trusted && !event.Fields[keyTrusted].GetBoolValue():
		return nil, &pb.Reason{
			Code: pb.CodeEventNotTrusted, Field: keyTrusted,
			Message: "the event is not marked as trusted", Hint: "an event of source " + s.name + ` needs "trusted": true, the boolean`,
		}
	default:
		return s, nil
	}
}

// readTrusted reads a trusted event with at most room bytes of free text.
func (b *batch) readTrusted(a *arrival, room int) {
	a.trimmed = a.source.trim(a.sent, room)
	if b.digests && a.copied {
		a.event = a.source.renamed(a.event)
	}
	a.content, a.rejection = nil, pastLimits(a.vouchedBytes, a.vouchedFault)
	if a.rejection == nil {
		a.content, a.rejection = a.source.read(a.event)
	}
	if b.digests && a.content != nil {
		b.tellSecretsApart(a)
	}
}

func (b *batch) isNew(id string) bool {
	_, inBatch := b.trusted[id]
	return !inBatch && b.held.trustedByID[id] == nil && !b.held.contested[id]
}

func (b *batch) hasTwin(key string) bool {
	return key != "" && (b.twins[key] || b.held.twins[key] != nil)
}

// chargeFreeText takes a new event's free text from the run's quota for that, or
// withholds what does not fit. The whole of a twin is there only for its text.
func (b *batch) chargeFreeText(a *arrival) {
	room := int(b.pack.limits.Bytes) - int(b.sorted.Usage.FreeTextBytes)
	overhead := 0
	if b.hasTwin(a.source.twinKey(a.content)) {
		overhead = a.vouchedBytes
		if len(b.held.trusted)+len(b.trusted) >= pb.MaxEvents {
			room = 0
		}
	}
	if a.freeBytes+overhead > room {
		b.readTrusted(a, room-overhead)
	}
	if a.freeBytes > 0 {
		b.sorted.Usage.FreeTextBytes += uint32(a.freeBytes + overhead)
	}
}

// claim notes in b.trusted whether a well-formed trusted event gets its id. Only what
// its source vouches for can make it disagree with another.
func (b *batch) claim(a *arrival) {
	id := idOf(a.content)
	first, seen := b.trusted[id]
	switch earlier := b.held.trustedByID[id]; {
	case b.held.contested[id], earlier != nil && !a.agreesWith(earlier.content):
		a.content, a.rejection = nil, idConflict()
	case earlier != nil:
		b.trusted[id] = earlier.content
	case !seen:
		b.trusted[id] = a.content
		key := a.source.twinKey(a.content)
		a.twin = b.hasTwin(key)
		if !a.twin {
			b.count++
		}
		if key != "" {
			b.twins[key] = true
		}
	case first != nil && !a.agreesWith(first):
		b.trusted[id] = nil
		b.withheld.ContestedIds = append(b.withheld.ContestedIds, id)
	}
}

func (a *arrival) agreesWith(other *structpb.Struct) bool {
	return proto.Equal(a.source.vouchedPart(other), a.source.vouchedPart(a.content))
}

func idConflict() *pb.Reason {
	return &pb.Reason{
		Code: pb.CodeEventIDConflict, Field: keyID,
		Message: "another event has the same id and different content",
		Hint:    "give each event an id of its own; a source of results can have ids: digest",
	}
}

// unfit returns the reason, if any, that an event cannot even be stored.
func unfit(event *structpb.Struct) *pb.Reason { return pastLimits(measure(event, 0)) }

func pastLimits(size int, fault error) *pb.Reason {
	switch {
	case errors.Is(fault, errTooDeep):
		return &pb.Reason{Code: pb.CodeEventTooLarge, Message: "the event " + fault.Error(), Hint: "flatten it"}
	case fault != nil:
		return &pb.Reason{Code: pb.CodeEventMalformed, Message: "the event " + fault.Error(), Hint: "send only what JSON can hold"}
	case size > pb.MaxEventBytes:
		return &pb.Reason{
			Code:    pb.CodeEventTooLarge,
			Message: fmt.Sprintf("the event is %d bytes, and the limit is %d", size, pb.MaxEventBytes), Hint: "split or shorten it",
		}
	}
	return nil
}
