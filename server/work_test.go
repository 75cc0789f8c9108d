package server

import (
	"context"
	"runtime"
	"sync"
	"testing"
	"time"

	"example.com/interlock/server/internal/ledger"
)

// This file holds ways to count a server's work. A test that counts bytes must not
// be parallel, because the whole process shares them.

// A counted store counts what is read of each run.
type counted struct {
	ledger.Store
	mu             sync.Mutex
	reads, entries map[string]int
}

func (c *counted) wrap(store ledger.Store) ledger.Store {
	c.Store = store
	c.reset()
	return c
}

func (c *counted) Read(ctx context.Context, runID string, after int64) ([]ledger.Record, error) {
	page, err := c.Store.Read(ctx, runID, after)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.reads[runID]++
	c.entries[runID] += len(page)
	return page, err
}

func (c *counted) reset() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.reads, c.entries = map[string]int{}, map[string]int{}
}

func (c *counted) of(runID string) (reads, entries int) {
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

func liveHeap() int {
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
