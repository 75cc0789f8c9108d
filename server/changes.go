package server

import (
	"context"
	"sync/atomic"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"example.com/interlock/server/internal/ledger"
)

const (
	pollInterval = 25 * time.Millisecond
	// recheckInterval bounds a wait for what no entry announces, such as expiry.
	recheckInterval = time.Second
)

// changes wakes those who wait for the ledger to grow. It polls, so that it sees
// the appends of other processes too, and so that a writer does nothing at all
// for a watcher.
type changes struct {
	signal   atomic.Pointer[chan struct{}]
	wanted   atomic.Bool // whether anyone may be waiting for it
	stopping <-chan struct{}
}

func newChanges(stopping <-chan struct{}) *changes {
	c := &changes{stopping: stopping}
	c.signal.Store(new(make(chan struct{})))
	return c
}

func (c *changes) poll(ctx context.Context, store ledger.Store) {
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()
	for seen := int64(-1); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		if !c.wanted.Load() {
			continue
		}
		// After an error the waiters meet it themselves, when they recheck.
		if head, err := store.Head(context.WithoutCancel(ctx), ""); err == nil && head != seen {
			seen = head
			c.wanted.Store(false) // before the swap, so that it cannot undo the next waiter's wish
			close(*c.signal.Swap(new(make(chan struct{}))))
		}
	}
}

// next returns a channel that closes at the next change. Take it before reading.
func (c *changes) next() <-chan struct{} {
	defer c.wanted.Store(true)
	return *c.signal.Load()
}

// wait returns nil when it is worth reading again.
func (c *changes) wait(ctx context.Context, changed <-chan struct{}) error {
	select {
	case <-changed:
	case <-time.After(recheckInterval):
	case <-ctx.Done():
		return ctx.Err()
	case <-c.stopping:
		return status.Error(codes.Unavailable, "the server is stopping")
	}
	return nil
}
