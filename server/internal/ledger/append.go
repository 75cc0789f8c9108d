package ledger

import (
	"bytes"
	"context"
	"errors"
	"slices"
)

// A pendingAppend waits for a writer to commit it.
type pendingAppend struct {
	callRow
	startedBy string
	opened    int64 // what it adds to the open runs of startedBy
	draws     []Draw
	key       *KeyUpdate

	conflict bool
	done     chan error
}

// newPendingAppend encodes an append, which its caller does while another's is committed.
func newPendingAppend(a Append) (*pendingAppend, error) {
	if err := a.check(); err != nil {
		return nil, err
	}
	row, err := newCallRow(a.Entries, a.Answer, a.storedRun(), a.Decision)
	if err != nil {
		return nil, err
	}
	return &pendingAppend{
		callRow:   row,
		startedBy: a.Run.StartedBy,
		opened:    a.opened(),
		draws:     a.Draws,
		key:       a.Key,
		done:      make(chan error, 1),
	}, nil
}

// Append implements Store. Callers take turns at being the one writer, which commits
// whatever is queued with its own append. So many callers share a sync to disk. See
// queue.go for how long a writer waits for others.
func (db *DB) Append(ctx context.Context, a Append) error {
	q, err := newPendingAppend(a)
	if err != nil {
		return err
	}
	if len(a.Draws) > 0 {
		db.busy.count(a.Draws, 1)
		defer db.busy.count(a.Draws, -1)
	}
	select {
	case db.writerLock <- struct{}{}:
		db.writeBatch(q)
	case db.queue.appends <- q: // the writer has taken it into its batch
	case <-db.closing:
		return errors.New("the ledger is closed")
	case <-ctx.Done():
		return ctx.Err()
	}
	// From here the append may be committed, so even a caller who has given up learns whether.
	return <-q.done
}

var errWriterPanicked = errors.New("the writer panicked")

// writeBatch commits the caller's own append with all that are waiting, answers each of
// their callers, and releases the writer's lock.
func (db *DB) writeBatch(own *pendingAppend) {
	waiting := db.queue.gather(own)
	err := errWriterPanicked // unless commit returns
	defer func() {
		for _, q := range waiting {
			q.finish(err)
		}
		<-db.writerLock
	}()
	for len(waiting) > 0 {
		batch, rivals := withoutRivals(waiting)
		if failure := db.commit(batch); failure != nil {
			err = failure
			return
		}
		waiting = rivals
		for _, q := range batch {
			q.finish(nil)
		}
		db.noteAppended(len(batch))
	}
}

// withoutRivals sets aside, for a later transaction, each append whose run or request an
// earlier one has. So an engine need only hold each against the ledger.
func withoutRivals(appends []*pendingAppend) (batch, rivals []*pendingAppend) {
	if len(appends) == 1 {
		return appends, nil
	}
	batch = make([]*pendingAppend, 0, len(appends))
	for _, q := range appends {
		if slices.ContainsFunc(batch, q.isRival) {
			rivals = append(rivals, q)
		} else {
			batch = append(batch, q)
		}
	}
	return batch, rivals
}

func (q *pendingAppend) isRival(other *pendingAppend) bool {
	return q.runID == other.runID || q.request != nil && bytes.Equal(q.request, other.request)
}

// markAllBut marks a conflict in each append of a batch whose run is not among those added.
func markAllBut(added []string, batch []*pendingAppend) {
	if len(added) == len(batch) {
		return
	}
	for _, q := range batch {
		q.conflict = !slices.Contains(added, q.runID)
	}
}

// commit takes no caller's context, since the batch belongs to all of them. The
// transaction itself is in sqlite_write.go and postgres_write.go.
func (db *DB) commit(batch []*pendingAppend) error {
	ctx, cancel := db.engine.withTimeout(context.Background())
	defer cancel()
	shared := newSharedRows(batch)
	written, err := db.engine.commit(ctx, batch, shared)
	if shared != nil {
		db.busy.update(shared.tallies, err == nil)
	}
	if err != nil {
		return err
	}
	db.replication.reached(written)
	return nil
}

// finish tells the caller what became of its append, given the error of the batch.
func (q *pendingAppend) finish(err error) {
	if err == nil && q.conflict {
		err = ErrConflict
	}
	q.done <- err
}
