package footprint

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	pb "example.com/interlock/proto/interlock/v1"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// items joins n items with commas. A # in one stands for its number.
func items(n int, item string) string {
	all := make([]string, n)
	for i := range all {
		all[i] = strings.ReplaceAll(item, "#", fmt.Sprint(i))
	}
	return strings.Join(all, ",")
}

func liveHeap() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // which empties the pools of buffers
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

// checkAgainstHeap holds an estimate to what decode leaves on the heap.
func checkAgainstHeap(
	t *testing.T, estimate int, encoded []byte, decode func([]byte, proto.Message) error,
) *pb.AuthorizeRequest {
	t.Helper()
	// A decoder's first use builds tables that stay, and that are no part of the request.
	if err := decode(encoded, new(pb.AuthorizeRequest)); err != nil {
		t.Fatal(err)
	}
	req := new(pb.AuthorizeRequest)
	before := liveHeap()
	if err := decode(encoded, req); err != nil {
		t.Fatal(err)
	}
	taken := liveHeap() - before
	runtime.KeepAlive(encoded)
	if estimate+len(encoded) < taken*4/5 || estimate > taken*5 {
		t.Errorf("the estimate is %d bytes, and decoding took %d", estimate, taken)
	}
	return req
}

func TestEstimatesAreCloseToTheHeap(t *testing.T) {
	const n = 20_000
	argument := func(value string) string {
		return `{"proposal": {"arguments": {"a": ` + value + `}}}`
	}
	evidence := func(list string) string { return `{"incident": {"events": [` + list + `]}}` }
	texts := map[string]string{
		"keys":         argument("{" + items(n, `"#": 0`) + "}"),
		"empty events": evidence(items(n, `{}`)),
		"events":       evidence(items(n/10, `{`+items(9, `"k#": 1`)+`}`)),
		"ids":          `{"proposal": {"evidence_ids": [` + items(n, `"id-#"`) + `]}}`,
	}
	values := []string{`0`, `null`, `""`, `"\\\",[{"`, `[]`, `[ [0] ]`, `{ }`, `{"":{"":0}}`}
	for _, item := range values {
		texts[item] = argument("[" + items(n, item) + "]")
	}
	for name, text := range texts {
		t.Run(name, func(t *testing.T) {
			ofJSON := OfJSON(text)
			req := checkAgainstHeap(t, ofJSON, []byte(text), protojson.Unmarshal)
			wire := must(proto.Marshal(req))
			estimate := OfWire(wire, req.ProtoReflect().Descriptor())
			checkAgainstHeap(t, estimate, wire, proto.Unmarshal)
			difference := estimate - ofJSON
			if max(difference, -difference) > 8*levelBytes {
				t.Errorf("the wire's estimate is %d bytes, and the JSON's %d", estimate, ofJSON)
			}
		})
	}
}

func TestAKeyWithNoValueCountsTheValueThatItGets(t *testing.T) {
	field := func(number protowire.Number, content []byte) []byte {
		tag := protowire.AppendTag(nil, number, protowire.BytesType)
		return protowire.AppendBytes(tag, content)
	}
	var item []byte
	for i := range 20_000 {
		item = append(item, field(1, field(1, fmt.Append(nil, i)))...)
	}
	wire := field(3, field(3, item))
	estimate := OfWire(wire, new(pb.AuthorizeRequest).ProtoReflect().Descriptor())
	checkAgainstHeap(t, estimate, wire, proto.Unmarshal)
}

func TestJSONMayBeCutAnywhere(t *testing.T) {
	const text = `{"a\\": [[], {}, "\",[{"], "b": { "c": [ 0 ] }}`
	for i := range text {
		var j JSON
		j.Add([]byte(text[:i]))
		j.Add([]byte(text[i:]))
		if j.bytes != OfJSON(text) {
			t.Errorf("cut at %d: got %d, want %d", i, j.bytes, OfJSON(text))
		}
	}
}

// The estimates stop at maxDepth, which is sound only if the decoders have stopped too.
func TestTheDecodersStopBeforeMaxDepth(t *testing.T) {
	nested := func(depth int) []byte {
		return []byte(`{"result": ` + strings.Repeat("[", depth) + strings.Repeat("]", depth) + `}`)
	}
	req := new(pb.RecordOutcomeRequest)
	if err := protojson.Unmarshal(nested(maxDepth-1), req); err == nil {
		t.Error("protojson decoded it")
	}
	deeper := protojson.UnmarshalOptions{RecursionLimit: 2 * maxDepth}
	if err := deeper.Unmarshal(nested(maxDepth/2-1), req); err != nil {
		t.Fatal(err)
	}
	wire := must(proto.Marshal(req))
	if err := proto.Unmarshal(wire, req); err == nil {
		t.Error("protobuf decoded it")
	}
}

func TestHeavyRequestsTakeTurnsAndLightOnesPass(t *testing.T) {
	b := NewBudget()
	release := must(b.Take(t.Context(), "a", 2*Limit))
	if b.all.heavy.TryAcquire(1) {
		t.Fatal("there is room for a second heavy request")
	}
	must(b.Take(t.Context(), "a", lightBytes))()

	gone, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := b.Take(gone, "a", Limit); err == nil {
		t.Error("a caller that had gone got a turn")
	}
	release()
	release()
	must(b.Take(t.Context(), "a", Limit))()
}

func TestOneCallersFloodLeavesRoomForAnother(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := NewBudget()
		flood, end := context.WithCancel(t.Context())
		defer end()
		for range 100 {
			go func() { _, _ = b.Take(flood, "a", lightBytes) }()
		}
		synctest.Wait()
		must(b.Take(t.Context(), "b", lightBytes))() // or nothing could go on, which fails the test
	})
}
