package server

import (
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	pb "example.com/interlock/proto/interlock/v1"
	"example.com/interlock/server/internal/footprint"
)

// Between calls, this many runs keep their state in memory, and by default take this
// much besides the largest. So a run of any size stays for as long as it is in use.
const (
	cachedRuns  = 1024
	cachedBytes = 24 << 20
)

// A runCache has at most one run for an id. One that a call holds or waits for is
// busy, and is never evicted.
type runCache struct {
	mu       sync.Mutex
	busy     map[string]*run
	idle     *simplelru.LRU[string, *run]
	bytes    int // of the idle runs
	largest  int // the bytes of the largest of them
	maxBytes int
}

func newRunCache(maxBytes int) *runCache {
	idle, _ := simplelru.NewLRU[string, *run](cachedRuns+1, nil) // fails only for a size below 1
	return &runCache{busy: map[string]*run{}, idle: idle, maxBytes: maxBytes}
}

// acquire returns the run with an id, which is empty if it was not cached.
func (c *runCache) acquire(id string) *run {
	c.mu.Lock()
	defer c.mu.Unlock()
	r := c.busy[id]
	if r == nil {
		r = c.removeIdle(id)
	}
	if r == nil {
		r = emptyRun(id)
	}
	r.users++
	c.busy[id] = r
	return r
}

// release undoes an acquire. An empty run is not kept, so that made-up ids push
// no runs out.
func (c *runCache) release(id string, r *run) {
	c.mu.Lock()
	defer c.mu.Unlock()
	r.users--
	if r.users > 0 {
		return
	}
	delete(c.busy, id)
	if r.size() == 0 {
		return
	}
	if r.size() > c.maxBytes && c.largest > c.maxBytes {
		c.removeLargest() // the two could never stay together, so the others need not go first
	}
	c.idle.Add(id, r)
	c.bytes += r.size()
	c.largest = max(c.largest, r.size())
	for c.idle.Len() > cachedRuns || c.bytes-c.largest > c.maxBytes {
		oldest, _, _ := c.idle.GetOldest()
		c.removeIdle(oldest)
	}
}

func (c *runCache) removeLargest() {
	for _, id := range c.idle.Keys() {
		if r, _ := c.idle.Peek(id); r.size() == c.largest {
			c.removeIdle(id)
			return
		}
	}
}

// removeIdle returns nil if there is no such idle run.
func (c *runCache) removeIdle(id string) *run {
	r, ok := c.idle.Peek(id)
	if !ok {
		return nil
	}
	c.idle.Remove(id)
	c.bytes -= r.size()
	if r.size() == c.largest {
		c.largest = 0
		for _, other := range c.idle.Values() {
			c.largest = max(c.largest, other.size())
		}
	}
	return r
}

// entryBytes is a run's own record of any entry, such as the permit of an ALLOW.
const entryBytes = 256

// printBytes is a secret's print, and its place in the run's search for secrets.
const printBytes = 192

// stateBytes estimates what a run's state grows by when it folds an entry's event.
func stateBytes(entry *pb.Entry, event *pb.Event) int {
	bytes := entryBytes + printBytes*len(event.Withheld.GetSecretPrints())
	decision, result := event.GetDecision(), event.GetActionResult()
	// The state keeps neither proposals nor results, which may be most of a run.
	if decision != nil && decision.Finding == nil || result != nil && result.Evidence == nil {
		return bytes
	}
	kept := []string{entry.Payload}
	if len(event.Withheld.GetUnscreened()) > 0 || len(event.Withheld.GetContestedIds()) > 0 {
		kept = append(kept, entry.Withheld)
	}
	for _, text := range kept {
		// Conditions make a smaller copy of the values that they read.
		bytes += len(text) + footprint.OfJSON(text)*3/2
	}
	return bytes
}

// eventBytes estimates the whole of an entry's event, once it is decoded.
func eventBytes(entry *pb.Entry) int {
	return len(entry.Payload) + footprint.OfJSON(entry.Payload) + len(entry.Withheld) + footprint.OfJSON(entry.Withheld)
}
