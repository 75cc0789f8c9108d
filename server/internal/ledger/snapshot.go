package ledger

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"

	pb "example.com/interlock/proto/interlock/v1"
)

// A Snapshot is a ledger as it stood at one moment. It holds up no writer, and it
// never creates, migrates or changes a ledger. It is not safe for concurrent use.
type Snapshot struct {
	engine engine
	pool   *sql.DB
	tx     *sql.Tx
}

var errNoLedger = errors.New("there is no ledger there")

// SnapshotSQLite reads the ledger, or the backup, at path.
func SnapshotSQLite(ctx context.Context, path string) (s *Snapshot, err error) {
	var pool *sql.DB
	if _, err = os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		err = errNoLedger
	} else if pool, err = connectSQLite(path, 1, "mode=ro"); err == nil {
		s, err = newSnapshot(ctx, new(sqliteEngine), pool)
	}
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", path, err)
	}
	return s, nil
}

// SnapshotPostgres reads the ledger in a database, which may be a standby.
func SnapshotPostgres(ctx context.Context, url string) (*Snapshot, error) {
	config, err := parsePostgres(url)
	if err != nil {
		return nil, err
	}
	s, err := newSnapshot(ctx, new(postgresEngine), connectPostgres(config, 1))
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", PostgresName(url), WithHint(err))
	}
	return s, nil
}

func newSnapshot(ctx context.Context, e engine, pool *sql.DB) (*Snapshot, error) {
	tx, err := pool.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true})
	if err != nil {
		return nil, errors.Join(err, pool.Close())
	}
	s := &Snapshot{e, pool, tx}
	version, err := e.format(ctx, tx) // the first read fixes the moment
	if err == nil && version == 0 {
		err = errNoLedger
	} else if err == nil {
		err = readable(version, format)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Close releases the snapshot. Until then, the database keeps what it needs.
func (s *Snapshot) Close() {
	_ = s.tx.Rollback()
	_ = s.pool.Close()
}

func (s *Snapshot) query(ctx context.Context, each func(*sql.Rows) error, query string, args ...any) error {
	return forRows(ctx, s.tx, each, query, args...)
}

// Walk calls each for every entry, run by run and in order. It also says how many
// entries the index of runs says that the run was given, or 0 if it lacks the run.
func (s *Snapshot) Walk(ctx context.Context, each func(entry *pb.Entry, appended int64)) error {
	return s.query(ctx, func(rows *sql.Rows) error {
		appended, entry, err := scanEntry(rows)
		if err == nil {
			each(entry, appended)
		}
		return err
	}, `SELECT coalesce(appended, 0), `+entryColumns+` FROM entries LEFT JOIN runs USING (run_id) ORDER BY run_id, sequence`)
}

// Emptied calls each for every run that is in the index and has no entries.
func (s *Snapshot) Emptied(ctx context.Context, each func(runID string)) error {
	return s.query(ctx, func(rows *sql.Rows) error {
		var id string
		err := rows.Scan(&id)
		if err == nil {
			each(id)
		}
		return err
	}, `SELECT run_id FROM runs WHERE NOT EXISTS (SELECT 1 FROM entries WHERE entries.run_id = runs.run_id) ORDER BY run_id`)
}

// Pack returns the files of a revision, or nil.
func (s *Snapshot) Pack(ctx context.Context, revision string) (map[string]string, error) {
	return readPack(ctx, s.query, revision)
}

// Corruption returns the first fault that the database finds in its own files, or "".
func (s *Snapshot) Corruption(ctx context.Context) (string, error) {
	return s.engine.corruption(ctx, s.tx)
}
