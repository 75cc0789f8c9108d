package policy_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
)

const lookupPack = `
format: 1
name: p
data:
  accounts: {file: accounts.csv, key: account, fields: {most: number}}
actions:
  pay:
    parameters: {properties: {to: {type: string}}}
    rules: [{id: r, require: '%s'}]
`

// BenchmarkDataLookup judges, in the core alone, a call whose one rule is a lookup. Tables of a
// thousand and of a million rows take turns. The keys are spread over the whole table, so that
// the large one gets no help from the processor's cache.
func BenchmarkDataLookup(b *testing.B) {
	for name, rule := range map[string]string{
		"in":  `args.to in data.accounts`,
		"row": `data.accounts[args.to].most > 0`,
	} {
		b.Run(name, func(b *testing.B) {
			small, large := newLookups(rule, 1000), newLookups(rule, 1_000_000)
			for b.Loop() {
				small.round(b)
				large.round(b)
			}
			b.ReportMetric(float64(small.took)/float64(small.made), "ns/small")
			b.ReportMetric(float64(large.took)/float64(small.took), "large/small")
		})
	}
}

type lookups struct {
	run        *session
	rows, made int
	took       time.Duration
}

func account(i int) string { return fmt.Sprintf("%010d", i) }

func newLookups(rule string, rows int) *lookups {
	var table strings.Builder
	table.WriteString("account,most\n")
	for i := range rows {
		table.WriteString(account(i) + ",5\n")
	}
	pack := must(policy.Compile("p", fstest.MapFS{
		"policy.yaml":  {Data: fmt.Appendf(nil, lookupPack, rule)},
		"accounts.csv": {Data: []byte(table.String())},
	}))
	return &lookups{run: start(nil, pack), rows: rows}
}

func (l *lookups) round(b *testing.B) {
	const stride = 7919 // a prime, so that every row has its turn
	requests := make([]*pb.ValidateRequest, 1000)
	for i := range requests {
		arguments := must(structpb.NewStruct(map[string]any{"to": account(l.made * stride % l.rows)}))
		proposal := &pb.Proposal{Action: "pay", Arguments: arguments}
		requests[i] = &pb.ValidateRequest{Input: &pb.ValidateRequest_Proposal{Proposal: proposal}}
		l.made++
	}
	began := time.Now()
	for _, req := range requests {
		if resp := must(l.run.Validate(req, epoch)); resp.Verdict != pb.Verdict_VERDICT_ALLOW {
			b.Fatal(resp)
		}
	}
	l.took += time.Since(began)
}
