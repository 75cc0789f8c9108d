package ledger

import (
	"context"
	"database/sql"
	"errors"
	"sync"
	"time"
)

// lockWait is how long to wait for another process to finish writing.
const lockWait = 10 * time.Second

// A DB is a Store in SQLite or PostgreSQL, which have the same tables. Readers
// have connections of their own, and never hold up the one writer.
type DB struct {
	engine          engine
	readers, writer *sql.DB
	queue           chan *pendingAppend
	writerLock      chan struct{} // full while a caller is the writer
	lastBatchShared bool          // whether it had several appends; guarded by writerLock
	closing         chan struct{}
	closeOnce       sync.Once
	replication     replication
	openRuns        runCount
}

// An engine does what differs between the databases.
type engine interface {
	// begin starts a durable transaction that excludes every other writer.
	begin(ctx context.Context) (*sql.Tx, error)
	// end commits such a transaction, and fails unless that is known to be durable.
	end(tx *sql.Tx) error
	// commit stores, in one such transaction, the appends of a batch that do not
	// conflict, and marks those that do. It returns the stamps of what it wrote.
	commit(ctx context.Context, batch []*pendingAppend) (stamps, error)
	// stamp returns the column that gives a row's stamp.
	stamp() string
	// format returns the ledger's format version, or 0 if it has no tables yet.
	format(ctx context.Context, tx *sql.Tx) (int, error)
	setFormat(ctx context.Context, tx *sql.Tx, version int) error
	// resume makes the positions of new entries start after one.
	resume(ctx context.Context, tx *sql.Tx, position int64) error
	// corruption returns the first fault in the database's own files, or "".
	corruption(ctx context.Context, tx *sql.Tx) (string, error)
	// withTimeout limits how long one operation may wait for the database.
	withTimeout(ctx context.Context) (context.Context, context.CancelFunc)
}

func newDB(e engine, writer *sql.DB) *DB {
	return &DB{
		engine:      e,
		writer:      writer,
		queue:       make(chan *pendingAppend),
		writerLock:  make(chan struct{}, 1),
		closing:     make(chan struct{}),
		replication: replication{pingLock: make(chan struct{}, 1)},
		openRuns:    runCount{lock: make(chan struct{}, 1)},
	}
}

// fixPoolSize makes a pool hold on to a number of connections, and open no more.
func fixPoolSize(connections int, pool *sql.DB) *sql.DB {
	pool.SetMaxOpenConns(connections)
	pool.SetMaxIdleConns(connections)
	return pool
}

// Close implements Store.
func (db *DB) Close() error {
	db.closeOnce.Do(func() {
		close(db.closing)
		db.writerLock <- struct{}{}
	})
	return errors.Join(db.readers.Close(), db.writer.Close())
}

// Ping implements Store.
func (db *DB) Ping(ctx context.Context) error {
	_, err := db.ping(ctx)
	return err
}

func (db *DB) ping(ctx context.Context) (written stamps, err error) {
	ctx, cancel := db.engine.withTimeout(ctx)
	defer cancel()
	update := `UPDATE ledger SET pings = pings + 1 RETURNING ` + db.engine.stamp()
	err = db.transact(ctx, func(tx *sql.Tx) error {
		return forRows(ctx, tx, into(&written), update)
	})
	if err != nil {
		return nil, err
	}
	db.replication.reached(written)
	return written, nil
}

// transact commits what change does, unless it fails.
func (db *DB) transact(ctx context.Context, change func(*sql.Tx) error) error {
	return db.transactUpTo(ctx, format, func(tx *sql.Tx, _ int) error { return change(tx) })
}

// transactUpTo is transact for a ledger of any format up to newest.
func (db *DB) transactUpTo(
	ctx context.Context, newest int, change func(tx *sql.Tx, version int) error,
) error {
	tx, err := db.engine.begin(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	version, err := db.engine.format(ctx, tx)
	if err != nil {
		return err
	}
	if err := checkFormat(version, newest); err != nil {
		return err
	}
	if err := change(tx, version); err != nil {
		return err
	}
	return db.engine.end(tx)
}

// exec commits one statement, and reports whether it changed any row.
func (db *DB) exec(ctx context.Context, statement string, args ...any) (changed bool, err error) {
	ctx, cancel := db.engine.withTimeout(ctx)
	defer cancel()
	err = db.transact(ctx, func(tx *sql.Tx) error {
		result, err := tx.ExecContext(ctx, statement, storable(args)...)
		if err != nil {
			return err
		}
		rows, err := result.RowsAffected()
		changed = rows > 0
		return err
	})
	return changed, err
}
