//go:build linux

package pgtest

import (
	"context"
	"net/url"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
)

// Standby starts a copy of the server, for which its commits then wait.
func (s *Server) Standby() *Server {
	s.t.Helper()
	standby := newServer(s.t)
	standby.run("pg_basebackup", "--host", s.dir, "--port=5432", "--username=test",
		"--checkpoint=fast", "--no-sync", "--write-recovery-conf")
	standby.Start()
	s.Set("synchronous_standby_names", "*")
	s.await(`SELECT count(*) > 0 FROM pg_stat_replication WHERE sync_state = 'sync'`)
	return standby
}

// Detach cuts the server's standby off, and leaves both running.
func (s *Server) Detach(standby *Server) {
	s.t.Helper()
	standby.Set("primary_conninfo", "")
	s.await(`SELECT count(*) = 0 FROM pg_stat_replication`)
}

// Promote makes a standby a primary.
func (s *Server) Promote() {
	s.t.Helper()
	s.Exec(s.url(""), `SELECT pg_promote()`)
}

// OrStandby puts a standby first among the hosts in a URL of the server.
func (s *Server) OrStandby(address string, standby *Server) string {
	both := standby.dir + "," + s.dir
	return strings.Replace(address, url.QueryEscape(s.dir), url.QueryEscape(both), 1)
}

// Set changes a setting of the running server, and returns once it is in force.
func (s *Server) Set(name, value string) {
	s.t.Helper()
	s.Exec(s.url(""), "ALTER SYSTEM SET "+name+" = '"+value+"'", `SELECT pg_reload_conf()`)
	s.await(`SELECT current_setting($1) = $2`, name, value)
}

// AwaitStall returns once a commit waits for a standby.
func (s *Server) AwaitStall() {
	s.t.Helper()
	s.await(`SELECT count(*) > 0 FROM pg_stat_activity WHERE wait_event = 'SyncRep'`)
}

// AwaitLockWait returns once a statement waits for a lock.
func (s *Server) AwaitLockWait() {
	s.t.Helper()
	s.await(`SELECT count(*) > 0 FROM pg_locks WHERE NOT granted`)
}

// EndStalls calls a function, such as pg_cancel_backend, on each backend whose
// commit waits for a standby, until stop.
func (s *Server) EndStalls(function string) (stop func()) {
	s.t.Helper()
	conn, err := pgx.Connect(s.t.Context(), s.url(""))
	s.ok(err)
	ctx, cancel := context.WithCancel(s.t.Context())
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		defer func() { _ = conn.Close(context.Background()) }()
		for ctx.Err() == nil {
			_, err := conn.Exec(context.Background(),
				`SELECT `+function+`(pid) FROM pg_stat_activity WHERE wait_event = 'SyncRep'`)
			if err != nil {
				s.t.Error(err)
				return
			}
			time.Sleep(5 * time.Millisecond)
		}
	}()
	stop = func() {
		cancel()
		<-stopped
	}
	s.t.Cleanup(stop)
	return stop
}

// await returns once a query gives true. Its deadline only turns a hang into a failure.
func (s *Server) await(query string, args ...any) {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.t.Context(), 2*time.Minute)
	defer cancel()
	conn, err := pgx.Connect(ctx, s.url(""))
	s.ok(err)
	defer func() { _ = conn.Close(ctx) }()
	done := false
	for !done {
		s.ok(conn.QueryRow(ctx, query, args...).Scan(&done))
		time.Sleep(2 * time.Millisecond)
	}
}
