package server

import (
	"context"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"example.com/interlock/server/internal/ledger"
)

// This file holds ways to count a server's work. A test that counts bytes must not
// be parallel, because the whole process shares them.

// A countingStore counts what is read of each run.
type countingStore struct {
	ledger.Store
	mu             sync.Mutex
	reads, entries map[string]int
}

func (c *countingStore) wrap(store ledger.Store) ledger.Store {
	c.Store = store
	c.reset()
	return c
}

func (c *countingStore) Read(
	ctx context.Context, runID string, after int64,
) ([]ledger.Record, error) {
	page, err := c.Store.Read(ctx, runID, after)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.reads[runID]++
	c.entries[runID] += len(page)
	return page, err
}

func (c *countingStore) reset() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.reads, c.entries = map[string]int{}, map[string]int{}
}

func (c *countingStore) of(runID string) (reads, entries int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.reads[runID], c.entries[runID]
}

// allocated returns the bytes that the process allocates during work.
func allocated(work func()) int {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return int(after.TotalAlloc - before.TotalAlloc)
}

// aloneVariable is set in a process that runAlone has started.
const aloneVariable = "INTERLOCK_TEST_ALONE"

// runAlone is t.Run, in a process that runs no other test.
func runAlone(t *testing.T, name string, test func(*testing.T)) {
	t.Run(name, func(t *testing.T) {
		if os.Getenv(aloneVariable) != "" {
			test(t)
			return
		}
		pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(t.Name()), "/", "$/^") + "$"
		self := must(os.Executable())
		cmd := exec.CommandContext(t.Context(), self, "-test.v", "-test.run", pattern)
		cmd.Env = append(os.Environ(), aloneVariable+"=1")
		output, err := cmd.CombinedOutput()
		t.Logf("%s", output)
		ok(t, err)
		equal(t, "it ran", strings.Contains(string(output), "--- PASS: "+t.Name()), true)
	})
}

// liveHeap is for tests under runAlone. In a shared process, the heap shrinks at any
// moment: the deadlines of a closed connection keep its buffers for ten more seconds.
func liveHeap() int {
	if os.Getenv(aloneVariable) == "" {
		panic("liveHeap needs runAlone")
	}
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // which empties the pools of buffers
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func atMost(t testing.TB, what string, got, limit int) {
	t.Helper()
	if got > limit {
		t.Errorf("%s: got %d, want at most %d", what, got, limit)
	}
}

// until waits for a condition that nothing announces.
func (f *fixture) until(met func() bool) {
	f.t.Helper()
	for !met() {
		ok(f.t, f.agent.Err())
		time.Sleep(time.Millisecond)
	}
}
