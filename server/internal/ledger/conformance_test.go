package ledger_test

import (
	"database/sql"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"
	"google.golang.org/protobuf/testing/protocmp"

	"example.com/interlock/server/internal/ledger"
	"example.com/interlock/server/internal/ledger/ledgertest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestSQLiteConforms(t *testing.T) {
	ledgertest.Run(t, func(t *testing.T) ledgertest.Opener {
		path := filepath.Join(t.TempDir(), "ledger.db")
		return func() (ledger.Store, error) {
			return ledger.OpenSQLite(t.Context(), path, ledger.Migration{})
		}
	})
}

func TestARunningServerStopsWritingToANewerFormat(t *testing.T) {
	path := filepath.Join(t.TempDir(), "ledger.db")
	running := openSQLite(t, path)
	newer, err := sql.Open("sqlite", path)
	ok(t, err)
	_, err = newer.Exec(`PRAGMA user_version = 99`)
	ok(t, err)
	ok(t, newer.Close())
	writesNothing(t, running)
}

func writesNothing(t *testing.T, db *ledger.DB) {
	t.Helper()
	fails(t, db.Append(t.Context(), ledgertest.Entries("a", 1, 1)), "use a newer release")
	fails(t, db.Ping(t.Context()), "use a newer release")
	head, err := db.Head(t.Context(), "")
	ok(t, err)
	equal(t, "head", head, 0)
}

func openSQLite(t *testing.T, path string) *ledger.DB {
	t.Helper()
	db, err := ledger.OpenSQLite(t.Context(), path, ledger.Migration{})
	ok(t, err)
	t.Cleanup(func() { ok(t, db.Close()) })
	return db
}

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func fails(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("got %v, want an error with %q", err, want)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, protocmp.Transform()); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}
