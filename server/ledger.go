package server

import (
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"example.com/interlock/internal/datadir"
	"example.com/interlock/server/internal/ledger"
)

// A Ledger names a ledger for upkeep, which goes to the store directly and needs
// no server. Its fields are those of Config. Backup, Verify and Prune may run
// while servers do.
type Ledger struct{ DataDir, Store string }

func (l Ledger) locate() (location, error) { return locate(l.Store, datadir.Dir(l.DataDir)) }

// String returns where the ledger is, without any password.
func (l Ledger) String() string { return storeName(l.Store, datadir.Dir(l.DataDir)) }

func (l Ledger) read(ctx context.Context, use func(*ledger.Snapshot) error) error {
	at, err := l.locate()
	if err != nil {
		return err
	}
	snapshot, err := at.snapshot(ctx)
	if err != nil {
		return err
	}
	defer snapshot.Close()
	return use(snapshot)
}

// change opens a ledger that exists, so that a slip in its name starts no new one.
func (l Ledger) change(ctx context.Context, use func(*ledger.DB) error) error {
	if err := l.read(ctx, func(*ledger.Snapshot) error { return nil }); err != nil {
		return err
	}
	return l.create(ctx, use)
}

func (l Ledger) create(ctx context.Context, use func(*ledger.DB) error) error {
	at, err := l.locate()
	if err == nil && at.path != "" {
		err = os.MkdirAll(filepath.Dir(at.path), 0o700)
	}
	if err != nil {
		return err
	}
	db, err := at.open(ctx)
	if err != nil {
		return err
	}
	return errors.Join(use(db), db.Close())
}

// Backup writes the ledger, as it stands at one moment, to a new file. That is a
// SQLite ledger, whichever the store. It holds withheld text, and no private key.
func (l Ledger) Backup(ctx context.Context, path string) error {
	return l.read(ctx, func(s *ledger.Snapshot) error { return s.Backup(ctx, path) })
}

// Restore fills a new or empty ledger from another, such as a backup, wholly or
// not at all. It returns how many runs are open in it, one-call runs aside: they
// have forgotten whatever they were allowed after the backup.
func (l Ledger) Restore(ctx context.Context, from Ledger) (openRuns int, err error) {
	err = from.read(ctx, func(s *ledger.Snapshot) error {
		return l.create(ctx, func(db *ledger.DB) error {
			if err := db.Restore(ctx, s); errors.Is(err, ledger.ErrNotEmpty) {
				return fmt.Errorf("nothing was restored to %s: %w\nhint: restore to a new data folder, file, database or schema", l, err)
			} else if err != nil {
				return fmt.Errorf("restore to %s: %w", l, err)
			}
			openRuns, err = db.OpenRuns(ctx, "")
			return err
		})
	})
	return openRuns, err
}

// Prune removes the runs that have ended, and whose last entry is older than
// before. It returns how many are gone, after an error too. With dryRun it only counts.
func (l Ledger) Prune(ctx context.Context, before time.Time, dryRun bool) (runs int64, err error) {
	if dryRun {
		err = l.read(ctx, func(s *ledger.Snapshot) error {
			runs, err = s.Prunable(ctx, before, time.Now())
			return err
		})
		return runs, err
	}
	err = l.change(ctx, func(db *ledger.DB) error {
		runs, err = db.Prune(ctx, before, time.Now())
		return err
	})
	return runs, err
}

// Rekey gives the ledger to the data folder's signing key, which it creates if
// there is none. Stop the servers first. It returns how many runs are open,
// one-call runs aside: a secret that they hold no longer equals itself.
func (l Ledger) Rekey(ctx context.Context) (openRuns int, err error) {
	err = l.change(ctx, func(db *ledger.DB) error {
		_, key, err := datadir.Dir(l.DataDir).Prepare()
		if err == nil {
			err = db.ReplaceSigningKey(ctx, key.Public().(ed25519.PublicKey))
		}
		if err == nil {
			openRuns, err = db.OpenRuns(ctx, "")
		}
		return err
	})
	return openRuns, err
}
