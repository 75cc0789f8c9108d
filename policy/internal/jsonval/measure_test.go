package jsonval_test

import (
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/policy/internal/jsonval"
)

// Quotas are counted in these sizes, and recorded.
func TestSizeIsProtobufs(t *testing.T) {
	const shape = `{"TEXT": "éTEXT", "a": [0, 1.5, null, false, [], {}, ""], "b": {"c": {"d": ["TEXT"]}}}`
	for _, length := range []int{0, 1, 120, 127, 128, 20_000} {
		s := new(structpb.Struct)
		text := strings.ReplaceAll(shape, "TEXT", strings.Repeat("x", length))
		if err := protojson.Unmarshal([]byte(text), s); err != nil {
			t.Fatal(err)
		}
		if got, want := jsonval.Size(s), proto.Size(s); got != want {
			t.Errorf("with %d letters: got %d, want %d", length, got, want)
		}
	}
}
