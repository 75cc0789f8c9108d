package server

import (
	"sync"
	"testing"
	"time"

	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
	"example.com/interlock/server/internal/pgtest"
)

// roomyShop has a budget that no benchmark fills.
func roomyShop(edits ...string) *policy.Pack {
	return shop(append(edits, "max: 100,", "max: 1e12,")...)
}

// benchEachStore gives a benchmark a way to start servers, each with a ledger of its own.
func benchEachStore(b *testing.B, bench func(*testing.B, func(*policy.Pack) *fixture)) {
	run := func(b *testing.B, newStore func() string) {
		bench(b, func(pack *policy.Pack) *fixture {
			f := serve(b, setup{packs: []*policy.Pack{pack}, tune: func(c *Config) { c.Store = newStore() }})
			f.agent = b.Context()
			return f
		})
	}
	b.Run("SQLite", func(b *testing.B) { run(b, func() string { return "" }) })
	b.Run("PostgreSQL", func(b *testing.B) { run(b, pgtest.New(b).Schema) })
}

// timeRefunds has callers make some refunds each, all for one principal, in a run each or in none.
func timeRefunds(b *testing.B, f *fixture, callers, each int, inRuns bool) time.Duration {
	requests := make([]*pb.AuthorizeRequest, callers)
	for i := range requests {
		requests[i] = alone("ann", refund("", "x", 12.34))
		if inRuns {
			requests[i] = refund(f.startFor("ann"), "x", 12.34)
		}
	}
	start := time.Now()
	var all sync.WaitGroup
	for _, req := range requests {
		all.Go(func() {
			for range each {
				if resp, err := f.Authorize(f.agent, req); resp.GetVerdict() != allow {
					b.Error(resp, err)
					return
				}
			}
		})
	}
	all.Wait()
	return time.Since(start)
}

// BenchmarkOneBudget has 64 callers decide, by turns, under a pack where they all draw on one
// budget and under the same pack without that rule. It reports the median ratio of throughputs.
func BenchmarkOneBudget(b *testing.B) {
	each := 40
	if testing.Short() {
		each = 2
	}
	benchEachStore(b, func(b *testing.B, start func(*policy.Pack) *fixture) {
		with := start(roomyShop())
		without := start(roomyShop("      - {id: daily, argument: amount, adds_to: daily}\n", ""))
		for name, inRuns := range map[string]bool{"in runs": true, "one-call": false} {
			b.Run(name, func(b *testing.B) {
				var ratios []float64
				for b.Loop() {
					none := timeRefunds(b, without, 64, each, inRuns)
					ratios = append(ratios, float64(none)/float64(timeRefunds(b, with, 64, each, inRuns)))
				}
				b.ReportMetric(median(ratios), "budget/none")
			})
		}
	})
}

// BenchmarkFullTally decides, by turns, on a budget that has counted calls all through two
// windows and on one that has counted only these. It reports the median ratio of the times.
func BenchmarkFullTally(b *testing.B) {
	counted := 2000
	if testing.Short() {
		counted = 20
	}
	benchEachStore(b, func(b *testing.B, start func(*policy.Pack) *fixture) {
		empty, full := start(roomyShop()), start(roomyShop())
		for range counted {
			// Another principal's calls keep the two ledgers the same size.
			empty.decides(alone("bob", refund("", "x", 12.34)), allow)
			full.decides(alone("ann", refund("", "x", 12.34)), allow)
			empty.advance(2 * day / time.Duration(counted))
			full.advance(2 * day / time.Duration(counted))
		}
		var ratios []float64
		for b.Loop() {
			few := timeRefunds(b, empty, 1, 50, false)
			ratios = append(ratios, float64(timeRefunds(b, full, 1, 50, false))/float64(few))
		}
		b.ReportMetric(median(ratios), "full/empty")
	})
}
