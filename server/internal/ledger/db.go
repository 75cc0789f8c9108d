package ledger

import (
	"context"
	"database/sql"
	"errors"
	"strings"
	"sync"
	"time"
	"unicode/utf8"
)

// lockWait is how long to wait for another process to finish writing.
const lockWait = 10 * time.Second

// A DB is a Store in SQLite or PostgreSQL, which have the same tables. Readers
// have connections of their own, and never hold up the one writer.
type DB struct {
	engine          engine
	readers, writer *sql.DB
	queue           chan *queued
	turn            chan struct{} // full while a caller is the writer
	shared          bool          // whether the last batch was; guarded by turn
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
	commit(ctx context.Context, batch []*queued) (stamps, error)
	// stamp returns the column that gives a row's stamp.
	stamp() string
	// format returns the ledger's format version, or 0 if it has no tables yet.
	format(ctx context.Context, tx *sql.Tx) (int, error)
	setFormat(ctx context.Context, tx *sql.Tx, version int) error
	// resume makes the positions of new entries start after one.
	resume(ctx context.Context, tx *sql.Tx, position int64) error
	// corruption returns the first fault in the database's own files, or "".
	corruption(ctx context.Context, tx *sql.Tx) (string, error)
	// bound limits how long one operation may wait for the database.
	bound(ctx context.Context) (context.Context, context.CancelFunc)
}

func newDB(e engine, writer *sql.DB) *DB {
	return &DB{
		engine:      e,
		writer:      writer,
		queue:       make(chan *queued),
		turn:        make(chan struct{}, 1),
		closing:     make(chan struct{}),
		replication: replication{asking: make(chan struct{}, 1)},
		openRuns:    runCount{lock: make(chan struct{}, 1)},
	}
}

// keep makes a pool hold on to a number of connections, and open no more.
func keep(connections int, pool *sql.DB) *sql.DB {
	pool.SetMaxOpenConns(connections)
	pool.SetMaxIdleConns(connections)
	return pool
}

// Close implements Store.
func (db *DB) Close() error {
	db.closeOnce.Do(func() {
		close(db.closing)
		db.turn <- struct{}{}
	})
	return errors.Join(db.readers.Close(), db.writer.Close())
}

// Ping implements Store.
func (db *DB) Ping(ctx context.Context) error {
	_, err := db.ping(ctx)
	return err
}

func (db *DB) ping(ctx context.Context) (written stamps, err error) {
	ctx, cancel := db.engine.bound(ctx)
	defer cancel()
	err = db.transact(ctx, func(tx *sql.Tx) error {
		return forRows(ctx, tx, into(&written), `UPDATE ledger SET pings = pings + 1 RETURNING `+db.engine.stamp())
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
func (db *DB) transactUpTo(ctx context.Context, newest int, change func(tx *sql.Tx, version int) error) error {
	tx, err := db.engine.begin(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	version, err := db.engine.format(ctx, tx)
	if err == nil {
		err = readable(version, newest)
	}
	if err == nil {
		err = change(tx, version)
	}
	if err != nil {
		return err
	}
	return db.engine.end(tx)
}

// exec commits one statement, and reports whether it changed any row.
func (db *DB) exec(ctx context.Context, statement string, args ...any) (changed bool, err error) {
	ctx, cancel := db.engine.bound(ctx)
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

// errEnough ends a query early, with no error.
var errEnough = errors.New("enough rows")

// query calls each for every row of a result.
func (db *DB) query(ctx context.Context, each func(*sql.Rows) error, query string, args ...any) error {
	ctx, cancel := db.engine.bound(ctx)
	defer cancel()
	return forRows(ctx, db.readers, each, query, args...)
}

// lookUp is query for a page at most, on the path of a decision.
func (db *DB) lookUp(ctx context.Context, each func(*sql.Rows) error, query string, args ...any) error {
	if _, local := db.engine.(*sqliteEngine); local && ctx.Err() == nil {
		ctx = context.WithoutCancel(ctx) // watching it would take longer than the query
	}
	return db.query(ctx, each, query, args...)
}

// A querier is a pool or a transaction.
type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

func forRows(ctx context.Context, from querier, each func(*sql.Rows) error, query string, args ...any) error {
	rows, err := from.QueryContext(ctx, query, storable(args)...)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		if err := each(rows); errors.Is(err, errEnough) {
			break
		} else if err != nil {
			return err
		}
	}
	return rows.Err()
}

// into scans a row, and leaves the values alone if a query has none.
func into(values ...any) func(*sql.Rows) error {
	return func(rows *sql.Rows) error { return rows.Scan(values...) }
}

// storable replaces, in the strings among args, what PostgreSQL refuses as text.
// Whatever must come back exactly and could hold such bytes is stored as bytes.
func storable(args []any) []any {
	for i, arg := range args {
		if s, ok := arg.(string); ok && (!utf8.ValidString(s) || strings.Contains(s, "\x00")) {
			args[i] = strings.ReplaceAll(strings.ToValidUTF8(s, "\uFFFD"), "\x00", "\uFFFD")
		}
	}
	return args
}

// blob keeps an empty value from being bound as NULL.
func blob(b []byte) []byte {
	if b == nil {
		return []byte{}
	}
	return b
}

// nanos is a time as it is stored. Sub saturates where UnixNano would overflow.
func nanos(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.Sub(time.Unix(0, 0)).Nanoseconds()
}

// A moment scans what nanos made.
type moment struct{ *time.Time }

func (m moment) Scan(src any) error {
	n, ok := src.(int64)
	if !ok {
		return errors.New("a stored time is not a whole number")
	}
	if n != 0 {
		*m.Time = time.Unix(0, n).UTC()
	}
	return nil
}
