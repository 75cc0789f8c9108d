package trace_test

import (
	"bytes"
	"crypto/ed25519"
	"errors"
	"testing"

	"google.golang.org/protobuf/proto"

	"example.com/interlock/internal/document"
	"example.com/interlock/internal/trace"
	pb "example.com/interlock/proto/interlock/v1"
)

// FuzzExport looks for a file that verifies and says anything but what was signed.
func FuzzExport(f *testing.F) {
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	public := func() ([]ed25519.PublicKey, error) {
		return []ed25519.PublicKey{key.Public().(ed25519.PublicKey)}, nil
	}
	first, second := event("a <é>"), event("b")
	// A salt would differ from one fuzzing process to the next.
	first.Withheld, second.Withheld = nil, nil
	signed := seal(f, first, second)
	var export bytes.Buffer
	ok(f, trace.WriteLine(&export, signed[0], nil))
	ok(f, trace.WriteLine(&export, signed[1], trace.Sign(key, signed[1])))
	f.Add(export.Bytes())
	f.Add(bytes.ReplaceAll(export.Bytes(), []byte("\n"), []byte("\r\n\r\n")))
	f.Add(bytes.Replace(export.Bytes(), []byte(`"payload"`), []byte(`"withheld":{},"payload"`), 1))

	f.Fuzz(func(t *testing.T, file []byte) {
		if _, _, err := trace.Verify("f", bytes.NewReader(file), public); err != nil {
			_, damaged := errors.AsType[*trace.Damage](err)
			_, foreign := errors.AsType[document.Error](err)
			if !damaged && !foreign {
				t.Fatalf("the error names no line: %v", err)
			}
			return
		}
		var read []*pb.Entry
		for entry, err := range trace.Whole("f", bytes.NewReader(file)) {
			ok(t, err)
			read = append(read, entry)
		}
		if len(read) != 2 || !proto.Equal(read[0], signed[0]) || !proto.Equal(read[1], signed[1]) {
			t.Errorf("it verifies, and holds %v", read)
		}
	})
}
