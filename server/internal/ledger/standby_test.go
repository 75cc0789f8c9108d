//go:build linux

package ledger_test

import (
	"context"
	"sync"
	"testing"
	"time"

	"example.com/interlock/server/internal/ledger"
	"example.com/interlock/server/internal/ledger/ledgertest"
	"example.com/interlock/server/internal/pgtest"
)

// decided returns the first append of a run, with an answer under the run's id.
func decided(runID string) ledger.Append {
	a := ledgertest.Entries(runID, 1, 1)
	a.Decision = new(ledger.Decision)
	a.Answer = &ledger.Answer{
		Caller:    "ann",
		RequestID: runID,
		Digest:    []byte{1},
		Sealed:    []byte("ALLOW"),
	}
	return a
}

func errOf[T any](_ T, err error) error { return err }

// readsOf makes each read that would show a run, and returns their errors.
func readsOf(ctx context.Context, db *ledger.DB, runID string) map[string]error {
	return map[string]error{
		"its answer":  errOf(db.Answer(ctx, "ann", runID)),
		"its entries": errOf(db.Read(ctx, runID, 0)),
		"its head":    errOf(db.Head(ctx, runID)),
		"all entries": errOf(db.Read(ctx, "", 0)),
		"the head":    errOf(db.Head(ctx, "")),
		"decisions":   errOf(db.ListDecisions(ctx, ledger.DecisionFilter{Limit: 100})),
		"the index":   errOf(db.ListRuns(ctx, ledger.Filter{Limit: 100})),
	}
}

func TestStandby(t *testing.T) {
	primary := pgtest.New(t)
	standby := primary.Standby()
	t.Run("conforms", func(t *testing.T) {
		ledgertest.Run(t, func(t *testing.T) ledgertest.Opener {
			url := primary.Schema()
			return postgresOpener(t, url)
		})
	})
	const cancel, terminate = "pg_cancel_backend", "pg_terminate_backend"
	for name, c := range map[string]absence{
		"the wait is cancelled":     {end: cancel},
		"the URL silences warnings": {end: cancel, options: "&client_min_messages=error"},
		"the URL asks not to wait":  {end: cancel, options: "&synchronous_commit=local"},
		"the backend is terminated": {end: terminate},
		"the primary restarts":      {end: cancel, restart: true},
	} {
		t.Run(name, func(t *testing.T) { c.test(t, primary.Schema()+c.options, primary, standby) })
	}
	t.Run("the ledger gives up", func(t *testing.T) { givesUp(t, primary, standby) })
	t.Run("behind PgBouncer", func(t *testing.T) {
		absence{end: cancel}.test(t, primary.PgBouncer(t)+"&"+unprepared, primary, standby)
	})
}

// An absence is how the waits for a standby that is gone come to an end.
type absence struct {
	end     string // a function of PostgreSQL's
	restart bool   // whether the first ends in a restart instead
	options string
}

func (c absence) test(t *testing.T, url string, primary, standby *pgtest.Server) {
	ctx := t.Context()
	writer, other := openPostgres(t, url), openPostgres(t, url)
	ok(t, writer.PutToken(ctx, ledger.Token{Name: "ann", Hash: []byte{1}}))
	ok(t, writer.Append(ctx, decided("kept")))
	standby.Crash()
	restartStandby := sync.OnceFunc(func() { standby.Start() })
	defer restartStandby()

	appended := make(chan error, 1)
	go func() { appended <- writer.Append(ctx, decided("local")) }()
	primary.AwaitStall()
	if c.restart {
		primary.Crash()
		primary.Start()
	}
	stop := primary.EndStalls(c.end)
	defer stop()
	if err := <-appended; err == nil {
		t.Error("the append succeeded")
	}
	for _, db := range []*ledger.DB{writer, other, writer} {
		// It writes nothing, so its commit does not wait.
		if err := db.Append(ctx, decided("local")); err == nil {
			t.Error("a second append succeeded")
		}
		allFail(t, readsOf(ctx, db, "local"))
	}
	allFail(t, map[string]error{
		"a ping":                  writer.Ping(ctx),
		"a revocation":            errOf(writer.RevokeToken(ctx, "ann", time.Now())),
		"the tokens after it":     errOf(other.Tokens(ctx)),
		"a replica that restarts": errOf(ledger.OpenPostgres(ctx, url, ledger.Migration{})),
	})
	if !c.restart {
		equal(t, "an older answer", must(writer.Answer(ctx, "ann", "kept")), decided("kept").Answer)
	}

	stop()
	restartStandby()
	for _, db := range []*ledger.DB{writer, other} {
		equal(t, "the answer", must(db.Answer(ctx, "ann", "local")), decided("local").Answer)
	}
}

// givesUp leaves the wait to the ledger, whose driver cancels it on giving up.
func givesUp(t *testing.T, primary, standby *pgtest.Server) {
	url := primary.Schema()
	db := openPostgres(t, url)
	standby.Crash()
	defer standby.Start()
	ctx, giveUp := context.WithCancel(t.Context())
	done := make(chan error, 1)
	go func() { done <- db.PutToken(ctx, ledger.Token{Name: "ann", Hash: []byte{1}}) }()
	primary.AwaitStall()
	giveUp()
	allFail(t, map[string]error{"the write": <-done})

	primary.Exec(url, `DO $$ BEGIN
		WHILE NOT EXISTS (SELECT FROM tokens) LOOP PERFORM pg_sleep(0.002); END LOOP;
	END $$`)

	ctx, giveUp = context.WithCancel(t.Context())
	go func() { done <- errOf(db.Tokens(ctx)) }()
	primary.AwaitStall()
	giveUp()
	allFail(t, map[string]error{"a read of it": <-done})
}

func allFail(t *testing.T, errs map[string]error) {
	t.Helper()
	for what, err := range errs {
		if err == nil {
			t.Errorf("%s: got no error, with the standby gone", what)
		}
	}
}

// TestAReadFromAFormerPrimary leaves the old primary running, and a reader connected
// to it. A write that its successor takes says nothing of what was read there.
func TestAReadFromAFormerPrimary(t *testing.T) {
	ctx := t.Context()
	primary := pgtest.New(t)
	url := primary.Schema()
	standby := primary.Standby()
	db := openPostgres(t, primary.OrStandby(url, standby))
	must(db.Head(ctx, ""))

	primary.Detach(standby)
	primary.EndStalls("pg_cancel_backend")
	fails(t, db.Append(ctx, decided("lost")), "committed with a warning")
	standby.Promote()
	standby.Standby()
	fails(t, errOf(db.Answer(ctx, "ann", "lost")), "failed over")
}
