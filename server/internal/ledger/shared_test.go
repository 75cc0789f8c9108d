package ledger_test

import (
	"database/sql"
	"encoding/hex"
	"errors"
	"path/filepath"
	"testing"
	"time"

	"example.com/interlock/internal/tally"
	pb "example.com/interlock/proto/interlock/v1"
	"example.com/interlock/server/internal/ledger"
	"example.com/interlock/server/internal/ledger/ledgertest"
)

const day = 24 * time.Hour

func keyOf(runID string) ledger.RunKey { return ledger.RunKey{Pack: "p", Caller: "ann", Key: runID} }

// addKeyed adds a run under a key of its own name.
func addKeyed(t *testing.T, db *ledger.DB, runID string, legacy *pb.Legacy) {
	a := ledgertest.Entries(runID, 1, 1)
	a.Run.Status = legacy.Status
	a.Key = &ledger.KeyUpdate{RunKey: keyOf(runID), Legacy: legacy}
	ok(t, db.Append(t.Context(), a))
}

// addReader adds a run whose decision names the version of data with a text.
func addReader(t *testing.T, db *ledger.DB, runID, text string, status pb.RunStatus) {
	a := ledgertest.Entries(runID, 1, 1)
	a.Run.Status = status
	a.Decision = &ledger.Decision{Data: [][]byte{must(hex.DecodeString(ledgertest.Digest(text)))}}
	ok(t, db.Append(t.Context(), a))
}

func putData(t *testing.T, db *ledger.DB, text string, now time.Time) {
	ok(t, db.PutData(t.Context(), ledgertest.Digest(text), text, now))
}

func hasData(t *testing.T, db *ledger.DB, text string) bool {
	got, err := ledgertest.ReadData(t.Context(), db, ledgertest.Digest(text))
	if !errors.Is(err, ledger.ErrNoData) {
		ok(t, err)
	}
	return got == text
}

func usedOf(t *testing.T, db *ledger.DB, share ledger.Share) string {
	return tally.Format(must(db.Tally(t.Context(), share)).Used(written, time.Hour))
}

func copiesShared(t *testing.T, newLedger ledgerMaker) {
	ctx := t.Context()
	db, snapshot := newLedger(t)
	text := ledgertest.LongText(2)
	putData(t, db, text, written)
	addReader(t, db, "reader", text, pb.RunStatus_RUN_STATUS_OPEN)
	addKeyed(t, db, "cancelled", &pb.Legacy{Status: pb.RunStatus_RUN_STATUS_CANCELLED})
	ok(t, db.Append(ctx, ledgertest.Spend("spender", 7)))
	must(db.Prune(ctx, written, written)) // which brings the indexes up to date
	file := filepath.Join(t.TempDir(), "backup.db")
	ok(t, snapshot().Backup(ctx, file))

	restored, _ := newLedger(t)
	putData(t, restored, text, written) // as a server does when it starts
	ok(t, restored.Restore(ctx, snapshotOf(t, file)))
	equal(t, "pruned", must(restored.Prune(ctx, later, later.Add(9*day))), 1)
	equal(t, "used", usedOf(t, restored, ledgertest.Daily), "7")
	equal(t, "the key's run", must(restored.LastRun(ctx, keyOf("cancelled"))).ID, "cancelled")
	equal(t, "the data is there", hasData(t, restored, text), true)
	ok(t, snapshotOf(t, file).CheckData(ctx, ledgertest.Digest(text)))
}

func prunesKeys(t *testing.T, newLedger ledgerMaker) {
	const expired = pb.RunStatus_RUN_STATUS_EXPIRED
	db, _ := newLedger(t)
	legacies := map[string]*pb.Legacy{
		"open":      {Status: pb.RunStatus_RUN_STATUS_OPEN},
		"cancelled": {Status: pb.RunStatus_RUN_STATUS_CANCELLED},
		"tainted":   {Status: expired, Inheritance: &pb.Inheritance{RunId: "r", ReadUntrusted: true}},
		"clean":     {Status: expired, Inheritance: &pb.Inheritance{RunId: "r"}},
		"complete":  {Status: pb.RunStatus_RUN_STATUS_COMPLETE},
	}
	for id, legacy := range legacies {
		addKeyed(t, db, id, legacy)
	}
	equal(t, "pruned", must(db.Prune(t.Context(), later, later)), 4)
	legacies["clean"], legacies["complete"] = nil, nil
	for id, want := range legacies {
		equal(t, id, must(db.LastRun(t.Context(), keyOf(id))).Legacy, want)
	}
}

