package transcript_test

import (
	"strings"
	"testing"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/transcript"
)

func TestTheNoteOnAMarkIsTrueOfOneThatAModelTyped(t *testing.T) {
	typed := "[REDACTED:card:" + strings.Repeat("ab", 16) + "] and [REDACTED:iban]"
	const want = "a redaction mark (card): the tool gets what was sent there, " +
		"a value that was redacted or the mark itself;"
	if got := transcript.RedactionNote(structpb.NewStringValue(typed)); !strings.HasPrefix(got, want) {
		t.Errorf("got %q, want it to start with %q", got, want)
	}
}
