package evidence

import (
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/document"
	"example.com/interlock/policy/internal/jsonval"
	pb "example.com/interlock/proto/interlock/v1"
)

// An arrival is one item of a batch, as it has been read.
type arrival struct {
	index  int
	sent   *structpb.Struct
	source *Source // nil unless it is declared and permitted
	// trimmed.item is what the record keeps of it.
	trimmed
	content     *structpb.Struct // its declared part; nil if it is rejected
	rejection   *pb.Reason
	isUpdate    bool // whether it leaves a fact unknown, unless it is admitted as trusted
	isOutsiders bool // whether it fails its source's trusted_when
	isTwin      bool // whether it differs from another in free text only
}

// receiveTrusted reads an item that claims trust, and settles its right to its id.
func (b *batch) receiveTrusted(index int, item *structpb.Struct) arrival {
	a := arrival{index: index, sent: item, source: b.catalog.SourceOf(item), isUpdate: true}
	b.readTrusted(&a, pb.MaxEventBytes)
	if a.content != nil && !b.isClaimed(ID(a.content)) {
		b.chargeFreeText(&a)
	}
	if a.content != nil {
		b.claimID(&a)
	}
	return a
}

// receiveUntrusted reads any other item.
func (b *batch) receiveUntrusted(index int, item *structpb.Struct) arrival {
	a := arrival{index: index, sent: item, trimmed: trimmed{item: item}}
	source := b.catalog.SourceOf(item)
	if source != nil && source.trustedWhen != nil && b.held.Trusts(source) {
		b.receiveIfOutsiders(&a, source)
		if a.isOutsiders {
			return a
		}
	}
	a.source, a.rejection = b.checkSource(item)
	// A row with a column of that name has not lowered its trust, and its host meant it.
	unmarkedResult := b.isResult && a.rejection.GetCode() == pb.CodeEventNotTrusted
	if unmarkedResult && jsonval.Kind(item.Fields[KeyTrusted]) != jsonval.Boolean {
		a.source = source
		a.isUpdate = true
	}
	if reason := unfit(item); reason != nil {
		a.rejection = reason
	} else if a.rejection == nil {
		a.content, a.rejection = a.source.read(item, false)
	}
	return a
}

// checkSource returns the source that an item names, or the reason to reject it.
func (b *batch) checkSource(item *structpb.Struct) (*Source, *pb.Reason) {
	named := item.GetFields()[KeySource]
	source := b.catalog.Source(named.GetStringValue())
	switch {
	case jsonval.Kind(named) != jsonval.String:
		return nil, &pb.Reason{
			Code:    pb.CodeEventMalformed,
			Field:   KeySource,
			Message: "the event names no source",
			Hint:    "an event is an object with an id and a source, both strings",
		}
	case source == nil:
		return nil, &pb.Reason{
			Code:    pb.CodeSourceUndeclared,
			Field:   KeySource,
			Message: "the pack does not declare its source",
			Hint:    b.catalog.sourceHint,
		}
	case !source.IsAmong(b.held.Permitted):
		return nil, &pb.Reason{
			Code:    pb.CodeSourceForbidden,
			Field:   KeySource,
			Message: "the token that opened the run may not supply source " + source.Name,
			Hint:    document.Choices("it may supply", b.held.Permitted),
		}
	case source.Trusted && !item.Fields[KeyTrusted].GetBoolValue():
		return nil, &pb.Reason{
			Code:    pb.CodeEventNotTrusted,
			Field:   KeyTrusted,
			Message: "the event is not marked as trusted",
			Hint:    "an event of source " + source.Name + ` needs "trusted": true, the boolean`,
		}
	}
	return source, nil
}

// readTrusted reads a trusted item with at most room bytes of free text.
func (b *batch) readTrusted(a *arrival, room int) {
	a.trimmed = a.source.trim(a.sent, room)
	if b.digests && a.copied {
		a.item = a.source.renamed(a.item)
	}
	a.content = nil
	a.rejection = pastLimits(a.vouchedBytes, a.vouchedFault)
	if a.rejection == nil {
		a.content, a.rejection = a.source.read(a.item, true)
	}
	if b.digests && a.content != nil {
		b.tellSecretsApart(a)
	}
}

// isClaimed reports whether any trusted item has claimed id.
func (b *batch) isClaimed(id string) bool {
	_, inBatch := b.trusted[id]
	return inBatch || b.held.trustedByID[id] != nil || b.held.contested[id]
}

func (b *batch) hasTwin(key string) bool {
	return key != "" && (b.twins[key] || b.held.twins[key] != nil)
}

// chargeFreeText takes a new item's free text from the run's quota for that, or
// withholds what does not fit. The whole of a twin is there only for its text.
func (b *batch) chargeFreeText(a *arrival) {
	room := int(b.catalog.limits.Bytes) - int(b.sorted.Usage.FreeTextBytes)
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

// claimID notes in b.trusted whether a well-formed trusted item gets its id. Only what
// its source vouches for can make it disagree with another.
func (b *batch) claimID(a *arrival) {
	id := ID(a.content)
	earlier := b.held.trustedByID[id]
	first, inBatch := b.trusted[id]
	switch {
	case b.held.contested[id], earlier != nil && !a.agreesWith(earlier.Content):
		a.content = nil
		a.rejection = idConflict()
	case earlier != nil:
		b.trusted[id] = earlier.Content
	case !inBatch:
		b.trusted[id] = a.content
		b.countNew(a)
	case first != nil && !a.agreesWith(first):
		b.trusted[id] = nil
		b.withheld.ContestedIds = append(b.withheld.ContestedIds, id)
	}
}

// countNew counts a new trusted item towards the run's limit, unless it is a twin.
func (b *batch) countNew(a *arrival) {
	key := a.source.twinKey(a.content)
	a.isTwin = b.hasTwin(key)
	if !a.isTwin {
		b.count++
	}
	if key != "" {
		put(&b.twins, key, true)
	}
}

func (a *arrival) agreesWith(other *structpb.Struct) bool {
	return proto.Equal(a.source.vouchedPart(other), a.source.vouchedPart(a.content))
}

func idConflict() *pb.Reason {
	return &pb.Reason{
		Code:    pb.CodeEventIDConflict,
		Field:   KeyID,
		Message: "another event has the same id and different content",
		Hint:    "give each event an id of its own; a source of results can have ids: digest",
	}
}
