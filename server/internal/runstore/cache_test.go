package runstore

import (
	"fmt"
	"slices"
	"testing"
)

// put leaves an idle run of a size in the cache.
func put(c *cache, id string, bytes int) {
	r := c.acquire(id)
	r.bytes = bytes
	c.release(id, r)
}

func TestARunInUseIsNeverEvicted(t *testing.T) {
	c := newCache(defaultCacheBytes)
	held := c.acquire("held")
	for i := range 2 * maxCachedRuns {
		put(c, fmt.Sprint(i), 1+i)
	}
	if got := c.idle.Len(); got != maxCachedRuns {
		t.Errorf("idle runs: got %d, want %d", got, maxCachedRuns)
	}
	if c.acquire("held") != held {
		t.Error("a second caller did not get the same run")
	}
}

func TestALargeRunPushesOutAnotherAndNotTheSmallOnes(t *testing.T) {
	c := newCache(1000)
	put(c, "small", 10)
	put(c, "large", 2000)
	put(c, "larger", 3000)
	want := []string{"small", "larger"}
	if got := c.idle.Keys(); !slices.Equal(got, want) {
		t.Errorf("cached: got %v, want %v", got, want)
	}
}
