package server

import (
	"slices"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	pb "example.com/interlock/proto/interlock/v1"
)

// FuzzDecode holds the short cut to protobuf's decoder. An input that the short cut
// declines compares that decoder with itself, so the seeds must be shown to take it.
func FuzzDecode(f *testing.F) {
	encode := func(events string) []byte {
		req := new(pb.AuthorizeRequest)
		ok(f, protojson.Unmarshal([]byte(`{"pack": "p", "proposal": {"action": "a"}, "test": true,
			"incident": {"incident_id": "i", "module": "m", "events": [`+events+`]}}`), req))
		return must(proto.MarshalOptions{Deterministic: true}.Marshal(req))
	}
	compared := func(wire []byte) bool {
		incident, _, _ := flatIncident(wire)
		return incident != nil && proto.Unmarshal(wire, new(pb.AuthorizeRequest)) == nil
	}
	flat := encode(`{"id": "é", "value": -1.5, "trusted": true, "off": false, "": ""}, {}`)
	nested := encode(`{"id": "a"}, {"nested": {"list": [1, null]}}`)
	equal(f, "the short cut takes flat events", compared(flat), true)
	equal(f, "the short cut takes nested events", compared(nested), false)

	seeds := [][]byte{slices.Concat(flat, flat), slices.Concat(flat, nested), slices.Concat(nested, flat)}
	for _, wire := range [][]byte{flat, nested} {
		for i := range wire {
			seeds = append(seeds, wire[:i+1])
			for _, flip := range []byte{1, 2, 8, 0x80} {
				changed := slices.Clone(wire)
				changed[i] ^= flip
				seeds = append(seeds, changed)
			}
		}
	}
	comparisons := 0
	for _, seed := range seeds {
		f.Add(seed)
		if compared(seed) {
			comparisons++
		}
	}
	if comparisons < len(flat) {
		f.Fatalf("only %d of %d seeds are valid and take the short cut", comparisons, len(seeds))
	}

	f.Fuzz(func(t *testing.T, wire []byte) {
		got, want := new(pb.AuthorizeRequest), new(pb.AuthorizeRequest)
		err, wantErr := decode(wire, got), proto.Unmarshal(wire, want)
		if (err == nil) != (wantErr == nil) || err == nil && !proto.Equal(got, want) {
			t.Errorf("got %v, %v; protobuf gives %v, %v", got, err, want, wantErr)
		}
	})
}
