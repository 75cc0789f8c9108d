package ledger

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/jackc/pgx/v5/pgconn"

	pb "example.com/interlock/proto/interlock/v1"
)

// A Snapshot is a ledger as it stood at one moment. It holds up no writer but a migration,
// and it never creates, migrates or changes a ledger. It is not safe for concurrent use.
type Snapshot struct {
	engine  engine
	pool    *sql.DB
	tx      *sql.Tx
	version int // its format
}

// undefinedTable is PostgreSQL's code for a table that is not there.
const undefinedTable = "42P01"

var errNoLedger = errors.New("there is no ledger there")

// SnapshotSQLite reads the ledger, or the backup, at path.
func SnapshotSQLite(ctx context.Context, path string) (*Snapshot, error) {
	s, err := snapshotSQLite(ctx, path)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", path, err)
	}
	return s, nil
}

func snapshotSQLite(ctx context.Context, path string) (*Snapshot, error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil, errNoLedger
	}
	pool, err := connectSQLite(path, 1, "mode=ro")
	if err != nil {
		return nil, err
	}
	return newSnapshot(ctx, new(sqliteEngine), pool)
}

// SnapshotPostgres reads the ledger in a database, which may be a standby.
func SnapshotPostgres(ctx context.Context, url string) (*Snapshot, error) {
	config, err := parsePostgres(url)
	if err != nil {
		return nil, err
	}
	s, err := newSnapshot(ctx, new(postgresEngine), connectPostgres(config, 1))
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code == undefinedTable {
		// A migration committed as the snapshot began.
		s, err = newSnapshot(ctx, new(postgresEngine), connectPostgres(config, 1))
	}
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
	s := &Snapshot{engine: e, pool: pool, tx: tx}
	if err := s.checkLedger(ctx); err != nil { // the first read fixes the moment
		s.Close()
		return nil, err
	}
	return s, nil
}

// checkLedger refuses a database that holds no ledger which this release can read.
func (s *Snapshot) checkLedger(ctx context.Context) error {
	version, err := s.engine.format(ctx, s.tx)
	if err != nil {
		return err
	}
	if version == 0 {
		return errNoLedger
	}
	s.version = version
	if version == 1 {
		// In PostgreSQL, a migration can drop these from under a snapshot that has yet to read them.
		_, err := s.tx.ExecContext(ctx, `SELECT 1 FROM entries, answers WHERE false`)
		return err
	}
	return checkFormat(version)
}

// Close releases the snapshot. Until then, the database keeps what it needs.
func (s *Snapshot) Close() {
	_ = s.tx.Rollback()
	_ = s.pool.Close()
}

func (s *Snapshot) query(ctx context.Context, each rowFunc, query string, args ...any) error {
	return forRows(ctx, s.tx, each, query, args...)
}

// Walk calls each for every entry, run by run and in order. It also says how many
// entries the index of runs says that the run was given, or 0 if it lacks the run.
// Calls that the index has yet to take in count as given.
func (s *Snapshot) Walk(ctx context.Context, each func(entry *pb.Entry, appended int64)) error {
	if s.version == 1 {
		return eachOldPage(ctx, s.query, func(page []oldEntry) error {
			for _, e := range page {
				each(e.Entry, e.appended)
			}
			return nil
		})
	}
	backlog, _, err := readBacklog(ctx, s.engine, s.query)
	if err != nil {
		return err
	}
	const query = `SELECT ` + callColumns + `, coalesce(appended, 0)
		FROM calls LEFT JOIN runs USING (run_id) ORDER BY run_id, first_sequence`
	return s.query(ctx, func(rows *sql.Rows) error {
		var appended int64
		c, err := scanCall(rows, &appended)
		if err != nil {
			return err
		}
		if r := backlog.runs[c.runID]; r != nil {
			appended += r.appended
		}
		for i := range c.Entries {
			each(c.entry(i), appended)
		}
		return nil
	}, query)
}

// Emptied calls each for every run that is in the index and has no entries.
func (s *Snapshot) Emptied(ctx context.Context, each func(runID string)) error {
	entries := "calls"
	if s.version == 1 {
		entries = "entries"
	}
	query := `SELECT run_id FROM runs
		WHERE NOT EXISTS (SELECT 1 FROM ` + entries + ` e WHERE e.run_id = runs.run_id) ORDER BY run_id`
	return s.query(ctx, func(rows *sql.Rows) error {
		var id string
		if err := rows.Scan(&id); err != nil {
			return err
		}
		each(id)
		return nil
	}, query)
}

// Pack returns the files of a revision, or nil.
func (s *Snapshot) Pack(ctx context.Context, revision string) (map[string]string, error) {
	return readPack(ctx, s.query, revision)
}

// Corruption returns the first fault that the database finds in its own files, or "".
func (s *Snapshot) Corruption(ctx context.Context) (string, error) {
	return s.engine.corruption(ctx, s.tx)
}
