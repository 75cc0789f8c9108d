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
	queue           queue
	writerLock      chan struct{} // full while a caller is the writer
	closing         chan struct{}
	closeOnce       sync.Once
	replication     replication
	indexer         indexer
	busy            busyTallies
}

// An engine does what differs between the databases.
type engine interface {
	// begin starts a durable transaction that excludes every other writer.
	begin(ctx context.Context) (*sql.Tx, error)
	// end commits such a transaction, and fails unless that is known to be durable.
	end(tx *sql.Tx) error
	// commit stores, in one such transaction, the appends of a batch that do not
	// conflict, and marks those that do. It returns the stamps of what it wrote. No
	// two of the batch have the same run or request. Its shared rows, if it has any, are
	// read and changed in that transaction.
	commit(ctx context.Context, batch []*pendingAppend, shared *sharedRows) (stamps, error)
	// insert adds rows within such a transaction, and returns how many it added or changed.
	insert(ctx context.Context, to execer, in insertion) (int64, error)
	// stamp returns the column that gives a row's stamp.
	stamp() string
	// format returns the ledger's format version, or 0 if it has no tables yet.
	format(ctx context.Context, tx *sql.Tx) (int, error)
	setFormat(ctx context.Context, tx *sql.Tx, version int) error
	// corruption returns the first fault in the database's own files, or "".
	corruption(ctx context.Context, tx *sql.Tx) (string, error)
	// withTimeout limits how long one operation may wait for the database.
	withTimeout(ctx context.Context) (context.Context, context.CancelFunc)
}

func newDB(e engine, writer *sql.DB) *DB {
	return &DB{
		engine:      e,
		writer:      writer,
		queue:       queue{appends: make(chan *pendingAppend)},
		writerLock:  make(chan struct{}, 1),
		closing:     make(chan struct{}),
		replication: replication{pingLock: make(chan struct{}, 1)},
		busy:        busyTallies{shares: map[Share]*busyTally{}},
		indexer:     indexer{lock: make(chan struct{}, 1)},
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
		db.leaveIndexes()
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
	return db.transactOnFormat(ctx, func(tx *sql.Tx, _ int) error { return change(tx) })
}

// transactOnFormat is transact that tells change the ledger's format, which may be an old one.
func (db *DB) transactOnFormat(ctx context.Context, change func(tx *sql.Tx, version int) error) error {
	tx, err := db.engine.begin(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	version, err := db.engine.format(ctx, tx)
	if err != nil {
		return err
	}
	if err := checkFormat(version); err != nil {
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
		changed, err = changes(tx.ExecContext(ctx, statement, storable(args)...))
		return err
	})
	return changed, err
}

// yield pauses between the transactions of a long job, for as long as the last one took.
// SQLite's lock has no queue: without a pause, a server might never get it.
func yield(began time.Time) { time.Sleep(time.Since(began)) }

// execAndYield is exec for one of the many statements of such a job.
func (db *DB) execAndYield(ctx context.Context, statement string, args ...any) (changed bool, err error) {
	defer yield(time.Now())
	return db.exec(ctx, statement, args...)
}

// changes reports whether a statement changed any row.
func changes(result sql.Result, err error) (bool, error) {
	if err != nil {
		return false, err
	}
	rows, err := result.RowsAffected()
	return rows > 0, err
}

func (db *DB) insertAll(ctx context.Context, tx *sql.Tx, all ...insertion) error {
	for _, in := range all {
		if _, err := db.engine.insert(ctx, tx, in); err != nil {
			return err
		}
	}
	return nil
}
