package server

import (
	"context"
	"sync/atomic"

	"example.com/interlock/server/internal/ledger"
)

// hookedStore is a store with a test's own code around its calls.
type hookedStore struct {
	ledger.Store
	append func(store func() error) error
	read   func()
	answer func()
}

func (h *hookedStore) wrap(store ledger.Store) ledger.Store {
	h.Store = store
	return h
}

func (h *hookedStore) Append(ctx context.Context, a ledger.Append) error {
	if h.append == nil {
		return h.Store.Append(ctx, a)
	}
	return h.append(func() error { return h.Store.Append(ctx, a) })
}

func (h *hookedStore) Read(
	ctx context.Context, runID string, after int64,
) ([]ledger.Record, error) {
	page, err := h.Store.Read(ctx, runID, after)
	if h.read != nil {
		h.read()
	}
	return page, err
}

func (h *hookedStore) Answer(ctx context.Context, caller, id string) (*ledger.Answer, error) {
	if h.answer != nil {
		h.answer()
	}
	return h.Store.Answer(ctx, caller, id)
}

// A barrier, once armed, holds the next call of a store until open is closed.
type barrier struct {
	armed         atomic.Bool
	reached, open chan struct{}
}

func (b *barrier) arm() {
	b.reached, b.open = make(chan struct{}), make(chan struct{})
	b.armed.Store(true)
}

func (b *barrier) pass() {
	wasArmed := b.armed.Swap(false)
	if wasArmed {
		close(b.reached)
		<-b.open
	}
}

// reads holds a read after it is made.
func (b *barrier) reads() func(ledger.Store) ledger.Store {
	return (&hookedStore{read: b.pass}).wrap
}

// appends holds an append before it is made.
func (b *barrier) appends() func(ledger.Store) ledger.Store {
	return (&hookedStore{append: func(store func() error) error {
		b.pass()
		return store()
	}}).wrap
}
