//go:build linux

package server

import (
	"fmt"
	"testing"
	"time"

	"google.golang.org/grpc/codes"

	"example.com/interlock/internal/datadir"
	pb "example.com/interlock/proto/interlock/v1"
	"example.com/interlock/server/internal/auth"
	"example.com/interlock/server/internal/ledger"
	"example.com/interlock/server/internal/pgtest"
)

// BenchmarkOpenRuns does each thing by turns on a ledger with 10 runs open and on
// one with 100,000, and reports the ratio of the medians. The caller has them all,
// and is one run short of its limit.
func BenchmarkOpenRuns(b *testing.B) {
	b.Run("SQLite", func(b *testing.B) { benchmarkOpenRuns(b, func() string { return "" }) })
	b.Run("PostgreSQL", func(b *testing.B) { benchmarkOpenRuns(b, pgtest.New(b).Schema) })
}

func benchmarkOpenRuns(b *testing.B, newStore func() string) {
	many := 100_000
	if testing.Short() {
		many = 1000
	}
	servers := [2]*fixture{withOpenRuns(b, newStore(), 10), withOpenRuns(b, newStore(), many)}
	steps := []string{"start", "refusal", "approval", "gauges"}
	took := map[string]*[2][]float64{}
	for _, step := range steps {
		took[step] = new([2][]float64)
	}
	for b.Loop() {
		for i, f := range servers {
			timed := func(step string, do func()) {
				start := time.Now()
				do()
				took[step][i] = append(took[step][i], float64(time.Since(start)))
			}
			var run string
			timed("start", func() { run = f.start() })
			timed("refusal", func() {
				err := errOf(f.StartRun(f.agent, &pb.StartRunRequest{Pack: "desk"}))
				refused(b, err, codes.ResourceExhausted, pb.CodeTooManyRuns)
			})
			timed("approval", func() { f.ask(run, "rent") })
			svc := f.server.service
			timed("gauges", func() { must(svc.store.Load(f.agent, "", svc.now())) })
			must(f.FinishRun(f.agent, &pb.FinishRunRequest{RunId: run}))
		}
	}
	for _, step := range steps {
		b.ReportMetric(median(took[step][1])/median(took[step][0]), step+"-many/few")
	}
	b.ReportMetric(median(took["start"][1]), "ns/start-many")
}

// withOpenRuns serves a ledger that is filled directly, which is many times quicker.
func withOpenRuns(b *testing.B, store string, runs int) *fixture {
	const writers = 200
	dir := b.TempDir()
	db := must(must(locate(store, datadir.Dir(dir))).open(b.Context(), ledger.Migration{}))
	filled := make(chan error, writers)
	for w := range writers {
		go func() {
			var err error
			for i := w; i < runs && err == nil; i += writers {
				err = db.Append(b.Context(), ledger.Append{
					Entries: []*pb.Entry{{RunId: fmt.Sprintf("%026d", i), Sequence: 1}},
					Run: ledger.Run{
						StartedBy: auth.AnonymousName,
						Status:    pb.RunStatus_RUN_STATUS_OPEN,
					},
				})
			}
			filled <- err
		}()
	}
	for range writers {
		ok(b, <-filled)
	}
	ok(b, db.Close())
	f := serve(b, setup{dir: dir, tune: func(c *Config) {
		c.Store = store
		c.Limits = Limits{OpenRuns: runs + 1, PendingApprovals: 1000}
	}})
	f.agent = b.Context()
	return f
}