func prunesTallies(t *testing.T, newLedger ledgerMaker) {
	db, _ := newLedger(t)
	a := ledgertest.Spend("a", 7)
	a.Run.Status = pb.RunStatus_RUN_STATUS_COMPLETE
	ok(t, db.Append(t.Context(), a))
	equal(t, "pruned", must(db.Prune(t.Context(), later, written.Add(tally.MaxWindow))), 1)
	equal(t, "used", usedOf(t, db, ledgertest.Daily), "7")
	must(db.Prune(t.Context(), later, later.Add(tally.MaxWindow)))
	equal(t, "used once no window reaches it", usedOf(t, db, ledgertest.Daily), "0")
}

func prunesData(t *testing.T, newLedger ledgerMaker) {
	db, _ := newLedger(t)
	long, now := ledgertest.LongText(5), written.Add(9*day)
	for _, text := range []string{"named", long, "unread", "served"} {
		putData(t, db, text, written)
	}
	addReader(t, db, "ended", "named", pb.RunStatus_RUN_STATUS_COMPLETE)
	addReader(t, db, "open", "named", pb.RunStatus_RUN_STATUS_OPEN)
	addReader(t, db, "ended later", long, pb.RunStatus_RUN_STATUS_COMPLETE)
	add(t, db, "open later", ledger.Run{Status: pb.RunStatus_RUN_STATUS_OPEN})
	putData(t, db, "served", now.Add(-time.Hour))
	left := func() []bool {
		has := func(text string) bool { return hasData(t, db, text) }
		return []bool{has("named"), has(long), has("unread"), has("served")}
	}

	must(db.Prune(t.Context(), written, now))
	equal(t, "left with every run", left(), []bool{true, true, false, true})
	must(db.Prune(t.Context(), later, now))
	equal(t, "left with the open runs", left(), []bool{true, false, false, true})
	putData(t, db, long, now)
	equal(t, "it is put back", hasData(t, db, long), true)
}

// openWithSQL opens a ledger, and a function that changes its file behind its back.
func openWithSQL(t *testing.T) (*ledger.DB, func(statement string)) {
	path := filepath.Join(t.TempDir(), "ledger.db")
	db := openSQLite(t, path)
	raw := must(sql.Open("sqlite", path))
	t.Cleanup(func() { ok(t, raw.Close()) })
	return db, func(statement string) { must(raw.Exec(statement)) }
}

func TestPutDataWritesOnlyWhatIsMissing(t *testing.T) {
	db, exec := openWithSQL(t)
	text := ledgertest.LongText(3)
	putData(t, db, text, written)
	exec(`DELETE FROM data_parts WHERE part = 1;
		CREATE TRIGGER once BEFORE INSERT ON data_parts WHEN new.part <> 1
		BEGIN SELECT raise(ABORT, 'it was sent again'); END`)
	equal(t, "a part of it passes for the whole", hasData(t, db, text), false)
	putData(t, db, text, written)
	equal(t, "it is whole again", hasData(t, db, text), true)

	exec(`PRAGMA user_version = 99`) // so that every write fails
	putData(t, db, text, written.Add(time.Minute))
}

func TestADamagedRowStopsOnlyItsOwnCalls(t *testing.T) {
	ctx := t.Context()
	db, exec := openWithSQL(t)
	ok(t, db.Append(ctx, ledgertest.Spend("a", 1)))
	addKeyed(t, db, "keyed", &pb.Legacy{Status: pb.RunStatus_RUN_STATUS_CANCELLED})
	exec(`UPDATE tallies SET tally = x'00'; UPDATE run_keys SET legacy = x''`)

	_, err := db.Tally(ctx, ledgertest.Daily)
	fails(t, err, "pack shop, budget daily: a stored budget is damaged")
	_, err = db.LastRun(ctx, keyOf("keyed"))
	fails(t, err, "damaged")
	fresh := ledgertest.Entries("fresh", 1, 1)
	fresh.Key = &ledger.KeyUpdate{RunKey: keyOf("keyed"), Legacy: new(pb.Legacy)}
	for _, a := range []ledger.Append{ledgertest.Spend("b", 1), fresh} {
		equal(t, "it conflicts", errors.Is(db.Append(ctx, a), ledger.ErrConflict), true)
	}
	other := ledgertest.Spend("c", 1)
	other.Draws[0].Per = "bob"
	ok(t, db.Append(ctx, other))
}
