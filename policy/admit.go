package policy

import (
	"fmt"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	pb "example.com/interlock/proto/interlock/v1"
)

// admit takes in an event that has a right to its id. An exact repeat of one
// that the run holds is shown again and adds nothing.
func (b *batch) admit(index int, event, content *structpb.Struct) {
	s, id := b.sourceOf(content), idOf(content)
	view, reasons := b.pack.view(s, content)
	b.shown = append(b.shown, object(view))
	if b.admitted[id] != nil || b.held.trustedByID[id] != nil || !s.trusted && b.held.untrustedByID[id] != nil {
		return
	}
	b.admitted[id] = view
	b.withheld.Events = append(b.withheld.Events, event)
	if reason := s.undeclared(event, content); reason != nil {
		reasons = append(reasons, reason)
	}
	for _, reason := range reasons {
		b.withhold(index, id, false, reason)
	}
	if !s.trusted {
		b.untrusted.Events = append(b.untrusted.Events, view)
		return
	}
	added := b.sorted.Added
	if view != content {
		if b.withheld.Unscreened == nil {
			b.withheld.Unscreened = map[uint32]*structpb.Struct{}
		}
		b.withheld.Unscreened[uint32(len(added.TrustedTelemetry))] = content
	}
	added.TrustedTelemetry = append(added.TrustedTelemetry, view)
	b.sorted.Usage.TrustedBytes += uint32(sizeOf(event))
}

// other deals with an event that is not trusted: it is shown as untrusted,
// rejected, or dropped because its quota is full.
func (b *batch) other(index int, event *structpb.Struct) {
	id := idOf(event)
	content, reason := b.read(event)
	if content != nil {
		earlier := b.admitted[id]
		if earlier == nil {
			earlier = b.held.untrustedByID[id]
		}
		s := b.sourceOf(content)
		view, _ := b.pack.view(s, content)
		switch {
		case s.trusted, b.claimed(id), earlier != nil && !proto.Equal(earlier, view):
			reason = &pb.Reason{
				Code: pb.CodeEventIDConflict, Field: keyID,
				Message: "another event has the same id and different content", Hint: "give each event an id of its own",
			}
		case earlier != nil:
			b.admit(index, event, content)
			return
		}
	}
	if reason != nil && unfit(event) != nil {
		event = new(structpb.Struct)
	}
	if !b.charge(index, sizeOf(event)) {
		return
	}
	if reason == nil {
		b.admit(index, event, content)
		return
	}
	b.withheld.Events = append(b.withheld.Events, event)
	b.withhold(index, id, true, reason)
	// To list an id that a trusted event holds would cast doubt on that event.
	if shown := b.pack.showable(id); shown != "" && b.trusted[id] == nil && b.held.trustedByID[id] == nil {
		b.sorted.Added.RejectedEventIds = append(b.sorted.Added.RejectedEventIds, shown)
	}
}

// claimed reports whether any trusted event has claimed id.
func (b *batch) claimed(id string) bool {
	_, inBatch := b.trusted[id]
	return inBatch || b.held.trustedByID[id] != nil || b.held.contested[id]
}

// charge takes one event from the untrusted quota, or counts it as dropped.
func (b *batch) charge(index, size int) bool {
	usage, limits := b.sorted.Usage, b.pack.limits
	if usage.UntrustedEvents < limits.UntrustedEvents && usage.UntrustedBytes+uint32(size) <= limits.Bytes {
		usage.UntrustedEvents++
		usage.UntrustedBytes += uint32(size)
		return true
	}
	if b.untrusted.Dropped++; b.untrusted.Dropped == 1 {
		b.withhold(index, "", true, &pb.Reason{
			Code:    pb.CodeQuotaExceeded,
			Message: fmt.Sprintf("a run keeps %d events or %d bytes that are not trusted; from here on, those that do not fit are only counted", limits.UntrustedEvents, limits.Bytes),
			Hint:    "trusted events are not affected",
		})
	}
	return false
}

func (b *batch) withhold(index int, id string, rejected bool, reason *pb.Reason) {
	b.sorted.Withholdings = append(b.sorted.Withholdings,
		&pb.Withholding{Index: uint32(index), EventId: b.pack.showable(id), Rejected: rejected, Reason: reason})
}
