package redact_test

import (
	"slices"
	"strings"
	"testing"

	"example.com/interlock/internal/redact"
)

func TestMarksAreReadAsTheyAreWritten(t *testing.T) {
	digest := strings.Repeat("0f", redact.DigestBytes)
	marks := []redact.Mark{{Kind: "card"}, {Kind: "api_key-2", Digest: digest}}
	text := marks[0].String() + " and " + marks[1].String()
	if want := "[REDACTED:card] and [REDACTED:api_key-2:" + digest + "]"; text != want {
		t.Errorf("wrote %s, want %s", text, want)
	}
	if got := redact.MarksIn(text); !slices.Equal(got, marks) {
		t.Errorf("read %v, want %v", got, marks)
	}
	got := redact.ReplaceMarks(text, func(m redact.Mark) string { return m.Kind + "/" + m.Digest })
	if want := "card/ and api_key-2/" + digest; got != want {
		t.Errorf("replaced to %s, want %s", got, want)
	}
	for _, inner := range []string{"", "a b", "card:", "card:" + digest[1:], strings.Repeat("k", 65)} {
		if got := redact.MarksIn("[REDACTED:" + inner + "]"); got != nil {
			t.Errorf("%q is read as %v", inner, got)
		}
	}
}
