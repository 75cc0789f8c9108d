package policy

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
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
	errNotJSON = errors.New("holds NaN, an infinity or a value of no known kind")
)

// scalars yields each value in a storable v that is neither an object nor a list.
func scalars(v *structpb.Value) iter.Seq[*structpb.Value] {
	return func(yield func(*structpb.Value) bool) { walk(v, yield) }
}

func walk(v *structpb.Value, yield func(*structpb.Value) bool) bool {
	object, list := v.GetStructValue(), v.GetListValue()
	if object == nil && list == nil {
		return yield(v)
	}
	for _, child := range object.GetFields() {
		if !walk(child, yield) {
			return false
		}
	}
	return !slices.ContainsFunc(list.GetValues(), func(child *structpb.Value) bool { return !walk(child, yield) })
}

// storable returns why v could not be written to the ledger and read back.
func storable(v *structpb.Value) error {
	_, err := measureValue(v, 0)
	return err
}

// sizeOf is proto.Size for a storable Struct, without the reflection that a map costs there.
func sizeOf(s *structpb.Struct) int {
	size, _ := measure(s, 0)
	return size
}

// measure returns the encoded size of an object at a depth, or why it is not storable.
func measure(s *structpb.Struct, depth int) (size int, fault error) {
	if depth == pb.MaxDepth {
		return 0, errTooDeep
	}
	fault = known(s)
	for key, v := range s.GetFields() {
		n, err := measureField(key, v, depth)
		size, fault = size+n, worse(fault, err)
	}
	return size, fault
}

// measureField is measure for one field of an object at a depth.
func measureField(key string, v *structpb.Value, depth int) (size int, fault error) {
	n, err := measureValue(v, depth+1)
	return delimited(delimited(len(key)) + delimited(n)), err
}

// known refuses wire fields that protobuf keeps and the ledger's JSON would drop.
func known(m proto.Message) error {
	if len(m.ProtoReflect().GetUnknown()) > 0 {
		return errNotJSON
	}
	return nil
}

func measureValue(v *structpb.Value, depth int) (size int, fault error) {
	if err := known(v); err != nil {
		return 0, err
	}
	switch kind := v.GetKind().(type) {
	case *structpb.Value_NullValue, *structpb.Value_BoolValue:
		return 2, nil
	case *structpb.Value_StringValue:
		return delimited(len(kind.StringValue)), nil
	case *structpb.Value_NumberValue:
		if !math.IsNaN(kind.NumberValue) && !math.IsInf(kind.NumberValue, 0) {
			return 9, nil
		}
	case *structpb.Value_StructValue:
		size, fault = measure(kind.StructValue, depth)
		return delimited(size), fault
	case *structpb.Value_ListValue:
		if depth == pb.MaxDepth {
			return 0, errTooDeep
		}
		fault = known(kind.ListValue)
		for _, item := range kind.ListValue.GetValues() {
			n, err := measureValue(item, depth+1)
			size, fault = size+delimited(n), worse(fault, err)
		}
		return delimited(size), fault
	}
	return 0, errNotJSON
}

// worse lets the depth limit win over another fault, since map order is random.
func worse(a, b error) error {
	if b == nil || errors.Is(a, errTooDeep) {
		return a
	}
	return b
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
		for scalar := range scalars(v) {
			if text := scalar.GetStringValue(); text != "" {
				all = append(all, text)
			}
		}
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
