package ledger

import (
	"context"
	"database/sql"
	"sync"
	"sync/atomic"
	"time"
)

// No reply waits for the indexes of runs and decisions. They follow the table of calls, many
// calls at a time, which writes far fewer pages. Any process may bring them up to date.

const (
	// indexAfter is how many calls a process appends before it updates the indexes unasked.
	// It bounds what a reader may have to do, and how long an update holds up the writer.
	indexAfter = 512
	// indexAtOnce is the most calls that one query reads for them, and one transaction takes in.
	indexAtOnce = 2 * indexAfter
	// closingIndexWait bounds the update with which a process leaves the ledger.
	closingIndexWait = time.Second
)

// An indexer is a process's part in updating the indexes.
type indexer struct {
	lock       chan struct{} // full during an update, which those who wait then share
	appended   int           // calls since the last update unasked; guarded by the writer's lock
	working    atomic.Bool   // whether one of those is under way
	background sync.WaitGroup
}

// queryIndex is query for the indexes, once they have every call that was committed before it
// began. That takes a write, so it is for a read that leads to one. See backlog.go for the rest.
func (db *DB) queryIndex(ctx context.Context, each rowFunc, query string, args ...any) error {
	if err := db.updateIndexes(ctx); err != nil {
		return err
	}
	return db.query(ctx, each, query, args...)
}

// noteAppended starts an update once enough calls have come. If that fails, the next one
// does its work.
func (db *DB) noteAppended(calls int) {
	ix := &db.indexer
	ix.appended += calls
	if ix.appended < indexAfter || ix.working.Load() {
		return
	}
	ix.appended = 0
	ix.working.Store(true)
	ix.background.Go(func() {
		defer ix.working.Store(false)
		_ = db.updateIndexes(context.Background())
	})
}

// leaveIndexes takes in the last calls of a process that has stopped writing, so that a
// check of the ledger can miss them if they are removed.
func (db *DB) leaveIndexes() {
	db.indexer.background.Wait()
	if db.indexer.appended == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), closingIndexWait)
	defer cancel()
	_ = db.updateIndexes(ctx)
}

// updateIndexes returns once the indexes have every call that the ledger has now.
func (db *DB) updateIndexes(ctx context.Context) error {
	indexed, target, err := db.indexLag(ctx)
	if err != nil || indexed >= target {
		return err
	}
	select {
	case db.indexer.lock <- struct{}{}:
		defer func() { <-db.indexer.lock }()
	case <-ctx.Done():
		return ctx.Err()
	}
	for {
		indexed, last, err := db.indexLag(ctx)
		if err != nil || indexed >= min(target, last) { // a failover may have lost the target
			return err
		}
		if err := db.indexNext(ctx, indexed); err != nil {
			return err
		}
	}
}

// indexLag returns the positions of the last call in the indexes, and of the last of all.
func (db *DB) indexLag(ctx context.Context) (indexed, last int64, err error) {
	const query = `SELECT (SELECT position FROM indexed), coalesce(max(position), 0) FROM calls`
	err = db.query(ctx, into(&indexed, &last), query)
	return indexed, last, err
}

// indexNext takes in some of the calls after a position, unless another process does first.
// It reads them before it takes the writer's lock.
func (db *DB) indexNext(ctx context.Context, indexed int64) error {
	var u indexUpdate
	var hash []byte
	position, _, err := u.addPage(ctx, db.query, indexed, "hash", &hash)
	if err != nil {
		return err
	}
	insertions := u.insertions()

	// The hash tells whether a failover has put other calls in the place of those that were read.
	const advance = `UPDATE indexed SET position = $2 WHERE position = $1
		AND EXISTS (SELECT 1 FROM calls WHERE calls.position = $2 AND hash = $3)`
	ctx, cancel := db.engine.withTimeout(ctx)
	defer cancel()
	return db.transact(ctx, func(tx *sql.Tx) error {
		advanced, err := changes(tx.ExecContext(ctx, advance, indexed, position, blob(hash)))
		if err != nil || !advanced {
			return err
		}
		return db.insertAll(ctx, tx, insertions...)
	})
}
