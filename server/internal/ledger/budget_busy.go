package ledger

import (
	"context"
	"sync"

	"example.com/interlock/internal/tally"
)

// busyTallies are the tallies that appends of this process are drawing on right now. When many
// callers share a budget, this spares each a read. A tally is forgotten with the last such append,
// so it is never much older than a commit, and a caller who is alone always reads the ledger.
type busyTallies struct {
	mu     sync.Mutex
	shares map[Share]*busyTally
}

type busyTally struct {
	appends int
	latest  *tally.Tally // nil until it has been read
}

// RecentTally implements Store.
func (db *DB) RecentTally(ctx context.Context, s Share) (tally.Tally, error) {
	busy, latest := db.busy.find(s)
	if latest != nil {
		return *latest, nil
	}
	t, err := db.Tally(ctx, s)
	if err == nil && busy != nil {
		db.busy.offer(busy, t)
	}
	return t, err
}

func (b *busyTallies) find(s Share) (*busyTally, *tally.Tally) {
	b.mu.Lock()
	defer b.mu.Unlock()
	busy := b.shares[s]
	if busy == nil {
		return nil, nil
	}
	return busy, busy.latest
}

// offer keeps what a reader found, unless the writer has told of a later tally meanwhile.
func (b *busyTallies) offer(busy *busyTally, t tally.Tally) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if busy.latest == nil {
		busy.latest = &t
	}
}

// count adds to the number of appends that are under way with some draws.
func (b *busyTallies) count(draws []Draw, appends int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, d := range draws {
		if b.shares[d.Share] == nil {
			b.shares[d.Share] = new(busyTally)
		}
		b.shares[d.Share].appends += appends
		if b.shares[d.Share].appends == 0 {
			delete(b.shares, d.Share)
		}
	}
}

// update takes the tallies as a batch left them, before its callers are answered.
func (b *busyTallies) update(rows map[Share]*tallyRow, committed bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for share, row := range rows {
		b.shares[share].latest = nil
		if committed && !row.damaged {
			b.shares[share].latest = &row.Tally
		}
	}
}
