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
type Budget struct {
	all     shares
	callers sync.Map // by name, the shares that one caller may hold or be in line for
}

type shares struct{ light, heavy *semaphore.Weighted }

func newShares(light int64) shares {
	return shares{light: semaphore.NewWeighted(light), heavy: semaphore.NewWeighted(Limit)}
}

func (s shares) of(bytes int) *semaphore.Weighted {
	if bytes <= lightBytes {
		return s.light
	}
	return s.heavy
}

// NewBudget returns a budget of which nothing is taken.
func NewBudget() *Budget { return &Budget{all: newShares(lightTotal)} }

// NeedsTurn reports whether a request of this size may have to wait.
func NeedsTurn(bytes int) bool { return bytes > freeBytes }

// Take waits until there is room for a request. One that needs more than Limit waits
// to be the only heavy one. A caller's requests first wait for one another, so that a
// flood of them is not ahead of everyone else. It is safe to call release more than once.
func (b *Budget) Take(ctx context.Context, caller string, bytes int) (release func(), err error) {
	if !NeedsTurn(bytes) {
		return func() {}, nil
	}
	entry, _ := b.callers.LoadOrStore(caller, newShares(lightTotal/2))
	own := entry.(shares).of(bytes)
	shared := b.all.of(bytes)
	weight := int64(min(bytes, Limit))
	if err := own.Acquire(ctx, weight); err != nil {
		return nil, err
	}
	if err := shared.Acquire(ctx, weight); err != nil {
		own.Release(weight)
		return nil, err
	}
	if bytes > Large {
		// What the last heavy request left would otherwise stay until the heap had
		// doubled. To decode this one takes several collections in any case.
		runtime.GC()
	}
	return sync.OnceFunc(func() {
		shared.Release(weight)
		own.Release(weight)
	}), nil
}
