package policy_test

import (
	"fmt"
	"runtime"
	"testing"

	pb "example.com/interlock/proto/interlock/v1"
)

// BenchmarkEvents starts a run on n trusted events and decides on the last. The
// growth is linear if the figures per event stay level.
func BenchmarkEvents(b *testing.B) {
	mars := load(marsDir)
	proposal := decode[*pb.Proposal](edit(seal, "P1", "LAST"))
	for _, n := range []int{100, 1000, 10_000} {
		sent := readings(n)
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			for b.Loop() {
				got := decide(begin(mars, sent), proposal, "", epoch)
				if got.Verdict != pb.Verdict_VERDICT_NEEDS_APPROVAL {
					b.Fatal(got)
				}
			}
			runtime.ReadMemStats(&after)
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/event")
			b.ReportMetric(float64(after.TotalAlloc-before.TotalAlloc)/float64(b.N*n), "B/event")
		})
	}
}
