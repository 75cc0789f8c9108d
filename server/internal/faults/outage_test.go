//go:build linux

package faults_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"example.com/interlock/server/internal/pgtest"
)

// outage breaks the store under a busy server and mends it, twice. The server must
// refuse and say that it is not ready, and then recover by itself. It returns what
// the callers were told.
func outage(t *testing.T, r *replica, fail, mend func()) verdicts {
	pool := newAgentPool()
	stop := pool.start(t, r)
	for range 2 {
		awaitMore(t, "decisions", &pool.answers, 100)
		fail()
		await(t, "the server to be unready", func() bool { return !r.ready(t) })
		awaitMore(t, "refusals", &pool.refusals, 100)
		mend()
		await(t, "the server to be ready", func() bool { return r.ready(t) })
	}
	awaitMore(t, "decisions", &pool.answers, 100)
	stop()
	pool.settle(t, r)
	t.Logf("%d decisions answered, %d calls refused", pool.answers.Load(), pool.refusals.Load())
	return pool.verdicts()
}

// TestDiskFull mounts a small file system that only the server's process sees.
func TestDiskFull(t *testing.T) {
	l := onSQLite(t)
	const mountAndExec = `mount -t tmpfs -o size=32m tmpfs "$0" && exec "$@"`
	launcher := []string{
		"unshare", "--map-root-user", "--mount", "sh", "-c", mountAndExec, l.DataDir,
	}
	probe := exec.Command(launcher[0], append(launcher[1:], "true")...)
	if out, err := probe.CombinedOutput(); err != nil {
		skipWithout(t, "a mount namespace", out, err)
	}
	r := serve(t, l, launcher...)
	inside := fmt.Sprintf("/proc/%d/root%s", r.pid, l.DataDir)
	filler := filepath.Join(inside, "filler")
	fill := func() {
		err := os.WriteFile(filler, make([]byte, 32<<20), 0o600)
		if !errors.Is(err, syscall.ENOSPC) {
			t.Fatalf("filling the disk: got %v", err)
		}
	}
	free := func() { ok(t, os.Remove(filler)) }
	answered := outage(t, r, fill, free)

	// Open files keep the file system, so they can be read as the kill left them.
	files := []*os.File{
		must(os.Open(inside + "/ledger.db")),
		must(os.Open(inside + "/ledger.db-wal")),
	}
	r.kill()
	for _, file := range files {
		outside := filepath.Join(l.DataDir, filepath.Base(file.Name()))
		ok(t, os.WriteFile(outside, must(io.ReadAll(file)), 0o600))
		ok(t, file.Close())
	}
	auditSettled(t, l, answered)
}

// TestFilesTakeNoWrites stands in for a file system that turns read-only, which
// Linux does not let one do while a file on it is open for writing.
func TestFilesTakeNoWrites(t *testing.T) {
	l := onSQLite(t)
	r := serve(t, l)
	limit := func(size string) {
		prlimit := exec.Command("prlimit", fmt.Sprint("--pid=", r.pid), "--fsize="+size+":")
		if out, err := prlimit.CombinedOutput(); err != nil {
			skipWithout(t, "prlimit", out, err)
		}
	}
	answered := outage(t, r, func() { limit("0") }, func() { limit("unlimited") })
	r.kill()
	auditSettled(t, l, answered)
}

func TestPostgresReadOnly(t *testing.T) {
	pg := pgtest.New(t)
	l := onPostgres(t, pg)
	set := func(value string) {
		alter := "ALTER SYSTEM SET default_transaction_read_only = " + value
		pg.Exec(l.Store, alter, "SELECT pg_reload_conf()")
	}
	answered := outage(t, serve(t, l), func() { set("on") }, func() { set("off") })
	auditSettled(t, l, answered)
}

// TestPostgresCrashes has the database default to commits that a crash loses.
func TestPostgresCrashes(t *testing.T) {
	pg := pgtest.New(t)
	l := onPostgres(t, pg)
	pg.Exec(l.Store, "ALTER ROLE CURRENT_USER SET synchronous_commit = off")
	answered := outage(t, serve(t, l), pg.Crash, func() { pg.Start() })
	auditSettled(t, l, answered)
}

// skipWithout skips a test that the machine cannot run, or fails it in CI.
func skipWithout(t *testing.T, what string, output []byte, err error) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("the test needs %s: %v: %s", what, err, output)
	}
	t.Skipf("the test needs %s: %v: %s", what, err, output)
}
