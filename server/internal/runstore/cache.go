package runstore

import (
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// Between calls, this many runs keep their state in memory, and by default take this
// much besides the largest. So a run of any size stays for as long as it is in use.
const (
	maxCachedRuns     = 1024
	defaultCacheBytes = 24 << 20
)

// A cache has at most one run for an id. One that a call holds or waits for is
// busy, and is never evicted.
type cache struct {
	mu       sync.Mutex
	busy     map[string]*Run
	idle     *simplelru.LRU[string, *Run]
	bytes    int // of the idle runs
	largest  int // the bytes of the largest of them
	maxBytes int
}

func newCache(maxBytes int) *cache {
	idle, _ := simplelru.NewLRU[string, *Run](maxCachedRuns+1, nil) // fails only for a size below 1
	return &cache{busy: map[string]*Run{}, idle: idle, maxBytes: maxBytes}
}

// acquire returns the run with an id, which is empty if it was not cached.
func (c *cache) acquire(id string) *Run {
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
func (c *cache) release(id string, r *Run) {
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
		// The two could never stay together, so the others need not go first.
		c.removeLargest()
	}
	c.idle.Add(id, r)
	c.bytes += r.size()
	c.largest = max(c.largest, r.size())
	for c.idle.Len() > maxCachedRuns || c.bytes-c.largest > c.maxBytes {
		oldest, _, _ := c.idle.GetOldest()
		c.removeIdle(oldest)
	}
}

func (c *cache) removeLargest() {
	for _, id := range c.idle.Keys() {
		if r, _ := c.idle.Peek(id); r.size() == c.largest {
			c.removeIdle(id)
			return
		}
	}
}

// removeIdle returns nil if there is no such idle run.
func (c *cache) removeIdle(id string) *Run {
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
