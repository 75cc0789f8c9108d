package jsonval

import (
	"errors"
	"fmt"
	"math"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	pb "example.com/interlock/proto/interlock/v1"
)

// Why a value is not storable. Each reads on from the name of the value.
var (
	ErrTooDeep = fmt.Errorf("is nested more than %d deep", pb.MaxDepth)
	errNotJSON = errors.New("holds NaN, an infinity or a value of no known kind")
)

// Storable returns why v could not be written to the ledger and read back, or nil.
func Storable(v *structpb.Value) error {
	_, err := measureValue(v, 0)
	return err
}

// Size is proto.Size for a storable object, without the reflection that a map costs there.
func Size(s *structpb.Struct) int {
	size, _ := Measure(s)
	return size
}

// Measure returns the encoded size of an object, or why it is not storable.
func Measure(s *structpb.Struct) (int, error) { return measureObject(s, 0) }

// OnlyKnownFields refuses wire fields that protobuf keeps and the ledger's JSON would drop.
func OnlyKnownFields(m proto.Message) error {
	if len(m.ProtoReflect().GetUnknown()) > 0 {
		return errNotJSON
	}
	return nil
}

// Worse lets the depth limit win over another fault, since map order is random.
func Worse(a, b error) error {
	if b == nil || errors.Is(a, ErrTooDeep) {
		return a
	}
	return b
}

func measureValue(v *structpb.Value, depth int) (int, error) {
	if err := OnlyKnownFields(v); err != nil {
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
		size, fault := measureObject(kind.StructValue, depth)
		return delimited(size), fault
	case *structpb.Value_ListValue:
		if depth == pb.MaxDepth {
			return 0, ErrTooDeep
		}
		size, fault := measureList(kind.ListValue, depth)
		return delimited(size), fault
	}
	return 0, errNotJSON
}

func measureObject(s *structpb.Struct, depth int) (size int, fault error) {
	if depth == pb.MaxDepth {
		return 0, ErrTooDeep
	}
	fault = OnlyKnownFields(s)
	for key, v := range s.GetFields() {
		n, err := MeasureField(key, v, depth)
		size += n
		fault = Worse(fault, err)
	}
	return size, fault
}

// MeasureField is Measure for one field of an object that lies within depth others.
func MeasureField(key string, v *structpb.Value, depth int) (int, error) {
	n, err := measureValue(v, depth+1)
	return delimited(delimited(len(key)) + delimited(n)), err
}

func measureList(list *structpb.ListValue, depth int) (size int, fault error) {
	fault = OnlyKnownFields(list)
	for _, element := range list.GetValues() {
		n, err := measureValue(element, depth+1)
		size += delimited(n)
		fault = Worse(fault, err)
	}
	return size, fault
}

// delimited is the size of a field that holds n bytes.
func delimited(n int) int { return 1 + protowire.SizeBytes(n) }
