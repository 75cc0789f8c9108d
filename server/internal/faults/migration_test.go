//go:build linux

package faults_test

import (
	"crypto/sha256"
	"database/sql"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"testing"
	"time"

	"example.com/interlock/internal/datadir"
	"example.com/interlock/internal/trace"
	pb "example.com/interlock/proto/interlock/v1"
	"example.com/interlock/server"
	"example.com/interlock/server/internal/ledger"
	"example.com/interlock/server/internal/ledger/ledgertest"
	"example.com/interlock/server/internal/pgtest"
)

var oldEvents = flag.Int("old-events", 2500, "how many events the ledger has that is migrated")

// oldRunEvents divides no page of a migration, so that runs lie across them.
const oldRunEvents = 7

// oldLedger returns the release's ledger of format 1, with more runs. Each decision of theirs
// has an answer, under its own id.
func oldLedger(t *testing.T) (l server.Ledger, requestIDs []string) {
	l = onSQLite(t)
	ok(t, os.CopyFS(l.DataDir, os.DirFS("../../../cmd/testdata/formats/1-open")))
	db := must(sql.Open("sqlite", datadir.Dir(l.DataDir).Ledger()))
	defer func() { ok(t, db.Close()) }()
	var revision string
	ok(t, db.QueryRow(`SELECT revision FROM runs`).Scan(&revision))

	tx := must(db.Begin())
	addEntry := must(tx.Prepare(`INSERT INTO entries VALUES (NULL, ?, ?, ?, ?, '', ?, ?, ?, '')`))
	addAnswer := must(tx.Prepare(`INSERT INTO answers VALUES ('agent', ?, ?, x'00', ?)`))
	for n := range *oldEvents / oldRunEvents {
		chain := trace.Chain{RunID: fmt.Sprintf("run%09d", n)}
		event := &pb.Event{Body: &pb.Event_Observation{Observation: &pb.Observation{Revision: revision}}}
		for i := range oldRunEvents {
			e := must(chain.Seal(event, time.Now()))
			must(addEntry.Exec(e.RunId, e.Sequence, e.Timestamp.AsTime().UnixNano(), e.Event,
				e.PreviousHash, e.Hash, e.Payload))
			if id := event.GetDecision().GetDecisionId(); id != "" {
				must(addAnswer.Exec([]byte(id), e.RunId, []byte(id)))
				requestIDs = append(requestIDs, id)
			}
			d := &pb.Decision{DecisionId: fmt.Sprint(e.RunId, "-d", i+2)}
			event = &pb.Event{Body: &pb.Event_Decision{Decision: d}}
		}
		must(tx.Exec(`INSERT INTO runs VALUES (?, 'more', ?, '', 'agent', 0, 0, 1, 1, 2, 0, 0, 0, 0, ?)`,
			chain.RunID, revision, oldRunEvents))
	}
	ok(t, tx.Commit())
	return l, requestIDs
}

func TestKillLosesNothingOfAMigration(t *testing.T) {
	if out, err := build(); err != nil {
		t.Fatalf("build the server: %v\n%s", err, out)
	}
	old, requestIDs := oldLedger(t)
	t.Run("SQLite", func(t *testing.T) {
		killMigrations(t, requestIDs, func() server.Ledger {
			l := onSQLite(t)
			ok(t, os.CopyFS(l.DataDir, os.DirFS(old.DataDir)))
			return l
		})
	})
	t.Run("PostgreSQL", func(t *testing.T) {
		const schema = "../ledger/migrations/postgres/0001_initial.sql"
		pg := pgtest.New(t)
		killMigrations(t, requestIDs, func() server.Ledger {
			l := onPostgres(t, pg)
			file := datadir.Dir(old.DataDir).Ledger()
			ok(t, ledgertest.Format1InPostgres(t.Context(), file, l.Store, schema))
			return l
		})
	})
}

// killMigrations spreads its kills over the time that a whole migration has just taken. After
// each, two processes start the migration together.
func killMigrations(t *testing.T, requestIDs []string, newOld func() server.Ledger) {
	l := newOld()
	want := digestOf(t, l)
	began := time.Now()
	ok(t, startMigration(t, l).Wait())
	whole := time.Since(began)

	cutOff := 0
	for round := range *rounds {
		l = newOld()
		killed := startMigration(t, l)
		time.Sleep((whole*time.Duration(round) + rand.N(whole)) / time.Duration(*rounds))
		_ = killed.Process.Kill() // fails if it has finished
		if killed.Wait() != nil {
			cutOff++
		}
		if digestOf(t, l) != want {
			t.Fatal("a kill changed the entries")
		}
		first, second := startMigration(t, l), startMigration(t, l)
		ok(t, first.Wait())
		ok(t, second.Wait())
		if digestOf(t, l) != want {
			t.Fatal("the migration changed the entries")
		}
	}
	audit(t, l, nil)
	findsAll(t, l, requestIDs)
	t.Logf("a migration took %v; %d of %d kills cut one off", whole, cutOff, *rounds)
}

// startMigration forces it, so that no kill falls in the wait for an older server.
func startMigration(t *testing.T, l server.Ledger) *exec.Cmd {
	cmd := exec.Command(binary, "ledger", "migrate", "--force", "--data", l.DataDir)
	cmd.Env = []string{"INTERLOCK_STORE=" + l.Store}
	ok(t, cmd.Start())
	return cmd
}

// digestOf covers every field of every entry, in a ledger of either format.
func digestOf(t *testing.T, l server.Ledger) string {
	snapshot := snapshotOf(t, l)
	defer snapshot.Close()
	digest := sha256.New()
	ok(t, snapshot.Walk(t.Context(), func(e *pb.Entry, appended int64) {
		ok(t, trace.WriteLine(digest, e, fmt.Append(nil, appended)))
	}))
	return string(digest.Sum(nil))
}

// findsAll looks for each answer and each decision of the runs that oldLedger added.
func findsAll(t *testing.T, l server.Ledger, requestIDs []string) {
	var db *ledger.DB
	if l.Store == "" {
		db = must(ledger.OpenSQLite(t.Context(), datadir.Dir(l.DataDir).Ledger(), ledger.Migration{}))
	} else {
		db = must(ledger.OpenPostgres(t.Context(), l.Store, ledger.Migration{}))
	}
	defer func() { ok(t, db.Close()) }()
	for _, id := range requestIDs {
		if a := must(db.Answer(t.Context(), "agent", id)); a == nil || string(a.Sealed) != id {
			t.Fatalf("the answer to %s is %v", id, a)
		}
	}
	filter := ledger.DecisionFilter{Pack: "more", Limit: 1000}
	found := 0
	for more := true; more; {
		page := must(db.ListDecisions(t.Context(), filter))
		found += len(page)
		filter.After, more = page[len(page)-1].Place, page[len(page)-1].More
	}
	if found != len(requestIDs) {
		t.Errorf("%d of %d decisions were found", found, len(requestIDs))
	}
}
