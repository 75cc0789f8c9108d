package ledger

import (
	"bytes"
	"database/sql"
	"os"
	"strings"
	"testing"
)

func connect(t *testing.T, path string) *sql.DB {
	db, err := sql.Open("sqlite", path)
	ok(t, err)
	t.Cleanup(func() { ok(t, db.Close()) })
	return db
}

func mentions(err error, text string) bool {
	return err != nil && strings.Contains(err.Error(), text)
}

func TestWhatIsNotThisLedgerIsRefusedUntouched(t *testing.T) {
	execute := func(statement string) func(*testing.T, string) {
		return func(t *testing.T, path string) {
			db := connect(t, path)
			_, err := db.Exec(statement)
			ok(t, err)
			ok(t, db.Close())
		}
	}
	for name, c := range map[string]struct {
		write func(t *testing.T, path string)
		want  string
	}{
		"a newer format": {func(t *testing.T, path string) {
			ok(t, open(t, path).Close())
			execute(`PRAGMA user_version = 99`)(t, path)
		}, "use a newer release"},
		"foreign": {execute(`CREATE TABLE t (n)`), "other program"},
		"foreign, with our version": {
			execute(`CREATE TABLE t (n); PRAGMA user_version = 1`), "other program",
		},
		"foreign, with a high one": {
			execute(`CREATE TABLE t (n); PRAGMA user_version = 99`), "other program",
		},
		"foreign, with no tables yet": {execute(`PRAGMA application_id = 7`), "other program"},
		"text": {func(t *testing.T, path string) {
			ok(t, os.WriteFile(path, bytes.Repeat([]byte("notes\n"), 1000), 0o600))
		}, "not a database"},
		"cut short": {func(t *testing.T, path string) {
			ok(t, open(t, path).Close())
			ok(t, os.Truncate(path, 5000))
		}, "malformed"},
	} {
		t.Run(name, func(t *testing.T) {
			path := tempPath(t)
			c.write(t, path)
			before, err := os.ReadFile(path)
			ok(t, err)
			_, err = OpenSQLite(t.Context(), path, Migration{})
			if !mentions(err, c.want) || !mentions(err, path) {
				t.Errorf("got %v, want the path and %q", err, c.want)
			}
			_, err = SnapshotSQLite(t.Context(), path)
			if !mentions(err, c.want) {
				t.Errorf("a snapshot: got %v, want %q", err, c.want)
			}
			if after, err := os.ReadFile(path); err != nil || !bytes.Equal(before, after) {
				t.Errorf("the file was changed (%v)", err)
			}
		})
	}
}
