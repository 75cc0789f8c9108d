package ledger

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"time"

	sqlite3 "modernc.org/sqlite/lib"
)

// migrations take a ledger from each format version to the next. The version is
// the number of them applied. Never change one that has been released.
//
//go:embed migrations
var migrations embed.FS

// format is the version that the last of the migrations leaves.
const format = 2

// checkFormat refuses a ledger that a newer release has migrated. Every write asks,
// because that release may start while this one runs.
func checkFormat(version int) error {
	if version > format {
		return fmt.Errorf("the ledger has format %d, and this release reads up to %d; "+
			"use a newer release", version, format)
	}
	return nil
}

// A Migration says how a ledger of an older format is to be brought to this release's.
type Migration struct {
	// Progress, if it is set, hears how many entries are done, from none to all.
	Progress func(done, total int64)
	// Force migrates even under a server of the older release, which then fails every write.
	Force bool
}

// heartbeatWait is longer than a server of any release takes from one Ping to the next.
const heartbeatWait = 1500 * time.Millisecond

var errOlderServer = errors.New("it has an older format, and a server of that release is using it\n" +
	"hint: stop the older servers and gateways, and run interlock ledger migrate")

// migrate brings a ledger to the newest format with the steps in a folder of migrations.
// That is one transaction, so a ledger whose migration is cut off is as it was. It holds the
// write lock, so processes that start together take turns.
func (db *DB) migrate(ctx context.Context, dir string, m Migration) error {
	version, pings, err := db.peek(ctx)
	if err != nil || version == format {
		return err
	}
	if version > 0 && !m.Force {
		if err := db.checkUnused(ctx, pings); err != nil {
			return err
		}
	}
	if version == 0 { // an old ledger takes as long as it takes, and a new one no time
		var cancel context.CancelFunc
		ctx, cancel = db.engine.withTimeout(ctx)
		defer cancel()
	}
	for {
		err := db.transactOnFormat(ctx, func(tx *sql.Tx, version int) error {
			return db.applySteps(ctx, tx, dir, version, m)
		})
		anotherIsMigrating := version > 0 && hasSQLiteCode(err, sqlite3.SQLITE_BUSY)
		if !anotherIsMigrating || ctx.Err() != nil {
			return err
		}
	}
}

// checkUnused refuses a ledger of an older format whose count of pings is still rising.
func (db *DB) checkUnused(ctx context.Context, pings int64) error {
	select {
	case <-time.After(heartbeatWait):
	case <-ctx.Done():
		return ctx.Err()
	}
	version, pingsNow, err := db.peek(ctx)
	if err == nil && version < format && pingsNow != pings {
		return errOlderServer
	}
	return err
}

// peek returns the ledger's format and how often it was pinged, and waits for no writer.
func (db *DB) peek(ctx context.Context) (version int, pings int64, err error) {
	ctx, cancel := db.engine.withTimeout(ctx)
	defer cancel()
	tx, err := db.writer.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true})
	if err != nil {
		return 0, 0, err
	}
	defer func() { _ = tx.Rollback() }()
	version, err = db.engine.format(ctx, tx)
	if err != nil || version == 0 {
		return 0, 0, err
	}
	if err := checkFormat(version); err != nil {
		return 0, 0, err
	}
	err = forRows(ctx, tx, into(&pings), `SELECT pings FROM ledger`)
	return version, pings, err
}

func (db *DB) applySteps(ctx context.Context, tx *sql.Tx, dir string, version int, m Migration) error {
	files, err := fs.Glob(migrations, dir+"/*.sql")
	if err != nil {
		return err
	}
	for _, file := range files[version:] {
		if err := applyStep(ctx, tx, file); err != nil {
			return err
		}
	}
	if version <= 1 {
		c := conversion{db: db, from: queryOn(tx), to: tx}
		if err := c.run(ctx, m.Progress); err != nil {
			return fmt.Errorf("migrate from format 1: %w", err)
		}
		if _, err := tx.ExecContext(ctx, `DROP TABLE entries; DROP TABLE answers`); err != nil {
			return err
		}
	}
	return db.engine.setFormat(ctx, tx, format)
}

func applyStep(ctx context.Context, tx *sql.Tx, file string) error {
	step, err := migrations.ReadFile(file)
	if err != nil {
		return err
	}
	if _, err := tx.ExecContext(ctx, string(step)); err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	return nil
}
