package safetext

import (
	"math"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/structpb"
	"pgregory.net/rapid"

	pb "example.com/interlock/proto/interlock/v1"
)

// fill sets some fields of a message, whatever its type.
func fill(t *rapid.T, m protoreflect.Message, depth int) {
	fields := m.Descriptor().Fields()
	if m.Descriptor().Name() == "Value" {
		m.Set(fields.ByName("null_value"), protoreflect.ValueOfEnum(0))
	}
	for i := range fields.Len() {
		field := fields.Get(i)
		if depth == 0 || rapid.IntRange(0, 2).Draw(t, "set") > 0 {
			continue
		}
		for range rapid.IntRange(1, 2).Draw(t, "items") {
			switch {
			case field.IsMap():
				entries := m.Mutable(field).Map()
				key := draw(t, field.MapKey(), protoreflect.Value{}, 0)
				value := draw(t, field.MapValue(), entries.NewValue(), depth)
				entries.Set(key.MapKey(), value)
			case field.IsList():
				list := m.Mutable(field).List()
				list.Append(draw(t, field, list.NewElement(), depth))
			default:
				m.Set(field, draw(t, field, m.NewField(field), depth))
			}
		}
	}
}

func draw(
	t *rapid.T,
	field protoreflect.FieldDescriptor,
	empty protoreflect.Value,
	depth int,
) protoreflect.Value {
	switch field.Kind() {
	case protoreflect.MessageKind:
		fill(t, empty.Message(), depth-1)
		return empty
	case protoreflect.StringKind:
		return protoreflect.ValueOf(rapid.String().Draw(t, "text"))
	case protoreflect.BoolKind:
		return protoreflect.ValueOf(rapid.Bool().Draw(t, "flag"))
	case protoreflect.DoubleKind:
		return protoreflect.ValueOf(rapid.Float64Range(-1e300, 1e300).Draw(t, "number"))
	case protoreflect.Uint32Kind:
		return protoreflect.ValueOf(rapid.Uint32Range(0, 99).Draw(t, "count"))
	case protoreflect.EnumKind:
		// About half of these have no name.
		number := rapid.IntRange(0, 2*field.Enum().Values().Len()-2).Draw(t, "enum")
		return protoreflect.ValueOfEnum(protoreflect.EnumNumber(number))
	}
	return empty
}

func TestPropertyJSONIsProtojsons(t *testing.T) {
	bodies := new(pb.Event).ProtoReflect().Descriptor().Fields()
	rapid.Check(t, func(t *rapid.T) {
		for i := range bodies.Len() {
			m := new(pb.Event).ProtoReflect().NewField(bodies.Get(i)).Message()
			fill(t, m, 6)
			want, wantErr := compact(protojson.MarshalOptions{UseProtoNames: true}, m.Interface())
			got, err := JSON(m.Interface())
			if err != nil || wantErr != nil || string(got) != string(want) {
				t.Fatalf("\n got %s, %v\nwant %s, %v", got, err, want, wantErr)
			}
		}
	})
}

func TestNumbersAtTheEdgesAreProtojsons(t *testing.T) {
	for _, size := range []float64{
		0, math.SmallestNonzeroFloat64, 1e-7, 1e-6, 1 << 53, 1e20, 1e21, math.MaxFloat64,
	} {
		for _, n := range []float64{size, math.Copysign(size, -1)} {
			for _, m := range []proto.Message{&pb.PlanRow{Score: n}, structpb.NewNumberValue(n)} {
				want, wantErr := compact(protojson.MarshalOptions{UseProtoNames: true}, m)
				got, err := JSON(m)
				if err != nil || wantErr != nil || string(got) != string(want) {
					t.Errorf("got %s, %v; want %s, %v", got, err, want, wantErr)
				}
			}
		}
	}
}

func TestWhatJSONCannotHoldIsAnError(t *testing.T) {
	for _, m := range []proto.Message{
		structpb.NewStringValue("a\xff"),
		structpb.NewNumberValue(math.NaN()),
		structpb.NewNumberValue(math.Inf(1)),
		new(structpb.Value),
		&pb.Proposal{EvidenceIds: []string{"\xc3"}},
	} {
		if data, err := JSON(m); err == nil {
			t.Errorf("%v became %s", m, data)
		}
	}
}
