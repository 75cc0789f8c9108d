package evidence

import (
	"cmp"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/recorded"
	"example.com/interlock/policy/internal/jsonval"
	pb "example.com/interlock/proto/interlock/v1"
)

// placeTrusted admits or rejects an item whose right to its id is settled.
func (b *batch) placeTrusted(a arrival) {
	id := ID(a.content)
	switch {
	case b.replayed && a.source.isStandIn(a.sent):
		b.doubtKey(a.source, a.sent, a.source.wellFormedKey(a.sent))
	case a.content == nil:
		b.reject(a, a.rejection)
	case b.trusted[id] == nil:
		b.reject(a, idConflict())
	case b.admitted[id] != nil || b.held.trustedByID[id] != nil:
		b.repeat(a)
	default:
		b.admitTrusted(a)
	}
}

// placeUntrusted shows an item as untrusted, rejects it, or drops it if its quota is full.
func (b *batch) placeUntrusted(a arrival) {
	if a.content == nil {
		b.reject(a, a.rejection)
		return
	}
	if b.hidden { // nobody would read it but operators
		b.reject(a, &pb.Reason{Code: pb.CodeResultWithheld, Message: "a rule withheld its result"})
		return
	}
	id := ID(a.content)
	view, quarantined := b.view(a)
	earlier := cmp.Or(b.admitted[id], b.held.untrustedByID[id])
	if b.isClaimed(id) || earlier != nil && !proto.Equal(earlier, view) {
		b.reject(a, idConflict())
		return
	}
	facts := b.doubtFor(a)
	if earlier != nil {
		b.show(view)
		if a.source.trustedWhen != nil { // replay needs it in its place among the trusted ones
			b.keepForOperators(a.item)
		}
		return
	}
	fits := b.chargeUntrusted(a.index, jsonval.Size(a.item))
	if !fits {
		b.keepStandIns(facts)
		return
	}
	b.admit(a, view, quarantined)
	b.untrusted.Events = append(b.untrusted.Events, view)
	b.untrustedContents = append(b.untrustedContents, a.content)
}

func (b *batch) admitTrusted(a arrival) {
	view, quarantined := b.view(a)
	b.admit(a, view, quarantined)
	added := b.sorted.Added
	if view != a.content {
		put(&b.withheld.Unscreened, uint32(len(added.TrustedTelemetry)), a.content)
	}
	added.TrustedTelemetry = append(added.TrustedTelemetry, view)
	if !a.isTwin {
		b.sorted.Usage.TrustedBytes += uint32(a.vouchedBytes)
	}
	b.update(a.source, a.content)
}

// admit takes in a new item that has a right to its id, given what view made of it.
func (b *batch) admit(a arrival, view *structpb.Struct, quarantined []*pb.Reason) {
	id := ID(a.content)
	b.admitted[id] = view
	b.show(view)
	b.keepForOperators(a.item)
	for _, reason := range slices.Concat(a.reasons, quarantined) {
		b.withholdPart(a.index, id, reason)
	}
	if reason := a.source.undeclared(a.sent, a.content); reason != nil {
		b.withholdPart(a.index, id, reason)
	}
}

// repeat shows again a trusted item that the run has, and adds nothing. If the two
// differ, it is in free text only, and the first one's stands.
func (b *batch) repeat(a arrival) {
	id := ID(a.content)
	view := b.admitted[id]
	if view == nil {
		view = b.viewAgain(a, b.held.trustedByID[id])
	}
	b.show(view)
	if b.digests {
		b.keepForOperators(a.content)
		b.update(a.source, a.content)
		return
	}
	if proto.Equal(b.trusted[id], a.content) {
		return
	}
	fits := b.chargeUntrusted(a.index, a.vouchedBytes+a.freeBytes)
	if !fits {
		return
	}
	b.keepForOperators(a.item)
	b.withholdPart(a.index, id, &pb.Reason{
		Code:    pb.CodeFieldWithheld,
		Message: "an earlier event has the same id and values, and its free text stands",
		Hint:    "give each event an id of its own",
	})
}

