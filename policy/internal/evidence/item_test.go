package evidence

import (
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"
)

func TestUnknownWireFieldsAreNotStorable(t *testing.T) {
	for part := range 3 {
		element := structpb.NewBoolValue(true)
		list := &structpb.ListValue{Values: []*structpb.Value{element}}
		item := &structpb.Struct{Fields: map[string]*structpb.Value{"a": structpb.NewListValue(list)}}
		if reason := unfit(item); reason != nil {
			t.Fatal(reason)
		}
		[]proto.Message{element, list, item}[part].ProtoReflect().SetUnknown([]byte{15 << 3, 1})
		if unfit(item) == nil {
			t.Errorf("part %d may hold one", part)
		}
	}
}
