package policy_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"google.golang.org/protobuf/types/known/structpb"

	pb "example.com/interlock/proto/interlock/v1"
)

// BenchmarkResult has a run redact and screen a result of each size, as RecordOutcome does. The
// time is linear if the MB/s stay level. The texts are this project's docs and source, with a
// card number to find. Flagged lines are left out, since the screen would stop at the first.
func BenchmarkResult(b *testing.B) {
	pack := inline(`
redact: [card, iban, credential, {id: badge, pattern: 'EMP-\d{6}'}]
screen: {flagged: lines}
actions: {read: {}}`)
	for _, files := range [][2]string{{"prose", "../docs/*.md"}, {"source", "../server/*.go"}} {
		text := "Paid with " + visa + ".\n"
		for _, name := range must(filepath.Glob(files[1])) {
			text += string(must(os.ReadFile(name)))
		}
		text = start(b, pack).do(act("read"), asJSON(structpb.NewStringValue(text))).Result.GetStringValue()
		text = strings.ReplaceAll(text, "[REDACTED:card]", visa)
		for _, size := range []int{16 << 10, 256 << 10, 4 << 20} {
			sized := strings.ToValidUTF8(strings.Repeat(text, 1+size/len(text))[:size], "")
			req := &pb.RecordOutcomeRequest{Outcome: executed, Result: structpb.NewStringValue(sized)}
			b.Run(fmt.Sprintf("%s/%dKiB", files[0], size>>10), func(b *testing.B) {
				b.SetBytes(int64(size))
				for b.Loop() {
					s := start(b, pack)
					req.DecisionId = s.ask(act("read"), "").DecisionId
					resp := must(s.RecordOutcome(req, s.now))
					if resp.Withholdings != nil || resp.Result == req.Result {
						b.Fatal("the text must be redacted, and screened to its end")
					}
				}
			})
		}
	}
}
