package excerpt

import (
	"fmt"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	pb "example.com/interlock/proto/interlock/v1"
)

func TestAValueOfAnyShapeFitsItsRoom(t *testing.T) {
	long := strings.Repeat("€", 5000)
	wide, deep := map[string]any{}, any(long)
	var list []any
	for i := range 5000 {
		wide[fmt.Sprint("k", i)] = i
		list = append(list, []any{})
	}
	for range 30 {
		deep = map[string]any{"a": deep, "b": []any{long}}
	}
	shapes := map[string]any{
		"text": long, "wide": wide, "deep": deep, "list": list, "key": map[string]any{long: 1},
	}
	for name, shape := range shapes {
		v, err := structpb.NewValue(shape)
		if err != nil {
			t.Fatal(err)
		}
		original := proto.Clone(v)
		for _, room := range []int{0, 100, 2000} {
			var c Cutter
			data, err := proto.Marshal(c.Value(v, room)) // which fails for a cut within a character
			if err != nil || len(data) > room+minShare || !c.HasCut {
				t.Errorf("%s in %d bytes: got %d, cut %t, %v", name, room, len(data), c.HasCut, err)
			}
		}
		var c Cutter
		if whole := c.Value(v, proto.Size(v)); c.HasCut || !proto.Equal(whole, original) {
			t.Errorf("%s was changed, though it fits", name)
		}
	}
}

func TestALongArgumentDoesNotPushOutAShortOne(t *testing.T) {
	arguments, err := structpb.NewStruct(map[string]any{"body": strings.Repeat("x", 9000), "to": "ann"})
	if err != nil {
		t.Fatal(err)
	}
	summary := Decision(&pb.Decision{Proposal: &pb.Proposal{Arguments: arguments}}, 200)
	got := summary.Arguments.AsMap()
	if !summary.Shortened || got["to"] != "ann" || !strings.HasSuffix(fmt.Sprint(got["body"]), "x…") {
		t.Errorf("got %v", summary)
	}
}
