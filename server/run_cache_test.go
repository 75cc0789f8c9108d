package server

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"google.golang.org/protobuf/types/known/structpb"

	pb "example.com/interlock/proto/interlock/v1"
)

// cachedRuns returns the idle runs, the longest idle first.
func (f *fixture) cachedRuns() []string {
	ids, _ := f.server.service.runs.Cached()
	return ids
}

func (f *fixture) cachedBytes() int {
	_, bytes := f.server.service.runs.Cached()
	return bytes
}

func (f *fixture) evict(runID string) { f.server.service.runs.Evict(runID) }

func cacheOf(bytes int) setup { return setup{tune: func(c *Config) { c.RunCacheBytes = bytes }} }

func zeros(n int) *structpb.Value {
	values := make([]*structpb.Value, n)
	for i := range values {
		values[i] = structpb.NewNumberValue(0)
	}
	return list(values...)
}

// If this fails, a run's state has begun to keep something that runstore's estimate
// leaves out, or has stopped keeping something that it counts.
func TestARunsSizeIsCloseToItsHeap(t *testing.T) {
	long := strings.Repeat("Steady. ", 8<<10)
	for name, grow := range map[string]func(f *fixture, run string, i int){
		"events": func(f *fixture, run string, i int) {
			items := readings(100)
			for n, item := range items {
				withField(item, "id", structpb.NewStringValue(fmt.Sprint("M", i, "-", n)))
			}
			f.addEvidence(run, items...)
		},
		"tiny values": func(f *fixture, run string, i int) {
			f.addEvidence(run, withField(reading(fmt.Sprint("M", i), 1), "detail", zeros(1000)))
		},
		"screened text": func(f *fixture, run string, i int) {
			message := structpb.NewStringValue(hostile + long)
			f.addEvidence(run, withField(reading(fmt.Sprint("M", i), 1), "message", message))
		},
		"approvals": func(f *fixture, run string, i int) { f.ask(run, fmt.Sprint(i, long)) },
		"denials": func(f *fixture, run string, _ int) {
			for range 30 {
				f.decides(propose(run, "UNLISTED"), deny)
			}
		},
		"proposals and results": func(f *fixture, run string, _ int) {
			req := propose(run, "PING")
			req.GetProposal().Rationale = long
			f.executed(f.decides(req, allow).DecisionId, zeros(1000))
		},
	} {
		runAlone(t, name, func(t *testing.T) {
			const noise = 200 << 10
			f := serve(t, setup{})
			run := f.start()
			for i := range 20 {
				grow(f, run, i)
			}
			// The buffers of the last call may be freed meanwhile, so the least of three counts.
			estimate := f.cachedBytes()
			taken := math.MaxInt
			for range 3 {
				cached := liveHeap()
				f.evict(run)
				taken = min(taken, cached-liveHeap())
				must(f.Retrieve(f.agent, &pb.RetrieveRequest{RunId: run}))
				equal(t, "the estimate after a rebuild", f.cachedBytes(), estimate)
			}
			atMost(t, "the heap", taken, estimate*5/4+noise)
			atMost(t, "the estimate", estimate, taken*3+noise)
		})
	}
}

func TestTheCacheIsBoundedByBytes(t *testing.T) {
	runAlone(t, "twenty large runs", func(t *testing.T) {
		f := serve(t, cacheOf(1<<20))
		before := liveHeap()
		for range 20 {
			run := f.start(withField(reading("M", 1), "detail", zeros(10_000)))
			f.decides(propose(run, "PING"), allow)
		}
		atMost(t, "the heap's growth", liveHeap()-before, 4<<20)
	})
}

func TestARunLargerThanTheCacheStaysWhileItIsUsed(t *testing.T) {
	store := new(countingStore)
	s := cacheOf(100 << 10)
	s.wrap = store.wrap
	f := serve(t, s)
	stale, large, small := f.start(readings(1000)...), f.start(readings(500)...), f.start()
	for _, run := range []string{stale, large, small} {
		f.decides(propose(run, "PING"), allow)
	}
	store.reset()
	for range 3 {
		f.decides(propose(large, "PING"), allow)
		f.decides(propose(small, "PING"), allow)
	}
	for _, run := range []string{large, small} {
		_, entries := store.of(run)
		equal(t, "entries read again", entries, 0)
	}
	equal(t, "cached", f.cachedRuns(), []string{large, small})
}
