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

// Append implements Store. Callers take turns at being the one writer, which commits
// whatever is queued with its own append. So many callers share a sync to disk, and
// a lone caller waits for nobody.
func (db *DB) Append(ctx context.Context, a Append) error {
	if err := a.check(); err != nil {
		return err
	}
	q := &queued{Append: a, done: make(chan error, 1)}
	select {
	case db.turn <- struct{}{}:
		db.write(q)
	case db.queue <- q:
	case <-db.closing:
		return errors.New("the ledger is closed")
	case <-ctx.Done():
		return ctx.Err()
	}
	return <-q.done
}

// write commits a batch, answers each of its callers, and gives up the turn.
func (db *DB) write(own *queued) {
	batch, err := db.gather([]*queued{own}), errors.New("the writer panicked")
	defer func() {
		db.shared = len(batch) > 1
		for _, q := range batch {
			if err == nil && q.conflict {
				q.done <- ErrConflict
			} else {
				q.done <- err
			}
		}
		<-db.turn
	}()
	// With others about, let the calls that are ready to run catch up. That takes only
	// time in which the processors are busy, and a commit costs as much as several appends.
	for size := 0; size < len(batch) && (db.shared || len(batch) > 1); {
		size = len(batch)
		runtime.Gosched()
		batch = db.gather(batch)
	}
	ctx, cancel := db.engine.bound(context.Background())
	defer cancel()
	written, err := db.engine.commit(ctx, batch)
	if err == nil {
		db.replication.reached(written)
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
