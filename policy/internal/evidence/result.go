package evidence

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/packspec"
	"example.com/interlock/internal/recorded"
	"example.com/interlock/policy/internal/jsonval"
	pb "example.com/interlock/proto/interlock/v1"
)

// maxResultItems bounds the elements of a result that are made into items, each of which
// takes many times the memory of a bare value. No run has room for half as many.
const maxResultItems = 2 * pb.MaxEvents

// keyValue is the field that holds an element which has no fields of its own.
const keyValue = "value"

// Deliver turns what an action returned into items of this source, one for each element
// of a list or entry of a map, which may be where its payload says. They are yet to be sealed.
// Its error is a *LimitError.
func (s *Source) Deliver(result *structpb.Value, decisionID string) (Delivery, error) {
	elements, count := s.elementsOfResult(result)
	if count > maxResultItems && s.Trusted {
		return Delivery{}, &LimitError{"items", count, maxResultItems}
	}
	items := make([]*structpb.Struct, len(elements))
	_, decision, _ := strings.Cut(decisionID, "-")
	for i := range items {
		items[i] = s.itemOf(elements[i], fmt.Sprintf("RESULT-%s.%d", decision, i+1))
	}
	return Delivery{Sent: items, Unread: count - len(items), ResultOf: s}, nil
}

func (s *Source) elementsOfResult(result *structpb.Value) (_ []*structpb.Value, count int) {
	doc := result.GetStructValue()
	switch {
	case s.payload == nil || doc == nil:
		return s.elementsOf(result)
	case s.eventsIn(doc) == nil: // such as an error's details, which are not the map that is declared
		return []*structpb.Value{result}, 1
	}
	return s.elementsIn(doc)
}

// elementsOf returns the elements of a list or of the source's map, up to maxResultItems, and how
// many there are. Any other value is one element. So is null, since a reading that has failed must
// not leave an older one standing.
func (s *Source) elementsOf(v *structpb.Value) (_ []*structpb.Value, count int) {
	switch kind := jsonval.Kind(v); {
	case kind == jsonval.Array:
		all := v.GetListValue().GetValues()
		return all[:min(len(all), maxResultItems)], len(all)
	case s.mapKey != nil && (kind == jsonval.Object || kind == jsonval.Null):
		entries := v.GetStructValue().GetFields()
		return s.entriesOf(entries), len(entries)
	}
	return []*structpb.Value{v}, 1
}

// itemOf makes an element an item of this source, whatever source it claims.
func (s *Source) itemOf(element *structpb.Value, defaultID string) *structpb.Struct {
	fields := map[string]*structpb.Value{
		KeyID:      structpb.NewStringValue(defaultID),
		KeyTrusted: structpb.NewBoolValue(true),
	}
	own := s.copyElement(fields, element)
	if s.DigestIDs {
		s.nameByDigest(fields, own)
	}
	return &structpb.Struct{Fields: fields}
}

// copyElement gives an item an element's fields, and this source. It returns the element's own
// id, or nil.
func (s *Source) copyElement(fields map[string]*structpb.Value, element *structpb.Value) *structpb.Value {
	sent := element.GetStructValue()
	if sent == nil || s.mapKey == nil && s.isValueMap(sent) {
		fields[keyValue], sent = element, nil
	}
	maps.Copy(fields, sent.GetFields())
	fields[KeySource] = structpb.NewStringValue(s.Name)
	return sent.GetFields()[KeyID]
}

// isValueMap reports whether an object is the map that the source declares as its one value, and
// not an item from a record.
func (s *Source) isValueMap(object *structpb.Struct) bool {
	isOther := func(f Field) bool {
		return (f.Name != keyValue || f.Kind != packspec.Map) && (s.mapKey == nil || f.Name != s.mapKey.Name)
	}
	return s.Declares(keyValue) && !slices.ContainsFunc(s.Fields, isOther) && !recorded.IsItem(object)
}

// CheckPlainResult returns the reason, if any, that a result which is not evidence cannot be kept.
func CheckPlainResult(sent *structpb.Value) *pb.Reason {
	err := jsonval.Storable(sent)
	if err == nil {
		return nil
	}
	reason := &pb.Reason{
		Code:    pb.CodeEventMalformed,
		Field:   "result",
		Message: "the result " + err.Error(),
		Hint:    "send it as a string",
	}
	if errors.Is(err, jsonval.ErrTooDeep) {
		reason.Code = pb.CodeEventTooLarge
	}
	return reason
}

// ApplyResult folds in what was recorded of an action's result. Its source is nil if the
// result is not evidence.
func (s *Store) ApplyResult(source *Source, result *pb.ActionResult, withheld *pb.Withheld) {
	var readAgain []string
	hasRepeats := len(result.EvidenceIds) != len(result.Evidence.GetAdded().GetTrustedTelemetry())
	if hasRepeats && source != nil && source.Trusted && source.DigestIDs {
		readAgain = result.EvidenceIds
	}
	s.apply(result.Evidence, withheld, readAgain)
	s.tainted = s.tainted || jsonval.HasText(result.Result) || result.Note != ""
}
