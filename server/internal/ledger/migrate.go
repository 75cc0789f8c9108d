package ledger

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"io/fs"
)

// migrations take a ledger from each format version to the next. The version is
// the number of them applied. Never change one that has been released.
//
//go:embed migrations
var migrations embed.FS

// format is the version that the last of the migrations leaves.
const format = 1

// checkFormat refuses a ledger that a newer release has migrated. Every write asks,
// because that release may start while this one runs.
func checkFormat(version, newest int) error {
	if version > newest {
		return fmt.Errorf("the ledger has format %d, and this release reads up to %d; "+
			"use a newer release", version, newest)
	}
	return nil
}

// migrate brings a ledger to the newest format, in one transaction that holds
// the write lock, so processes that start together take turns.
func (db *DB) migrate(ctx context.Context, steps fs.FS, dir string) error {
	files, err := fs.Glob(steps, dir+"/*.sql")
	if err != nil {
		return err
	}
	return db.transactUpTo(ctx, len(files), func(tx *sql.Tx, version int) error {
		if version == len(files) {
			return nil
		}
		for _, file := range files[version:] {
			step, err := fs.ReadFile(steps, file)
			if err != nil {
				return err
			}
			if _, err := tx.ExecContext(ctx, string(step)); err != nil {
				return fmt.Errorf("%s: %w", file, err)
			}
		}
		return db.engine.setFormat(ctx, tx, len(files))
	})
}