// viewAgain returns the view of an item that the run has. If that came in a result which a rule
// withheld, and comes unchanged in one that no rule does, the model may see it now.
func (b *batch) viewAgain(a arrival, held *Item) *structpb.Struct {
	if b.hidden || !isHidden(held.View) || !proto.Equal(held.Content, a.content) {
		return held.View
	}
	view, screened := b.view(a)
	for _, reason := range screened {
		b.withholdPart(a.index, ID(a.content), reason)
	}
	if !b.digests { // the record has no other copy under this id
		b.keepForOperators(a.item)
		b.released = true
	}
	return view
}

func isHidden(view *structpb.Struct) bool { return slices.Contains(Texts(view), hiddenText) }

// reject keeps an item for operators only, as far as the quota and the limits allow.
func (b *batch) reject(a arrival, reason *pb.Reason) {
	facts := b.doubtFor(a)
	if facts != nil {
		reason.Message += ", so what it would have replaced is unknown"
	}
	id, kept := ID(a.item), a.item
	if unfit(kept) != nil {
		kept = recorded.StandIn(b.showable(id))
	}
	fits := b.chargeUntrusted(a.index, jsonval.Size(kept))
	if !fits {
		b.keepStandIns(facts)
		return
	}
	b.keepForOperators(kept)
	if kept != a.item {
		b.keepStandIns(facts)
	}
	b.withholdWhole(a.index, id, reason)
	// To list an id that a trusted item holds would cast doubt on that item.
	heldByTrusted := b.trusted[id] != nil || b.held.trustedByID[id] != nil
	if shown := b.showable(id); shown != "" && !heldByTrusted {
		b.sorted.Added.RejectedEventIds = append(b.sorted.Added.RejectedEventIds, shown)
	}
}

// chargeUntrusted takes one item from the untrusted quota, or counts it as dropped.
func (b *batch) chargeUntrusted(index, size int) (fits bool) {
	usage, limits := b.sorted.Usage, &b.catalog.limits
	bytes := usage.UntrustedBytes + uint32(size)
	if usage.UntrustedEvents < limits.UntrustedItems && bytes <= limits.Bytes {
		usage.UntrustedEvents++
		usage.UntrustedBytes = bytes
		return true
	}
	b.untrusted.Dropped++
	if b.untrusted.Dropped == 1 {
		const format = "a run keeps %d events or %d bytes that are not trusted; " +
			"from here on, those that do not fit are only counted"
		b.withholdWhole(index, "", &pb.Reason{
			Code:    pb.CodeQuotaExceeded,
			Message: fmt.Sprintf(format, limits.UntrustedItems, limits.Bytes),
			Hint:    "trusted events are not affected",
		})
	}
	return false
}

// show lists a view for the reply to a result. Other replies have a bundle.
func (b *batch) show(view *structpb.Struct) {
	if b.isResult {
		b.shown = append(b.shown, jsonval.Of(view))
	}
}

func (b *batch) keepForOperators(item *structpb.Struct) {
	b.withheld.Events = append(b.withheld.Events, item)
}

// withholdPart says why the model does not see all of an admitted item.
func (b *batch) withholdPart(index int, id string, reason *pb.Reason) *pb.Withholding {
	w := &pb.Withholding{Index: uint32(index), EventId: b.showable(id), Reason: reason}
	b.sorted.Withholdings = append(b.sorted.Withholdings, w)
	return w
}

// withholdWhole says why the model sees none of an item.
func (b *batch) withholdWhole(index int, id string, reason *pb.Reason) {
	w := b.withholdPart(index, id, reason)
	w.Rejected = true
}

// showable returns an id, or "" if a model may not see it.
func (b *batch) showable(id string) string {
	if b.hidden {
		return ""
	}
	return b.catalog.Showable(id)
}
