package ledger

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"io/fs"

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

// migrate brings a ledger to the newest format with the steps in a folder of migrations.
// That is one transaction, so a ledger whose migration is cut off is as it was. It holds the
// write lock, so processes that start together take turns.
func (db *DB) migrate(ctx context.Context, dir string, progress Progress) error {
	version, err := db.peekFormat(ctx)
	if err != nil || version == format {
		return err
	}
	if version == 0 { // an old ledger takes as long as it takes, and a new one no time
		var cancel context.CancelFunc
		ctx, cancel = db.engine.withTimeout(ctx)
		defer cancel()
	}
	for {
		err := db.transactOnFormat(ctx, func(tx *sql.Tx, version int) error {
			return db.applySteps(ctx, tx, dir, version, progress)
		})
		anotherIsMigrating := version > 0 && hasSQLiteCode(err, sqlite3.SQLITE_BUSY)
		if !anotherIsMigrating || ctx.Err() != nil {
			return err
		}
	}
}

// peekFormat returns the ledger's format, and waits for no writer.
func (db *DB) peekFormat(ctx context.Context) (int, error) {
	ctx, cancel := db.engine.withTimeout(ctx)
	defer cancel()
	tx, err := db.writer.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return 0, err
	}
	defer func() { _ = tx.Rollback() }()
	version, err := db.engine.format(ctx, tx)
	if err != nil {
		return 0, err
	}
	return version, checkFormat(version)
}

func (db *DB) applySteps(
	ctx context.Context, tx *sql.Tx, dir string, version int, progress Progress,
) error {
	files, err := fs.Glob(migrations, dir+"/*.sql")
	if err != nil {
		return err
	}
	for _, file := range files[version:] {
		step, err := migrations.ReadFile(file)
		if err != nil {
			return err
		}
		if _, err := tx.ExecContext(ctx, string(step)); err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
	}
	if version <= 1 {
		c := conversion{db: db, from: queryOn(tx), to: tx}
		if err := c.run(ctx, progress); err != nil {
			return fmt.Errorf("migrate from format 1: %w", err)
		}
		if _, err := tx.ExecContext(ctx, `DROP TABLE entries; DROP TABLE answers`); err != nil {
			return err
		}
	}
	return db.engine.setFormat(ctx, tx, format)
}
