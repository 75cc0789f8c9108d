//go:build linux

// Package pgtest gives a test a PostgreSQL server of its own, on a private
// socket and no port, which the test is free to crash.
package pgtest

import (
	"context"
	"crypto/rand"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

// nobody runs the server when the tests run as root, which PostgreSQL refuses.
const nobody = 65534

// A Server is a PostgreSQL cluster that lasts as long as its test.
type Server struct {
	t        testing.TB
	bin, dir string
	process  *exec.Cmd
	exited   chan struct{}
}

// New starts a server. Without PostgreSQL it skips the test, or fails it in CI.
func New(t testing.TB) *Server {
	t.Helper()
	s := newServer(t)
	s.run("initdb", "--no-sync", "--auth=trust", "--username=test", "--encoding=UTF8", "--locale=C")
	s.Start()
	return s
}

// newServer returns a server that has a folder, and nothing in it yet.
func newServer(t testing.TB) *Server {
	t.Helper()
	s := &Server{t: t, bin: programs(t)}
	var err error
	s.dir, err = os.MkdirTemp("", "pg") // t.TempDir is too long for a socket, and closed to nobody
	s.ok(err)
	t.Cleanup(func() {
		s.Crash()
		s.ok(os.RemoveAll(s.dir))
	})
	if os.Geteuid() == 0 {
		s.ok(os.Chown(s.dir, nobody, nobody))
	}
	return s
}

// programs returns the folder of PostgreSQL's programs, which Debian keeps off PATH.
func programs(t testing.TB) string {
	t.Helper()
	path, err := exec.LookPath("initdb")
	if err == nil {
		path, err = filepath.EvalSymlinks(path) // the others may have no link
	}
	if err == nil {
		return filepath.Dir(path)
	}
	if found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); found != nil {
		return filepath.Dir(found[len(found)-1])
	}
	skipWithout(t, "PostgreSQL")
	return ""
}

// skipWithout skips a test for want of a program, or fails it in CI.
func skipWithout(t testing.TB, program string) {
	t.Helper()
	missing := program + " is not installed; .ci/postgres installs it"
	if os.Getenv("CI") != "" {
		t.Fatal(missing)
	}
	t.Skip(missing)
}

func (s *Server) command(path string, args ...string) *exec.Cmd {
	cmd := exec.Command(path, args...)
	cmd.Dir = s.dir
	cmd.Env = []string{"LC_ALL=C"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGQUIT}
	if os.Geteuid() == 0 {
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	return cmd
}

// run runs one of PostgreSQL's programs on the server's data.
func (s *Server) run(program string, args ...string) {
	s.t.Helper()
	cmd := s.command(filepath.Join(s.bin, program), append(args, "-D", "data")...)
	if out, err := cmd.CombinedOutput(); err != nil {
		s.t.Fatalf("%s: %v\n%s", program, err, out)
	}
}

// Start starts a server that has crashed, with settings such as "fsync=off", and
// returns once it takes connections.
func (s *Server) Start(settings ...string) {
	s.t.Helper()
	args := []string{"-D", "data", "-k", s.dir, "-p", "5432", "-h", ""}
	for _, setting := range settings {
		args = append(args, "-c", setting)
	}
	s.launch(s.command(filepath.Join(s.bin, "postgres"), args...))
}

// launch starts the server's process, and returns once it takes connections.
func (s *Server) launch(process *exec.Cmd) {
	s.t.Helper()
	var log strings.Builder
	exited := make(chan struct{})
	process.Stderr = &log
	s.ok(process.Start())
	s.process = process
	s.exited = exited
	go func() {
		_ = process.Wait()
		close(exited)
	}()
	for s.exec(s.url(""), "SELECT") != nil {
		select {
		case <-exited:
			s.t.Fatalf("%s did not start:\n%s", process.Path, &log)
		case <-time.After(20 * time.Millisecond):
		}
	}
}

// Crash ends the server with no checkpoint, so that its next start must recover.
func (s *Server) Crash() {
	if s.process != nil {
		_ = s.process.Process.Signal(syscall.SIGQUIT)
		<-s.exited
	}
}

// Schema returns the URL of a new, empty schema.
func (s *Server) Schema() string {
	s.t.Helper()
	name := "s" + strings.ToLower(rand.Text())
	s.Exec(s.url(""), "CREATE SCHEMA "+name)
	return s.url(name)
}

func (s *Server) url(schema string) string {
	options := url.Values{"host": {s.dir}, "port": {"5432"}, "sslmode": {"disable"}}
	if schema != "" {
		options.Set("search_path", schema)
	}
	return "postgres://test@/postgres?" + options.Encode()
}

// Exec runs statements in the schema at a URL.
func (s *Server) Exec(url string, statements ...string) {
	s.t.Helper()
	s.ok(s.exec(url, statements...))
}

func (s *Server) exec(url string, statements ...string) error {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	for _, statement := range statements {
		if _, err := conn.Exec(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

func (s *Server) ok(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}
