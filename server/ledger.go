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

func (l Ledger) snapshot(ctx context.Context) (*ledger.Snapshot, error) {
	at, err := l.locate()
	if err != nil {
		return nil, err
	}
	return at.snapshot(ctx)
}

// openExisting opens a ledger that exists, so that a slip in its name starts no new one.
func (l Ledger) openExisting(ctx context.Context) (*ledger.DB, error) {
	snapshot, err := l.snapshot(ctx)
	if err != nil {
		return nil, err
	}
	snapshot.Close()
	return l.openOrCreate(ctx)
}

func (l Ledger) openOrCreate(ctx context.Context) (*ledger.DB, error) {
	at, err := l.locate()
	if err != nil {
		return nil, err
	}
	if at.path != "" {
		if err := os.MkdirAll(filepath.Dir(at.path), 0o700); err != nil {
			return nil, err
		}
	}
	return at.open(ctx)
}

// Backup writes the ledger, as it stands at one moment, to a new file. That is a
// SQLite ledger, whichever the store. It holds withheld text, and no private key.
func (l Ledger) Backup(ctx context.Context, path string) error {
	snapshot, err := l.snapshot(ctx)
	if err != nil {
		return err
	}
	defer snapshot.Close()
	return snapshot.Backup(ctx, path)
}

// Restore fills a new or empty ledger from another, such as a backup, wholly or
// not at all. It returns how many runs are open in it, one-call runs aside: they
// have forgotten whatever they were allowed after the backup.
func (l Ledger) Restore(ctx context.Context, from Ledger) (openRuns int, err error) {
	snapshot, err := from.snapshot(ctx)
	if err != nil {
		return 0, err
	}
	defer snapshot.Close()
	db, err := l.openOrCreate(ctx)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, db.Close()) }()

	err = db.Restore(ctx, snapshot, nil)
	if errors.Is(err, ledger.ErrNotEmpty) {
		return 0, fmt.Errorf("nothing was restored to %s: %w\n"+
			"hint: restore to a new data folder, file, database or schema", l, err)
	}
	if err != nil {
		return 0, fmt.Errorf("restore to %s: %w", l, err)
	}
	return db.OpenRuns(ctx, "")
}

// Prune removes the runs that have ended, and whose last entry is older than
// before. It returns how many are gone, after an error too. With dryRun it only counts.
func (l Ledger) Prune(ctx context.Context, before time.Time, dryRun bool) (runs int64, err error) {
	if dryRun {
		return l.countPrunable(ctx, before)
	}
	db, err := l.openExisting(ctx)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	return db.Prune(ctx, before, time.Now())
}

func (l Ledger) countPrunable(ctx context.Context, before time.Time) (int64, error) {
	snapshot, err := l.snapshot(ctx)
	if err != nil {
		return 0, err
	}
	defer snapshot.Close()
	return snapshot.Prunable(ctx, before, time.Now())
}

// Rekey gives the ledger to the data folder's signing key, which it creates if
// there is none. Stop the servers first. It returns how many runs are open,
// one-call runs aside: a secret that they hold no longer equals itself.
func (l Ledger) Rekey(ctx context.Context) (openRuns int, err error) {
	db, err := l.openExisting(ctx)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, db.Close()) }()

	_, key, err := datadir.Dir(l.DataDir).Prepare()
	if err != nil {
		return 0, err
	}
	if err := db.ReplaceSigningKey(ctx, key.Public().(ed25519.PublicKey)); err != nil {
		return 0, err
	}
	return db.OpenRuns(ctx, "")
}
