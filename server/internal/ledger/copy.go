package ledger

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// A table is what a copy needs to know of one. Each letter of kinds is the type
// of a column: text, integer, flag or bytes.
type table struct{ name, columns, kinds string }

var tables = []table{
	{"entries", "position, " + entryColumns, "itiitttttt"},
	{"runs", runColumns, "tttttffiiifiiii"},
	{"answers", answerColumns, "tbtbb"},
	{"tokens", tokenColumns, "tbtttiti"},
	{"packs", "revision, files", "tt"},
}

// copyRows is how many rows share an INSERT, and so a round trip.
const copyRows = 32

// Backup writes the snapshot to a new file, as a SQLite ledger that only its owner
// can read. The file appears whole or not at all.
func (s *Snapshot) Backup(ctx context.Context, path string) error {
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s exists, and a backup replaces nothing\nhint: name a new file", path)
	}
	temp, err := os.CreateTemp(filepath.Dir(path), ".new-*")
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("write %s: %w", path, pathErr.Err)
	}
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(temp.Name()) }()

	fillErr := s.fill(ctx, temp.Name())
	syncErr := temp.Sync()
	closeErr := temp.Close()
	if err := errors.Join(fillErr, syncErr, closeErr); err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	return os.Rename(temp.Name(), path)
}

// fill needs no journal on disk, since a file that it does not finish is dropped.
func (s *Snapshot) fill(ctx context.Context, path string) error {
	pool, err := connectSQLite(path, 1, "_pragma=journal_mode(MEMORY)")
	if err != nil {
		return err
	}
	db := newDB(&sqliteEngine{writer: pool}, pool)
	if err := db.migrate(ctx, migrations, "migrations/sqlite"); err != nil {
		return errors.Join(err, pool.Close())
	}
	err = db.Restore(ctx, s)
	return errors.Join(err, pool.Close())
}

// ErrNotEmpty means that a restore would mix two ledgers, and changed nothing.
var ErrNotEmpty = errors.New("it already holds runs or tokens")

// Restore copies a snapshot, of either kind of database, into an empty ledger, in
// one transaction. Entries keep their cursors.
func (db *DB) Restore(ctx context.Context, from *Snapshot) error {
	return db.transact(ctx, func(tx *sql.Tx) error {
		if err := checkEmpty(ctx, tx); err != nil {
			return err
		}
		for _, t := range tables {
			if err := t.copy(ctx, from, tx); err != nil {
				return fmt.Errorf("copy the %s: %w", t.name, err)
			}
		}
		return db.copyLedgerRow(ctx, from, tx)
	})
}

func checkEmpty(ctx context.Context, tx *sql.Tx) error {
	const query = `SELECT pruned > 0
		OR EXISTS (SELECT 1 FROM entries)
		OR EXISTS (SELECT 1 FROM runs)
		OR EXISTS (SELECT 1 FROM tokens)
		FROM ledger`
	var used bool
	if err := tx.QueryRowContext(ctx, query).Scan(&used); err != nil {
		return err
	}
	if used {
		return ErrNotEmpty
	}
	return nil
}

// copyLedgerRow copies what is kept about the ledger as a whole.
func (db *DB) copyLedgerRow(ctx context.Context, from *Snapshot, to *sql.Tx) error {
	const query = `SELECT signing_key, pruned, (` + headAcrossRuns + `) FROM ledger`
	var key []byte
	var pruned, head int64
	if err := from.query(ctx, into(&key, &pruned, &head), query); err != nil {
		return err
	}
	const update = `UPDATE ledger SET signing_key = $1, pruned = $2`
	if _, err := to.ExecContext(ctx, update, key, pruned); err != nil {
		return err
	}
	return db.engine.resume(ctx, to, head)
}

func (t table) copy(ctx context.Context, from *Snapshot, to *sql.Tx) error {
	var values []any
	flush := func() error {
		if len(values) == 0 {
			return nil
		}
		_, err := to.ExecContext(ctx, t.insert(len(values)/len(t.kinds)), values...)
		values = nil
		return err
	}
	copyRow := func(rows *sql.Rows) error {
		row, err := t.scan(rows)
		if err != nil {
			return err
		}
		values = append(values, row...)
		if len(values) < copyRows*len(t.kinds) {
			return nil
		}
		return flush()
	}
	if err := from.query(ctx, copyRow, `SELECT `+t.columns+` FROM `+t.name); err != nil {
		return err
	}
	return flush()
}

// scan returns a row in types that both databases take.
func (t table) scan(rows *sql.Rows) ([]any, error) {
	row := make([]any, len(t.kinds))
	for i, kind := range t.kinds {
		switch kind {
		case 't':
			row[i] = new(string)
		case 'i':
			row[i] = new(int64)
		case 'f':
			row[i] = new(bool)
		case 'b':
			row[i] = new([]byte)
		}
	}
	err := rows.Scan(row...)
	for i, value := range row {
		if b, ok := value.(*[]byte); ok {
			row[i] = blob(*b)
		}
	}
	return row, err
}

// insert passes over a row that is there, which in an empty ledger can only be a
// pack revision that a server put there as it started.
func (t table) insert(rows int) string {
	tuples := make([]string, rows)
	for i := range tuples {
		tuples[i] = placeholders(i*len(t.kinds)+1, len(t.kinds))
	}
	return `INSERT INTO ` + t.name + ` (` + t.columns + `)
		VALUES ` + strings.Join(tuples, ", ") + ` ON CONFLICT DO NOTHING`
}
