package stored

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"
)

func TestTheDictionaryIsAsStoredBodiesNeedIt(t *testing.T) {
	const want = "1ba3574c34d3c86012363660742d376f8d6fafe9d3be155f5fb689fcab762f05"
	if got := fmt.Sprintf("%x", sha256.Sum256(dictionaryText)); got != want {
		t.Errorf("its SHA-256 is %s; a new dictionary needs a new version beside this one", got)
	}
}

// FuzzBody takes its input as a payload, which must come back exactly, and as a body, which
// must not crash the reader.
func FuzzBody(f *testing.F) {
	for _, seed := range []string{
		"", "\x01", "\x01\xff\xff\xff\xff\x0f", "a\xff\x00", string(dictionaryText),
		strings.Repeat(`{"decision_id":"a-d2"}`, 4000),
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, input []byte) {
		_, _ = Decode(input)

		want := &Call{Entries: []*Entry{{Payload: string(input), Hash: input}}}
		wire, err := Marshal(want)
		if err != nil {
			t.Fatal(err)
		}
		body := wire.Body()
		got, err := Decode(body)
		if err != nil || !proto.Equal(got, want) {
			t.Fatalf("it came back as %.200v (%v)", got, err)
		}
		if _, err := Decode(body[:len(body)-1]); err == nil {
			t.Fatal("a body that was cut short was read")
		}
	})
}
