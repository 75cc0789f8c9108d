package footprint

import (
	"context"
	"runtime"
	"sync"

	"golang.org/x/sync/semaphore"
)

const (
	// A request of up to freeBytes needs no turn.
	freeBytes = 64 << 10
	// Requests of up to lightBytes share lightTotal, and heavier ones share Limit.
	lightBytes = 2 << 20
	lightTotal = 16 << 20
	// Large is the size past which a turn starts with a garbage collection.
	Large = Limit / 2
)

// A Budget is memory that requests take turns at. Light requests have a share of
// their own, so that they never wait behind heavy ones.
type Budget struct{ light, heavy *semaphore.Weighted }

// NewBudget returns a budget of which nothing is taken.
func NewBudget() *Budget {
	return &Budget{light: semaphore.NewWeighted(lightTotal), heavy: semaphore.NewWeighted(Limit)}
}

// Take waits until there is room for a request. One that needs more than Limit
// waits to be the only heavy one. It is safe to call release more than once.
func (b *Budget) Take(ctx context.Context, bytes int) (release func(), err error) {
	if bytes <= freeBytes {
		return func() {}, nil
	}
	share, weight := b.heavy, int64(min(bytes, Limit))
	if bytes <= lightBytes {
		share = b.light
	}
	if err := share.Acquire(ctx, weight); err != nil {
		return nil, err
	}
	if bytes > Large {
		// What the last heavy request left would otherwise stay until the heap had
		// doubled. To decode this one takes several collections in any case.
		runtime.GC()
	}
	return sync.OnceFunc(func() { share.Release(weight) }), nil
}
