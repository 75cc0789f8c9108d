package ledger

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// applicationID marks a file as a ledger, since other programs number their
// formats too. It spells "ILCK".
const applicationID = 0x494c434b

// writerOptions make each transaction take the write lock and each commit durable.
// The log that a migration leaves is cut back.
const writerOptions = "_txlock=immediate" +
	"&_pragma=synchronous(FULL)" +
	"&_pragma=fullfsync(ON)" +
	"&_pragma=journal_size_limit(33554432)"

// sqliteReaders and one writer are the connections that a process keeps.
const sqliteReaders = 4

// sqliteEngine keeps a ledger in one file.
type sqliteEngine struct{ writer *sql.DB }

// OpenSQLite opens the ledger at path, creating or migrating it as needed.
func OpenSQLite(ctx context.Context, path string, m Migration) (*DB, error) {
	db, err := openSQLite(ctx, path, m)
	if err != nil {
		return nil, fmt.Errorf("open the ledger %s: %w", path, err)
	}
	return db, nil
}

func openSQLite(ctx context.Context, path string, m Migration) (*DB, error) {
	// SQLite would create the file readable by all, and it holds withheld text.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		_ = file.Close()
	}
	writer, err := connectSQLite(path, 1, writerOptions)
	if err != nil {
		return nil, err
	}
	db := newDB(&sqliteEngine{writer: writer}, writer)
	if err := db.migrate(ctx, "migrations/sqlite", m); err != nil {
		return nil, errors.Join(err, writer.Close())
	}
	if err := useWAL(ctx, writer); err != nil {
		return nil, errors.Join(err, writer.Close())
	}
	db.readers, err = connectSQLite(path, sqliteReaders, "_pragma=query_only(ON)")
	if err != nil {
		return nil, errors.Join(err, writer.Close())
	}
	return db, nil
}

func connectSQLite(path string, connections int, options string) (*sql.DB, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	name := url.URL{
		Scheme:   "file",
		Path:     "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"),
		RawQuery: fmt.Sprintf("_pragma=busy_timeout(%d)&%s", lockWait.Milliseconds(), options),
	}
	connector, err := sqlite.NewConnector(name.String())
	if err != nil {
		return nil, err
	}
	return fixPoolSize(connections, sql.OpenDB(cachingConnector{connector})), nil
}

// useWAL retries by itself, because SQLite does not wait for this one lock.
func useWAL(ctx context.Context, db *sql.DB) error {
	const pause = 10 * time.Millisecond
	for waited := time.Duration(0); ; waited += pause {
		var mode string
		err := db.QueryRowContext(ctx, `PRAGMA journal_mode = WAL`).Scan(&mode)
		if err == nil && mode != "wal" {
			return errors.New("its file system cannot hold a write-ahead log; " +
				"use a folder on a local disk")
		}
		if !hasSQLiteCode(err, sqlite3.SQLITE_BUSY) || waited > lockWait {
			return err
		}
		time.Sleep(pause)
	}
}

// begin takes the write lock, as every transaction of the writer does.
func (e *sqliteEngine) begin(ctx context.Context) (*sql.Tx, error) {
	return e.writer.BeginTx(ctx, nil)
}

func (*sqliteEngine) end(tx *sql.Tx) error { return tx.Commit() }

// stamp is null, since what SQLite shows is on its disk.
func (*sqliteEngine) stamp() string { return "NULL" }

func (*sqliteEngine) format(ctx context.Context, tx *sql.Tx) (int, error) {
	const query = `SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
		FROM pragma_application_id, pragma_user_version`
	var application, version, tables int
	if err := tx.QueryRowContext(ctx, query).Scan(&application, &version, &tables); err != nil {
		return 0, err
	}
	empty := application == 0 && version == 0 && tables == 0
	ours := application == applicationID && version >= 1
	if !empty && !ours {
		return 0, errors.New("it is some other program's database")
	}
	return version, nil
}

func (*sqliteEngine) setFormat(ctx context.Context, tx *sql.Tx, version int) error {
	const mark = `PRAGMA application_id = %d; PRAGMA user_version = %d`
	_, err := tx.ExecContext(ctx, fmt.Sprintf(mark, applicationID, version))
	return err
}

func (*sqliteEngine) corruption(ctx context.Context, tx *sql.Tx) (fault string, err error) {
	const query = `SELECT iif(integrity_check = 'ok', '', integrity_check)
		FROM pragma_integrity_check LIMIT 1`
	err = tx.QueryRowContext(ctx, query).Scan(&fault)
	if hasSQLiteCode(err, sqlite3.SQLITE_CORRUPT) {
		return err.Error(), nil
	}
	return fault, err
}

// hasSQLiteCode reports whether err is SQLite's, with a primary code.
func hasSQLiteCode(err error, code int) bool {
	e, ok := errors.AsType[*sqlite.Error](err)
	return ok && e.Code()&0xff == code
}

// withTimeout leaves ctx as it is: SQLite bounds its own waits, and has no network.
func (*sqliteEngine) withTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	return ctx, func() {}
}
