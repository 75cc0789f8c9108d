//go:build linux

package faults_test

import (
	"testing"

	"example.com/interlock/internal/datadir"
	"example.com/interlock/internal/trace"
	pb "example.com/interlock/proto/interlock/v1"
	"example.com/interlock/server"
	"example.com/interlock/server/internal/ledger"
)

// budget is how often a run of testdata/till may DRAW.
const budget = 7

// contents are what a ledger holds.
type contents struct {
	entries  int
	verdicts verdicts
	allowed  map[use]int
}

type use struct{ runID, action string }

// audit reads a ledger with no server's help. The ledger must verify, hold every
// decision that a caller was told of, and show no run past its budget.
func audit(t *testing.T, l server.Ledger, answered verdicts) contents {
	t.Helper()
	_, _, err := l.Verify(t.Context(), func(fault error) { t.Error(fault) })
	ok(t, err)
	r := read(t, l)
	for id, verdict := range answered {
		if r.verdicts[id] != verdict {
			t.Fatalf("decision %s was answered as %v, and the ledger has %v",
				id, verdict, r.verdicts[id])
		}
	}
	for use, times := range r.allowed {
		if use.action == "DRAW" && times > budget {
			t.Fatalf("run %s drew %d times on a budget of %d", use.runID, times, budget)
		}
	}
	return r
}

// auditSettled is audit once every call has its answer. A decision that nobody
// was told of would then be one that a retry made a second time.
func auditSettled(t *testing.T, l server.Ledger, answered verdicts) contents {
	t.Helper()
	r := audit(t, l, answered)
	if len(r.verdicts) != len(answered) {
		t.Fatalf("%d decisions were answered, and the ledger has %d", len(answered), len(r.verdicts))
	}
	return r
}

func snapshotOf(t *testing.T, l server.Ledger) *ledger.Snapshot {
	if l.Store == "" {
		return must(ledger.SnapshotSQLite(t.Context(), datadir.Dir(l.DataDir).Ledger()))
	}
	return must(ledger.SnapshotPostgres(t.Context(), l.Store))
}

func read(t *testing.T, l server.Ledger) contents {
	snapshot := snapshotOf(t, l)
	defer snapshot.Close()
	r := contents{verdicts: verdicts{}, allowed: map[use]int{}}
	ok(t, snapshot.Walk(t.Context(), func(entry *pb.Entry, _ int64) {
		r.entries++
		if entry.Event != "decision" {
			return
		}
		d := must(trace.Open(entry)).GetDecision()
		r.verdicts[d.DecisionId] = d.Verdict
		if d.Verdict == pb.Verdict_VERDICT_ALLOW {
			r.allowed[use{entry.RunId, d.Proposal.Action}]++
		}
	}))
	return r
}
