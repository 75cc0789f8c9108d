package ledger

import (
	"context"
	"slices"
	"time"

	pb "example.com/interlock/proto/interlock/v1"
)

// Load is what runs hold that a server limits.
type Load struct {
	OpenRuns int // one-call runs aside
	// Pending counts approvals. Those of one run count until its last expires.
	Pending int
}

// Load implements Store.
func (db *DB) Load(ctx context.Context, caller string, now time.Time) (Load, error) {
	open, err := db.OpenRuns(ctx, caller)
	if err != nil {
		return Load{}, err
	}
	pending, err := db.PendingApprovals(ctx, caller, now)
	return Load{OpenRuns: open, Pending: pending}, err
}

// PendingApprovals implements Store. It reads only the runs that have one.
func (db *DB) PendingApprovals(ctx context.Context, caller string, now time.Time) (int, error) {
	// With the caller outside, no planner can choose to walk that caller's runs.
	const query = `SELECT coalesce(sum(pending) FILTER (WHERE $2 IN ('', started_by)), 0)
		FROM runs WHERE pending_until > 0 AND pending_until > $1`
	var pending int
	err := db.queryIndex(ctx, into(&pending), query, nanos(now), caller)
	return pending, err
}

// OpenRuns implements Store.
func (db *DB) OpenRuns(ctx context.Context, caller string) (open int, err error) {
	if caller == "" {
		err = db.query(ctx, into(&open), `SELECT coalesce(sum(runs), 0) FROM open_runs`)
	} else {
		err = db.lookUp(ctx, into(&open), `SELECT runs FROM open_runs WHERE caller = $1`, caller)
	}
	return open, err
}

// addToOpenRuns is what to do on a conflict in openRunsTable.
const addToOpenRuns = `ON CONFLICT (caller) DO UPDATE SET runs = open_runs.runs + excluded.runs`

// opened is what the append adds to the open runs of its run's starter.
func (a Append) opened() int64 {
	isFirst := a.Entries[0].Sequence == 1
	isEnd := func(e *pb.Entry) bool { return e.Event == EndEvent }
	switch {
	case a.Run.OneCall:
		return 0
	case isFirst && a.Run.Status == pb.RunStatus_RUN_STATUS_OPEN:
		return 1
	case !isFirst && slices.ContainsFunc(a.Entries, isEnd):
		return -1
	}
	return 0
}
