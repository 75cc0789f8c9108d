package policy

import (
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"
)

// Quotas are counted in these sizes, and recorded.
func TestSizeOfIsProtobufs(t *testing.T) {
	for _, length := range []int{0, 1, 120, 127, 128, 20_000} {
		s, text := new(structpb.Struct), strings.Repeat("x", length)
		if err := protojson.Unmarshal([]byte(`{"`+text+`": "é`+text+`", "a": [0, 1.5, null, false, [], {}, ""], "b": {"c": {"d": ["`+text+`"]}}}`), s); err != nil {
			t.Fatal(err)
		}
		if got, want := sizeOf(s), proto.Size(s); got != want {
			t.Errorf("with %d letters: got %d, want %d", length, got, want)
		}
	}
}

func TestUnknownWireFieldsAreNotStorable(t *testing.T) {
	for part := range 3 {
		item := structpb.NewBoolValue(true)
		list := &structpb.ListValue{Values: []*structpb.Value{item}}
		event := &structpb.Struct{Fields: map[string]*structpb.Value{"a": structpb.NewListValue(list)}}
		if reason := unfit(event); reason != nil {
			t.Fatal(reason)
		}
		[]proto.Message{item, list, event}[part].ProtoReflect().SetUnknown([]byte{15 << 3, 1})
		if unfit(event) == nil {
			t.Errorf("part %d may hold one", part)
		}
	}
}
