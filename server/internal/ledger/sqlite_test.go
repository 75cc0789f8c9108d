package ledger

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"

	pb "example.com/interlock/proto/interlock/v1"
)

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func tempPath(t *testing.T) string { return filepath.Join(t.TempDir(), "ledger.db") }

func open(t *testing.T, path string) *DB {
	t.Helper()
	s, err := OpenSQLite(t.Context(), path, Migration{})
	ok(t, err)
	t.Cleanup(func() { ok(t, s.Close()) })
	return s
}

func one(runID string, sequence uint32) Append {
	return Append{Entries: []*pb.Entry{{RunId: runID, Sequence: sequence}}}
}

func wantHead(t *testing.T, s *DB, runID string, want int64) {
	t.Helper()
	if got, err := s.Head(t.Context(), runID); err != nil || got != want {
		t.Errorf("the head of %q is %d (%v), want %d", runID, got, err, want)
	}
}

func TestPragmasAreInForce(t *testing.T) {
	s := open(t, tempPath(t))
	pragmas := map[string]string{
		"journal_mode": "wal",
		"synchronous":  "2",
		"fullfsync":    "1",
		"busy_timeout": "10000",
	}
	for _, connection := range []string{"first", "replacement"} {
		for pragma, want := range pragmas {
			var got string
			ok(t, s.writer.QueryRow("PRAGMA "+pragma).Scan(&got))
			if got != want {
				t.Errorf("%s connection: %s is %s, want %s", connection, pragma, got, want)
			}
		}
		s.writer.SetMaxIdleConns(0)
	}
	if _, err := s.readers.Exec(`DELETE FROM calls`); err == nil {
		t.Error("a reader could write")
	}
}

// batch has the writer find all of the appends queued when it starts.
func batch(t *testing.T, setup string, appends ...Append) (*DB, []error) {
	s, err := openSQLite(t.Context(), tempPath(t), Migration{})
	ok(t, err)
	_, err = s.writer.Exec(setup)
	ok(t, err)
	s.queue.appends = make(chan *pendingAppend, len(appends))
	var waiting []*pendingAppend
	for _, a := range appends {
		q, err := newPendingAppend(a)
		ok(t, err)
		waiting = append(waiting, q)
		s.queue.appends <- q
	}
	s.writerLock <- struct{}{}
	s.writeBatch(<-s.queue.appends)
	s.queue.appends = make(chan *pendingAppend)
	t.Cleanup(func() { ok(t, s.Close()) })
	var errs []error
	for _, q := range waiting {
		errs = append(errs, <-q.done)
	}
	return s, errs
}

func TestAConflictInABatchFailsAlone(t *testing.T) {
	s, errs := batch(t, `SELECT 1`, one("a", 1), one("a", 1), one("b", 1), one("a", 2))
	for i, want := range []error{nil, ErrConflict, nil, nil} {
		if !errors.Is(errs[i], want) {
			t.Errorf("append %d: got %v, want %v", i, errs[i], want)
		}
	}
	wantHead(t, s, "a", 2)
	wantHead(t, s, "", 3)
}

func TestABatchIsOneTransaction(t *testing.T) {
	const fault = `CREATE TRIGGER fault BEFORE INSERT ON calls WHEN new.run_id = 'b'
		BEGIN SELECT raise(ABORT, 'disk full'); END`
	s, errs := batch(t, fault, one("a", 1), one("a", 1), one("b", 1))
	for i, err := range errs {
		if err == nil || errors.Is(err, ErrConflict) {
			t.Errorf("append %d: got %v, want the batch's fault", i, err)
		}
	}
	wantHead(t, s, "", 0)
	ok(t, s.Append(t.Context(), one("a", 1)))
}

func TestConcurrentFirstOpens(t *testing.T) {
	path := tempPath(t)
	openAndAppend := func(runID string) error {
		s, err := OpenSQLite(t.Context(), path, Migration{})
		if err != nil {
			return err
		}
		err = s.Append(t.Context(), one(runID, 1))
		return errors.Join(err, s.Close())
	}
	errs := make([]error, 16)
	var opens sync.WaitGroup
	for i := range errs {
		opens.Go(func() { errs[i] = openAndAppend(fmt.Sprint("run", i)) })
	}
	opens.Wait()
	ok(t, errors.Join(errs...))
	wantHead(t, open(t, path), "", int64(len(errs)))
}

func TestOddPaths(t *testing.T) {
	for _, name := range []string{"a b", "a?mode=ro", "a#b", "100%", "a%20b", "é&="} {
		if runtime.GOOS == "windows" && name == "a?mode=ro" {
			continue // not a legal name there
		}
		t.Chdir(t.TempDir())
		ok(t, os.Mkdir(name, 0o700))
		s := open(t, filepath.Join(name, name))
		ok(t, s.Append(t.Context(), one("a", 1)))
		wantHead(t, s, "a", 1)
		for _, suffix := range []string{"", "-wal"} {
			info, err := os.Stat(filepath.Join(name, name+suffix))
			ok(t, err)
			if info.Size() == 0 {
				t.Errorf("%s is empty, so the ledger went elsewhere", info.Name())
			}
			if runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
				t.Errorf("%s has mode %v", info.Name(), info.Mode())
			}
		}
	}
}
