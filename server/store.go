package server

import (
	"context"
	"errors"
	"strings"
	"time"

	"go.uber.org/zap"

	"example.com/interlock/internal/datadir"
	"example.com/interlock/server/internal/ledger"
)

// A location is where a ledger is: in a SQLite file, or else in PostgreSQL.
type location struct{ path, postgres string }

// locate reads a store's URL. Its errors do not quote the URL, which may hold a
// password.
func locate(url string, dir datadir.Dir) (location, error) {
	path, isSQLite := strings.CutPrefix(url, "sqlite:")
	switch {
	case path == "":
		return location{path: dir.Ledger()}, nil
	case isSQLite:
		return location{path: strings.TrimPrefix(path, "//")}, nil
	case strings.HasPrefix(url, "postgres://") || strings.HasPrefix(url, "postgresql://"):
		return location{postgres: url}, nil
	case strings.Contains(url, "://") || strings.ContainsAny(url, "@="):
		// A slip in a database's URL must not start a new file.
		return location{}, errors.New("the store is not one that Interlock knows\n" +
			"hint: write postgres://USER@HOST/DATABASE, or sqlite:PATH")
	default:
		return location{path: path}, nil
	}
}

// String is safe to log.
func (l location) String() string {
	if l.postgres != "" {
		return ledger.PostgresName(l.postgres)
	}
	return l.path
}

func (l location) open(ctx context.Context, m ledger.Migration) (*ledger.DB, error) {
	if l.postgres != "" {
		return ledger.OpenPostgres(ctx, l.postgres, m)
	}
	return ledger.OpenSQLite(ctx, l.path, m)
}

func (l location) snapshot(ctx context.Context) (*ledger.Snapshot, error) {
	if l.postgres != "" {
		return ledger.SnapshotPostgres(ctx, l.postgres)
	}
	return ledger.SnapshotSQLite(ctx, l.path)
}

// storeName returns what may be logged of a store's URL.
func storeName(url string, dir datadir.Dir) string {
	at, _ := locate(url, dir) // openStore reports a bad one
	return at.String()
}

// openStore opens the ledger at a store's URL, and logs any migration that this takes.
func openStore(ctx context.Context, url string, dir datadir.Dir, log *zap.Logger) (*ledger.DB, error) {
	at, err := locate(url, dir)
	if err != nil {
		return nil, err
	}
	return at.open(ctx, ledger.Migration{Progress: logMigration(log)})
}

// migrationLogInterval is the least time between two lines about a migration, but for the last.
const migrationLogInterval = 2 * time.Second

// logMigration warns, since a command that only meant to read may be the one to migrate.
func logMigration(log *zap.Logger) func(done, total int64) {
	var logged time.Time
	return func(done, total int64) {
		if done < total && time.Since(logged) < migrationLogInterval {
			return
		}
		logged = time.Now()
		log.Warn("migrating the ledger to this release's format",
			zap.Int64("events_done", done), zap.Int64("events", total))
	}
}
