//go:build linux

package pgtest

import (
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Server connections are few and are used in turn, so a client that counts on
// keeping one soon fails.
const pgBouncerConfig = `[databases]
postgres = host=%s port=5432 user=%s

[pgbouncer]
unix_socket_dir = %s
listen_port = 5432
auth_type = any
pool_mode = transaction
default_pool_size = 4
server_round_robin = 1
`

// PgBouncer puts a PgBouncer in transaction mode before the server, until t ends.
// It returns the URL, through it, of a new and empty schema, whose user has no other rights.
func (s *Server) PgBouncer(t testing.TB) string {
	t.Helper()
	path, err := exec.LookPath("pgbouncer")
	if err != nil {
		path, err = exec.LookPath("/usr/sbin/pgbouncer") // where Debian has it
	}
	if err != nil {
		skipWithout(t, "PgBouncer")
	}
	user := "u" + strings.ToLower(rand.Text())
	s.Exec(s.url(""), "CREATE USER "+user, "CREATE SCHEMA AUTHORIZATION "+user)

	pooler := newServer(t)
	config := fmt.Appendf(nil, pgBouncerConfig, s.dir, user, pooler.dir)
	pooler.ok(os.WriteFile(filepath.Join(pooler.dir, "pgbouncer.ini"), config, 0o644))
	pooler.launch(pooler.command(path, "pgbouncer.ini"))
	return pooler.url("")
}
