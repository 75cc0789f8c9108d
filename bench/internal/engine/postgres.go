package engine

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"example.com/interlock/bench/internal/proc"
)

// nobody runs PostgreSQL when the harness is root, which PostgreSQL refuses.
const nobody = 65534

// postgres starts a server with the default, durable settings, on a socket in a
// new folder and no port, and returns its URL.
func (l Launcher) postgres(ctx context.Context, dir string) (*proc.Process, string, error) {
	if err := os.Mkdir(dir, 0o700); err != nil {
		return nil, "", err
	}
	var user *syscall.Credential
	if os.Geteuid() == 0 {
		user = &syscall.Credential{Uid: nobody, Gid: nobody}
		if err := os.Chown(dir, nobody, nobody); err != nil {
			return nil, "", err
		}
	}
	command := func(program string, args ...string) *exec.Cmd {
		cmd := exec.Command(filepath.Join(l.Postgres, program), args...)
		cmd.Dir = dir
		cmd.Env = []string{"LC_ALL=C"}
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: user}
		return cmd
	}
	initdb := command("initdb", "-D", "data", "--no-sync",
		"--auth=trust", "--username=bench", "--encoding=UTF8", "--locale=C")
	if output, err := initdb.CombinedOutput(); err != nil {
		return nil, "", fmt.Errorf("initdb: %w\n%s", err, output)
	}
	serve := command("postgres", "-D", "data", "-k", dir, "-p", "5432", "-h", "")
	p, err := proc.Start(ctx, serve, func() error { return postgresReady(dir) })
	if err != nil {
		return nil, "", err
	}
	query := url.Values{"host": {dir}, "port": {"5432"}, "sslmode": {"disable"}}
	return p, "postgres://bench@/postgres?" + query.Encode(), nil
}

// postgresReady reads the server's status file, as pg_ctl does.
func postgresReady(dir string) error {
	status, err := os.ReadFile(filepath.Join(dir, "data", "postmaster.pid"))
	if err != nil {
		return err
	}
	if !bytes.Contains(status, []byte("\nready")) {
		return errors.New("it takes no connections yet")
	}
	return nil
}
