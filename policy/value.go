package policy

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/types/known/structpb"

	pb "example.com/interlock/proto/interlock/v1"
)

func idOf(event *structpb.Struct) string { return event.GetFields()[keyID].GetStringValue() }

// kindOf names the type of v as JSON Schema does. A missing value is null.
func kindOf(v *structpb.Value) string {
	switch v.GetKind().(type) {
	case *structpb.Value_NumberValue:
		return "number"
	case *structpb.Value_StringValue:
		return "string"
	case *structpb.Value_BoolValue:
		return "boolean"
	case *structpb.Value_StructValue:
		return "object"
	case *structpb.Value_ListValue:
		return "array"
	}
	return "null"
}

var (
	errTooDeep = fmt.Errorf("is nested more than %d deep", pb.MaxDepth)
	errNotJSON = errors.New("holds NaN, an infinity or a value of no kind")
)

// walk calls visit on each scalar in v, and returns one of its errors. It returns
// errTooDeep rather than go below the nesting limit.
func walk(v *structpb.Value, depth int, visit func(*structpb.Value) error) error {
	object, list := v.GetStructValue(), v.GetListValue()
	if object == nil && list == nil {
		return visit(v)
	}
	if depth == pb.MaxDepth {
		return errTooDeep
	}
	// Map order is random, so the depth limit always wins over another fault.
	var fault error
	descend := func(child *structpb.Value) {
		if err := walk(child, depth+1, visit); err != nil && !errors.Is(fault, errTooDeep) {
			fault = err
		}
	}
	for _, child := range object.GetFields() {
		descend(child)
	}
	for _, child := range list.GetValues() {
		descend(child)
	}
	return fault
}

// storable returns why v could not be written to the ledger and read back.
func storable(v *structpb.Value) error {
	return walk(v, 0, func(scalar *structpb.Value) error {
		if n := scalar.GetNumberValue(); scalar.GetKind() == nil || math.IsNaN(n) || math.IsInf(n, 0) {
			return errNotJSON
		}
		return nil
	})
}

// sizeOf is proto.Size for a Struct, without the reflection that a map costs there.
func sizeOf(s *structpb.Struct) (size int) {
	for key, v := range s.GetFields() {
		size += delimited(delimited(len(key)) + delimited(valueSize(v)))
	}
	return size
}

func valueSize(v *structpb.Value) (size int) {
	switch kind := v.GetKind().(type) {
	case *structpb.Value_NullValue, *structpb.Value_BoolValue:
		return 2
	case *structpb.Value_NumberValue:
		return 9
	case *structpb.Value_StringValue:
		return delimited(len(kind.StringValue))
	case *structpb.Value_StructValue:
		return delimited(sizeOf(kind.StructValue))
	case *structpb.Value_ListValue:
		for _, item := range kind.ListValue.GetValues() {
			size += delimited(valueSize(item))
		}
		return delimited(size)
	}
	return 0
}

// delimited is the size of a field that holds n bytes.
func delimited(n int) int { return 1 + protowire.SizeBytes(n) }

func object(s *structpb.Struct) *structpb.Value {
	if s == nil {
		s = new(structpb.Struct)
	}
	return structpb.NewStructValue(s)
}

// texts returns the strings in an event's own fields, in no order.
func texts(event *structpb.Struct) (all []string) {
	for key, v := range event.GetFields() {
		if key == keyID || key == keySource {
			continue
		}
		_ = walk(v, 0, func(scalar *structpb.Value) error { // an admitted event is within the depth limit
			if text := scalar.GetStringValue(); text != "" {
				all = append(all, text)
			}
			return nil
		})
	}
	return all
}

func argument(p *pb.Proposal, name string) string {
	return p.GetArguments().GetFields()[name].GetStringValue()
}

// hasText reports whether v could carry words: a string, or the key of an object.
func hasText(v *structpb.Value) bool {
	return v.GetStringValue() != "" || len(v.GetStructValue().GetFields()) > 0 || slices.ContainsFunc(v.GetListValue().GetValues(), hasText)
}
