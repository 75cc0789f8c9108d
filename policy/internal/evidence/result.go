package evidence

import (
	"errors"
	"fmt"
	"maps"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/policy/internal/jsonval"
	pb "example.com/interlock/proto/interlock/v1"
)

// maxResultItems bounds the elements of a result that are made into items, each of which
// takes many times the memory of a bare value. No run has room for half as many.
const maxResultItems = 2 * pb.MaxEvents

// Deliver turns what an action returned into items of this source, one for each element
// of a list, which may be where its payload says. They are yet to be sealed. Its error is
// a *LimitError.
func (s *Source) Deliver(result *structpb.Value, decisionID string) (Delivery, error) {
	elements, found := s.elementsIn(result.GetStructValue())
	if !found {
		elements = elementsOf(result)
	}
	if len(elements) > maxResultItems && s.Trusted {
		return Delivery{}, &LimitError{"items", len(elements), maxResultItems}
	}
	items := make([]*structpb.Struct, min(len(elements), maxResultItems))
	_, decision, _ := strings.Cut(decisionID, "-")
	for i := range items {
		items[i] = s.itemOf(elements[i], fmt.Sprintf("RESULT-%s.%d", decision, i+1))
	}
	return Delivery{Sent: items, Unread: len(elements) - len(items), ResultOf: s}, nil
}

func elementsOf(v *structpb.Value) []*structpb.Value {
	if list := v.GetListValue(); list != nil {
		return list.Values
	}
	return []*structpb.Value{v}
}

// itemOf makes an element an item of this source, whatever source it claims.
func (s *Source) itemOf(element *structpb.Value, defaultID string) *structpb.Struct {
	fields := map[string]*structpb.Value{
		KeyID:      structpb.NewStringValue(defaultID),
		KeyTrusted: structpb.NewBoolValue(true),
	}
	s.copyElement(fields, element)
	if s.DigestIDs {
		s.nameByDigest(fields, element.GetStructValue().GetFields()[KeyID])
	}
	return &structpb.Struct{Fields: fields}
}

// copyElement gives an item an element's fields, and this source. An element that is not
// an object becomes the field "value".
func (s *Source) copyElement(fields map[string]*structpb.Value, element *structpb.Value) {
	sent := element.GetStructValue()
	if sent == nil {
		fields["value"] = element
	}
	maps.Copy(fields, sent.GetFields())
	fields[KeySource] = structpb.NewStringValue(s.Name)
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
