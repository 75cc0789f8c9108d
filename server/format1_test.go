package server

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/zap"
	logged "go.uber.org/zap/zaptest/observer"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"example.com/interlock/internal/datadir"
	"example.com/interlock/internal/trace"
	pb "example.com/interlock/proto/interlock/v1"
	"example.com/interlock/server/internal/ledger"
	"example.com/interlock/server/internal/ledger/ledgertest"
	"example.com/interlock/server/internal/pgtest"
)

// released is a data folder as the release of format 1 left it, with the calls that made it and
// what that release then showed. Its last call waits for an approval of a secret.
const released = "../cmd/testdata/formats/1-open"

func releasedFolder(t *testing.T) Ledger {
	l := Ledger{DataDir: t.TempDir()}
	ok(t, os.CopyFS(l.DataDir, os.DirFS(released)))
	return l
}

func inPostgres(t *testing.T, pg *pgtest.Server, l Ledger) Ledger {
	const schema = "internal/ledger/migrations/postgres/0001_initial.sql"
	l.Store = pg.Schema()
	ok(t, ledgertest.Format1InPostgres(t.Context(), datadir.Dir(l.DataDir).Ledger(), l.Store, schema))
	return l
}

func restoredTo(t *testing.T, store string, from Ledger) Ledger {
	l := Ledger{DataDir: from.DataDir, Store: store}
	equal(t, "open runs", must(l.Restore(t.Context(), from)), 1)
	return l
}

func backedUp(t *testing.T, from Ledger) Ledger {
	l := Ledger{DataDir: from.DataDir, Store: filepath.Join(t.TempDir(), "backup.db")}
	ok(t, from.Backup(t.Context(), l.Store))
	return l
}

func TestNothingMigratesUnderAnOlderServer(t *testing.T) {
	l := releasedFolder(t)
	older := must(sql.Open("sqlite", datadir.Dir(l.DataDir).Ledger()+"?_pragma=busy_timeout(60000)"))
	defer func() { ok(t, older.Close()) }()
	running, stop := context.WithCancel(t.Context())
	var heartbeat sync.WaitGroup
	heartbeat.Go(func() {
		for ; running.Err() == nil; time.Sleep(10 * time.Millisecond) {
			must(older.Exec(`UPDATE ledger SET pings = pings + 1`))
		}
	})
	defer heartbeat.Wait()
	defer stop()

	_, err := New(t.Context(), Config{DataDir: l.DataDir})
	if err == nil || !strings.Contains(err.Error(), "stop the older servers") {
		t.Errorf("got %v, want a refusal", err)
	}
	const olderWork = `SELECT count(*) FROM entries`
	ok(t, errOf(older.Exec(olderWork)))

	ok(t, l.Migrate(t.Context(), MigrateOptions{Force: true}))
	equal(t, "it is migrated when forced", errOf(older.Exec(olderWork)) != nil, true)
}

func TestFormat1OpensWhole(t *testing.T) {
	newFile := func(t *testing.T) string { return filepath.Join(t.TempDir(), "new.db") }
	t.Run("SQLite", func(t *testing.T) { opensWhole(t, releasedFolder(t), true) })
	t.Run("a backup, to SQLite", func(t *testing.T) {
		opensWhole(t, restoredTo(t, newFile(t), releasedFolder(t)), false)
	})
	t.Run("this release's backup of it is still of format 1", func(t *testing.T) {
		opensWhole(t, backedUp(t, releasedFolder(t)), true)
	})
	t.Run("after a rotation", func(t *testing.T) {
		l := releasedFolder(t)
		rotate(t, l)
		f := serveReleased(t, l, nil)
		f.spendsItsApproval(f.retriesItsCalls())
	})
	t.Run("PostgreSQL", func(t *testing.T) {
		pg := pgtest.New(t)
		opensWhole(t, inPostgres(t, pg, releasedFolder(t)), true)
		opensWhole(t, restoredTo(t, pg.Schema(), releasedFolder(t)), false)
		opensWhole(t, restoredTo(t, newFile(t), inPostgres(t, pg, releasedFolder(t))), false)
		opensWhole(t, backedUp(t, inPostgres(t, pg, releasedFolder(t))), true)
	})
}

// serveReleased serves no packs, at a time just after the last call.
func serveReleased(t *testing.T, l Ledger, log *zap.Logger) *fixture {
	watched := releasedWatch(t)
	now := watched[len(watched)-1].Entry.Timestamp.AsTime().Add(time.Second)
	return serve(t, setup{dir: l.DataDir, log: log, tune: func(c *Config) {
		c.Store = l.Store
		c.Now = func() time.Time { return now }
	}})
}

