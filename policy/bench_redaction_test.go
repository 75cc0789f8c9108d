package policy_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/screen"
	pb "example.com/interlock/proto/interlock/v1"
)

const benchedPack = `
redact: [card, iban, credential, {id: badge, pattern: 'EMP-\d{6}'}]
screen: {flagged: lines}
actions: {read: {}}`

// BenchmarkResult has a run redact and screen a result of each size, as RecordOutcome does. The
// time is linear if the MB/s stay level.
func BenchmarkResult(b *testing.B) {
	pack := inline(benchedPack)
	prose, source := ordinaryText(b, "../docs/*.md"), ordinaryText(b, "../server/*.go")
	for _, kind := range []struct {
		name, text string
		shape      func(string) *structpb.Value
	}{
		{"prose", prose, structpb.NewStringValue},
		{"source", source, structpb.NewStringValue},
		{"rows", prose, rowForEachLine},
	} {
		for _, size := range []int{16 << 10, 256 << 10, 4 << 20} {
			text := strings.ToValidUTF8(strings.Repeat(kind.text, 1+size/len(kind.text))[:size], "")
			req := &pb.RecordOutcomeRequest{Outcome: executed, Result: kind.shape(text)}
			b.Run(fmt.Sprintf("%s/%dKiB", kind.name, size>>10), func(b *testing.B) {
				b.SetBytes(int64(size))
				for b.Loop() {
					s := start(b, pack)
					req.DecisionId = s.ask(act("read"), "").DecisionId
					if resp := must(s.RecordOutcome(req, s.now)); resp.Result == req.Result {
						b.Fatal("nothing was redacted")
					}
				}
			})
		}
	}
}

// ordinaryText is some of this project's files, with a card number to find. It lacks the lines
// that the screen flags, such as the examples of injections.
func ordinaryText(b *testing.B, pattern string) string {
	text := "Paid with " + visa + ".\n"
	for _, name := range must(filepath.Glob(pattern)) {
		text += string(must(os.ReadFile(name)))
	}
	unflagged, _ := screen.New().WithoutFlaggedLines(text)
	equal(b, strings.Contains(unflagged, visa), true)
	return unflagged
}

func rowForEachLine(text string) *structpb.Value {
	var rows []any
	for line := range strings.Lines(text) {
		rows = append(rows, map[string]any{"line": len(rows), "text": line})
	}
	return must(structpb.NewValue(rows))
}
