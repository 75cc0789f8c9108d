package server

import (
	"testing"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	pb "example.com/interlock/proto/interlock/v1"
)

func FuzzDecode(f *testing.F) {
	for _, events := range []string{
		`{"id": "é", "value": -1.5, "trusted": true, "off": false, "": ""}, {}`,
		`{"id": "a"}, {"nested": {"list": [1, null]}}`,
	} {
		req := new(pb.AuthorizeRequest)
		if err := protojson.Unmarshal([]byte(`{"pack": "p", "incident": {"incident_id": "i", "module": "m", "events": [`+events+`]}, "proposal": {"action": "a"}, "test": true}`), req); err != nil {
			f.Fatal(err)
		}
		wire, _ := proto.MarshalOptions{Deterministic: true}.Marshal(req)
		f.Add(append(wire[:len(wire):len(wire)], wire...))
		for i := range wire {
			f.Add(wire[:i+1])
			for _, flip := range []byte{1, 2, 8, 0x80} {
				changed := append([]byte(nil), wire...)
				changed[i] ^= flip
				f.Add(changed)
			}
		}
	}
	f.Fuzz(func(t *testing.T, wire []byte) {
		got, want := new(pb.AuthorizeRequest), new(pb.AuthorizeRequest)
		err, wantErr := decode(wire, got), proto.Unmarshal(wire, want)
		if (err == nil) != (wantErr == nil) || err == nil && !proto.Equal(got, want) {
			t.Errorf("got %v, %v; protobuf gives %v, %v", got, err, want, wantErr)
		}
	})
}
