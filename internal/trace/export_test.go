package trace_test

import (
	"bytes"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	"example.com/interlock/internal/trace"
)

func TestAnyTextSurvivesAnExport(t *testing.T) {
	awkward := []string{"<&>", "\u2028", "\x1b[2J", "\r\n", `\"`, "\ufeff", "\U000e0041"}
	piece := rapid.OneOf(rapid.String(), rapid.SampledFrom(awkward))
	rapid.Check(t, func(t *rapid.T) {
		e := event(strings.Join(rapid.SliceOf(piece).Draw(t, "text"), ""))
		entry := seal(t, e)[0]
		signature := []byte{0, 1, 0xff}
		var export bytes.Buffer
		ok(t, trace.WriteLine(&export, entry, signature))
		text := export.String()
		if rapid.Bool().Draw(t, "saved on Windows") {
			text = "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n\r\n")
		}
		lines := 0
		for line, err := range trace.Read("export", strings.NewReader(text)) {
			ok(t, err)
			opened, err := trace.Open(line.Entry)
			ok(t, err)
			lines++
			sameEntry := proto.Equal(line.Entry, entry) && proto.Equal(opened, e)
			if !sameEntry || !bytes.Equal(line.Signature, signature) {
				t.Fatalf("wrote %v, read %v", entry, line)
			}
		}
		if lines != 1 {
			t.Fatalf("read %d lines", lines)
		}
	})
}

func TestReadNamesTheBadLine(t *testing.T) {
	var export bytes.Buffer
	ok(t, trace.WriteLine(&export, seal(t, event("a"))[0], nil))
	good := export.String()
	// then returns the good line, and after it a copy with one change.
	then := func(old, replacement string) string {
		return good + strings.Replace(good, old, replacement, 1)
	}
	for name, c := range map[string]struct{ text, want string }{
		"empty":      {"", "export:1:1: the file is empty"},
		"torn":       {good + good[:40], "export:2: event 2: the line is torn"},
		"other JSON": {good + "null", "export:2: event 2: the line is not a trace event"},
		"a bad time": {
			then("2030-", "noon"),
			"export:2: event 2: the line is not a trace event",
		},
		"a newer format": {
			then(`"format":1`, `"format":2,"new":1`),
			"export:2: event 2: the export has format 2",
		},
		"a decoy payload": {
			then(`"payload"`, `"payload":{},"payload"`),
			"export:2: event 2: the line has a key twice",
		},
		"a decoy in another case": {
			then(`"payload"`, `"payload":{},"Payload"`),
			"export:2: event 2: the line has a key twice",
		},
		"a key that no hash covers": {
			then(`"payload"`, `"approved":true,"payload"`),
			"export:2: event 2: the line has a key twice, or one",
		},
	} {
		var last error
		for _, err := range trace.Read("export", strings.NewReader(c.text)) {
			last = err
		}
		if last == nil || !strings.HasPrefix(last.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, last, c.want)
		}
	}
}