func opensWhole(t *testing.T, l Ledger, migrates bool) {
	want := releasedWatch(t)
	verifies := func(wantEntries int) {
		runs, entries, err := l.Verify(t.Context(), func(fault error) { t.Error(fault) })
		ok(t, err)
		equal(t, "runs and entries", []int64{runs, entries}, []int64{3, int64(wantEntries)})
	}
	verifies(len(want))

	core, logs := logged.New(zap.WarnLevel)
	f := serveReleased(t, l, zap.New(core))
	equal(t, "it says that it migrates", logs.FilterMessageSnippet("migrating").Len() >= 2, migrates)
	verifies(len(want))

	for _, from := range []int{0, 4} {
		watch := &pb.WatchTraceRequest{Cursor: want[from].Cursor, IncludeWithheld: true}
		got := take(t, must(f.WatchTrace(f.operator, watch)), len(want)-from-1)
		equal(t, "a watch from a cursor of the release", got, want[from+1:])
	}
	var export bytes.Buffer
	req := &pb.ExportTraceRequest{RunId: want[0].Entry.RunId, IncludeWithheld: true}
	ok(t, trace.Write(&export, must(f.ExportTrace(f.operator, req))))
	equal(t, "the export", export.String(), string(must(os.ReadFile(released+"/export.jsonl"))))

	store := f.server.service.store
	equal(t, "open runs", must(store.OpenRuns(f.agent, "agent")), 1)
	for filter, found := range map[ledger.DecisionFilter]int{
		{Pack: "vault"}:              4,
		{Verdict: deny}:              2,
		{Action: "pay", Rule: "cap"}: 1,
		{Action: "steal"}:            1,
	} {
		filter.Limit = 9
		equal(t, "decisions", len(must(store.ListDecisions(f.agent, filter))), found)
	}

	f.spendsItsApproval(f.retriesItsCalls())
	f.stop()
	verifies(len(want) + 4)
}

func releasedWatch(t *testing.T) (all []*pb.WatchTraceResponse) {
	for line := range bytes.Lines(must(os.ReadFile(released + "/watch.jsonl"))) {
		resp := new(pb.WatchTraceResponse)
		ok(t, protojson.Unmarshal(line, resp))
		all = append(all, resp)
	}
	return all
}

// retriesItsCalls returns the last request.
func (f *fixture) retriesItsCalls() *pb.AuthorizeRequest {
	last := new(pb.AuthorizeRequest)
	methods := pb.File_interlock_v1_service_proto.Services().Get(0).Methods()
	for line := range bytes.Lines(must(os.ReadFile(released + "/calls.jsonl"))) {
		var call struct {
			Method            protoreflect.Name
			Request, Response json.RawMessage
		}
		ok(f.t, json.Unmarshal(line, &call))
		m := methods.ByName(call.Method)
		req, want := dynamicpb.NewMessage(m.Input()), dynamicpb.NewMessage(m.Output())
		ok(f.t, protojson.Unmarshal(call.Request, req))
		ok(f.t, protojson.Unmarshal(call.Response, want))
		set(want, "replayed", protoreflect.ValueOfBool(true))

		var got proto.Message = dynamicpb.NewMessage(m.Output())
		ok(f.t, f.conn.Invoke(f.agent, "/interlock.v1.PolicyService/"+string(call.Method), req, got))
		equal(f.t, string(call.Method), got, proto.Message(want))
		if call.Method == "Authorize" {
			ok(f.t, protojson.Unmarshal(call.Request, last))
		}
	}
	return last
}

func (f *fixture) spendsItsApproval(asked *pb.AuthorizeRequest) {
	pending := f.allPending()
	equal(f.t, "pending", len(pending), 1)
	f.resolve(pending[0].ApprovalId, true)
	asked.RequestId = ""
	asked.ApprovalId = pending[0].ApprovalId
	f.decides(asked, allow)
	f.decides(asked, deny)
}

func TestAMigrationMendsNoDamage(t *testing.T) {
	for _, statement := range []string{
		`UPDATE entries SET payload = replace(payload, '"amount":5}', '"amount":6}')`,
		`UPDATE entries SET payload = CAST(x'ff00' AS TEXT) WHERE position = 3`,
		`UPDATE entries SET hash = upper(hash) WHERE position = 3`,
		`UPDATE entries SET previous_hash = 'no hash' WHERE position = 3`,
		`UPDATE entries SET withheld = ''`,
		`DELETE FROM entries WHERE position = 3`,
	} {
		l := releasedFolder(t)
		db := must(sql.Open("sqlite", datadir.Dir(l.DataDir).Ledger()))
		must(db.Exec(statement))
		ok(t, db.Close())
		faults := func() (all []string) {
			_, _, err := l.Verify(t.Context(), func(fault error) { all = append(all, fault.Error()) })
			ok(t, err)
			return all
		}
		before := faults()
		ok(t, l.Migrate(t.Context(), MigrateOptions{Force: true}))
		f := serveReleased(t, l, nil)
		equal(t, statement, faults(), before)
		run := releasedWatch(t)[0].Entry.RunId
		equal(t, "the fault names its run", strings.Contains(before[0], run), true)
		refused(t, errOf(f.Authorize(f.agent, propose(run, "pay"))), codes.DataLoss, pb.CodeChainBroken)
	}
}
