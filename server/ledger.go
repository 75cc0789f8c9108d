package server

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"example.com/interlock/internal/datadir"
	"example.com/interlock/server/internal/ledger"
)

// A Ledger names a ledger for upkeep, which goes to the store directly and needs
// no server. Its fields are those of Config. Backup, Verify, Prune and RotateKey
// may run while servers do.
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
func (l Ledger) openExisting(ctx context.Context, m ledger.Migration) (*ledger.DB, error) {
	snapshot, err := l.snapshot(ctx)
	if err != nil {
		return nil, err
	}
	snapshot.Close()
	return l.openOrCreate(ctx, m)
}

func (l Ledger) openOrCreate(ctx context.Context, m ledger.Migration) (*ledger.DB, error) {
	at, err := l.locate()
	if err != nil {
		return nil, err
	}
	if at.path != "" {
		if err := os.MkdirAll(filepath.Dir(at.path), 0o700); err != nil {
			return nil, err
		}
	}
	return at.open(ctx, m)
}

// MigrateOptions are those of Migrate. All are optional.
type MigrateOptions struct {
	// Progress hears how many events are done, from none to all, if there are any to convert.
	Progress func(done, total int64)
	// Force migrates even under a server of the older release, which then fails every write.
	Force bool
}

// Migrate brings the ledger to this release's format, wholly or not at all, as whatever opens it
// to write would. Older releases can then no longer use it, so it refuses while one does.
func (l Ledger) Migrate(ctx context.Context, opts MigrateOptions) error {
	db, err := l.openExisting(ctx, ledger.Migration(opts))
	if err != nil {
		return err
	}
	return db.Close()
}

// Backup writes the ledger, as it stands at one moment, to a new file. That is a
// SQLite ledger of the same format, whichever the store. It holds withheld text, and no private key.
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
	db, err := l.openOrCreate(ctx, ledger.Migration{})
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, db.Close()) }()

	err = db.Restore(ctx, snapshot)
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
// before, and then the versions of data that only they needed. It returns how many runs are
// gone, after an error too. With dryRun it only counts.
func (l Ledger) Prune(ctx context.Context, before time.Time, dryRun bool) (runs int64, err error) {
	if dryRun {
		return l.countPrunable(ctx, before)
	}
	db, err := l.openExisting(ctx, ledger.Migration{})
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

// RotateKey gives the data folder and the ledger a new signing key, and retires the one
// before it. It returns the ids of both. Runs, stored answers and exports keep working.
// Replicas with folders of their own then need a copy of signing.pub and signing.key.
func (l Ledger) RotateKey(ctx context.Context) (current, retired string, err error) {
	db, err := l.openExisting(ctx, ledger.Migration{})
	if err != nil {
		return "", "", err
	}
	defer func() { err = errors.Join(err, db.Close()) }()

	// The ledger stays locked while the files change. So of two rotations in different
	// folders, the second finds a key that it lacks, and changes nothing.
	var rotated *datadir.Keys
	err = db.ChangeSigningKey(ctx, func(recorded []byte) (_ []byte, err error) {
		rotated, err = datadir.Dir(l.DataDir).RotateKey(func(keys *datadir.Keys) error {
			return l.checkBelongsTo(keys, recorded)
		})
		if err != nil {
			return nil, err
		}
		return rotated.Current().Public, nil
	})
	if err != nil && rotated != nil {
		return "", "", fmt.Errorf("%s has the new key %s, but the ledger may not: %w\n"+
			"hint: a server on that folder finishes the rotation; or run it again",
			l.DataDir, rotated.Current().ID, err)
	}
	if err != nil {
		return "", "", err
	}
	return rotated.Current().ID, rotated.All[1].ID, nil
}

// checkBelongsTo returns an error unless the key that the ledger has recorded, if any, is
// among keys. Digests of secrets derive from it, so a server without it would decide differently.
func (l Ledger) checkBelongsTo(keys *datadir.Keys, recorded []byte) error {
	id := datadir.KeyID(recorded)
	if len(recorded) == 0 || keys.Find(id) != nil {
		return nil
	}
	return fmt.Errorf("the ledger %s belongs to another signing key than those in %s\n"+
		"hint: copy signing.key and signing.pub there from the server that has key %s; "+
		"if that key is lost, run interlock ledger rekey", l, l.DataDir, id)
}

// Rekey gives the ledger to the data folder's signing key, which it creates if
// there is none. Stop the servers first. It returns how many runs are open,
// one-call runs aside: a secret that they hold no longer equals itself.
func (l Ledger) Rekey(ctx context.Context) (openRuns int, err error) {
	db, err := l.openExisting(ctx, ledger.Migration{})
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, db.Close()) }()

	_, keys, err := datadir.Dir(l.DataDir).Prepare()
	if err != nil {
		return 0, err
	}
	if err := db.ReplaceSigningKey(ctx, keys.Current().Public); err != nil {
		return 0, err
	}
	return db.OpenRuns(ctx, "")
}
