package ledger

import (
	"context"
	"errors"
	"runtime"
)

// maxBatch bounds how long the first append of a batch waits for the last.
const maxBatch = 256

type queued struct {
	Append
	conflict bool
	done     chan error
}

// Append implements Store.
func (db *DB) Append(ctx context.Context, a Append) error {
	if err := a.check(); err != nil {
		return err
	}
	q := &queued{Append: a, done: make(chan error, 1)}
	select {
	case db.queue <- q:
		return <-q.done
	case <-db.closing:
		return errors.New("the ledger is closed")
	case <-ctx.Done():
		return ctx.Err()
	}
}

// write commits whatever queued up during the commit before as one batch, so
// many callers share a sync to disk and a lone caller waits for nobody.
func (db *DB) write() {
	defer close(db.closed)
	for {
		var batch []*queued
		select {
		case q := <-db.queue:
			batch = append(batch, q)
		case <-db.closing:
			return
		}
		for size := 0; size < len(batch) && len(batch) < maxBatch; {
			size = len(batch)
			runtime.Gosched() // calls that are ready to run may be about to append
			batch = db.gather(batch)
		}
		ctx, cancel := db.engine.bound(context.Background())
		err := db.engine.commit(ctx, batch)
		cancel()
		for _, q := range batch {
			if err == nil && q.conflict {
				q.done <- ErrConflict
			} else {
				q.done <- err
			}
		}
	}
}

// gather adds to a batch the appends that are waiting.
func (db *DB) gather(batch []*queued) []*queued {
	for len(batch) < maxBatch {
		select {
		case q := <-db.queue:
			batch = append(batch, q)
		default:
			return batch
		}
	}
	return batch
}
