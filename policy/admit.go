package policy

import (
	"cmp"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/recorded"
	pb "example.com/interlock/proto/interlock/v1"
)

// placeTrusted admits or rejects an event whose right to its id is settled.
func (b *batch) placeTrusted(a arrival) {
	switch {
	case b.replaying && a.source.isStandIn(a.sent):
		b.doubt(a.source, a.sent)
	case a.content == nil:
		b.reject(a, a.rejection)
	case b.trusted[idOf(a.content)] == nil:
		b.reject(a, idConflict())
	case b.admitted[idOf(a.content)] != nil || b.held.trustedByID[idOf(a.content)] != nil:
		b.repeat(a)
	default:
		b.admitTrusted(a)
	}
}

func (b *batch) admitTrusted(a arrival) {
	view, added := b.admit(a), b.sorted.Added
	if view != a.content {
		if b.withheld.Unscreened == nil {
			b.withheld.Unscreened = map[uint32]*structpb.Struct{}
		}
		b.withheld.Unscreened[uint32(len(added.TrustedTelemetry))] = a.content
	}
	added.TrustedTelemetry = append(added.TrustedTelemetry, view)
	if !a.twin {
		b.sorted.Usage.TrustedBytes += uint32(a.vouchedBytes)
	}
	b.update(seriesOf(a.content))
}

// admit takes in a new event that has a right to its id, and returns its view.
func (b *batch) admit(a arrival) *structpb.Struct {
	id := idOf(a.content)
	view, quarantined := b.view(a)
	b.admitted[id] = view
	b.shown = append(b.shown, object(view))
	b.withheld.Events = append(b.withheld.Events, a.event)
	for _, reason := range slices.Concat(a.reasons, quarantined) {
		b.withhold(a.index, id, false, reason)
	}
	if reason := a.source.undeclared(a.sent, a.content); reason != nil {
		b.withhold(a.index, id, false, reason)
	}
	return view
}

// repeat shows again a trusted event that the run has, and adds nothing. If the two
// differ, it is in free text only, and the first one's stands.
func (b *batch) repeat(a arrival) {
	id := idOf(a.content)
	view := b.admitted[id]
	if view == nil {
		view = b.held.trustedByID[id].view
	}
	b.shown = append(b.shown, object(view))
	switch {
	case b.digests:
		b.withheld.Events = append(b.withheld.Events, a.content)
		b.update(seriesOf(a.content))
	case !proto.Equal(b.trusted[id], a.content) && b.charge(a.index, a.vouchedBytes+a.freeBytes):
		b.withheld.Events = append(b.withheld.Events, a.event)
		b.withhold(a.index, id, false, &pb.Reason{
			Code:    pb.CodeFieldWithheld,
			Message: "an earlier event has the same id and values, and its free text stands",
			Hint:    "give each event an id of its own",
		})
	}
}

// placeUntrusted shows an event as untrusted, rejects it, or drops it because its quota is full.
func (b *batch) placeUntrusted(a arrival) {
	if a.content == nil {
		b.reject(a, a.rejection)
		return
	}
	id := idOf(a.content)
	view, _ := b.view(a)
	switch earlier := cmp.Or(b.admitted[id], b.held.untrustedByID[id]); {
	case b.claimed(id), earlier != nil && !proto.Equal(earlier, view):
		b.reject(a, idConflict())
	case earlier != nil:
		b.shown = append(b.shown, object(view))
	case b.charge(a.index, sizeOf(a.event)):
		b.untrusted.Events = append(b.untrusted.Events, b.admit(a))
	}
}

// reject keeps an event for operators only, as far as the quota and the limits allow.
func (b *batch) reject(a arrival, reason *pb.Reason) {
	var facts []*pb.UnknownFact
	if a.isUpdate {
		facts = b.doubt(a.source, a.sent)
	}
	if facts != nil {
		reason.Message += ", so what it would have replaced is unknown"
	}
	id, kept := idOf(a.event), a.event
	if unfit(kept) != nil {
		kept = recorded.StandIn(b.pack.showable(id))
	}
	if !b.charge(a.index, sizeOf(kept)) {
		b.keepStandIns(facts)
		return
	}
	b.withheld.Events = append(b.withheld.Events, kept)
	if kept != a.event {
		b.keepStandIns(facts)
	}
	b.withhold(a.index, id, true, reason)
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
