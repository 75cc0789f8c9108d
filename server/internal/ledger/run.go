package ledger

import (
	"context"
	"database/sql"
	"fmt"
	"strconv"
	"strings"
	"time"

	pb "example.com/interlock/proto/interlock/v1"
)

// A Run is a row of the index of runs. It serves to find a run; the run's
// entries decide.
type Run struct {
	// These are fixed by the run's first append.
	ID, Pack, Revision    string
	IncidentID, StartedBy string
	Test, OneCall         bool
	Started               time.Time

	Active     time.Time // of its last entry
	Status     pb.RunStatus
	Unfinished bool
	// Pending counts its pending approvals, the last of which expires at PendingUntil.
	Pending      int
	PendingUntil time.Time
	// IdleAt is when it expires if it is left alone, or zero for never. From then
	// on, an open one-call run is listed as expired, with no append.
	IdleAt time.Time
}

// A Filter chooses a page of runs. A zero field chooses any.
type Filter struct {
	Pack, StartedBy string
	Revision        string // or how it starts
	Status          pb.RunStatus
	Unfinished      bool
	// The run was active at or after Since, and started before Until.
	Since, Until time.Time

	Now         time.Time // which tells whether a one-call run has expired
	NewestFirst bool
	After       string // the last id of the page before
	Limit       int    // required
}

const (
	runColumns = `run_id, pack, revision, incident_id, started_by, test, one_call, started,
		active, status, unfinished, pending, pending_until, idle_at, appended`
	// Adding to appended keeps the trace of a cut tail, even if the run goes on.
	updateRun = `ON CONFLICT (run_id) DO UPDATE SET active = excluded.active, status = excluded.status, unfinished = excluded.unfinished,
		pending = excluded.pending, pending_until = excluded.pending_until, idle_at = excluded.idle_at,
		appended = runs.appended + excluded.appended`

	// A query can use a partial index only if it repeats the index's condition.
	// Status 1 is open, and 5 is expired.
	startedAndOpen = `status = 1 AND NOT one_call`
	// statusNow is a run's status at the time $1.
	statusNow = `CASE WHEN status = 1 AND one_call AND idle_at > 0 AND idle_at <= $1 THEN 5 ELSE status END`
)

// runRow returns the values of runColumns.
func (a Append) runRow() []any {
	r, first, last := a.Run, a.Entries[0], a.Entries[len(a.Entries)-1]
	return storable([]any{
		first.RunId, r.Pack, r.Revision, r.IncidentID, r.StartedBy, r.Test, r.OneCall, nanos(first.Timestamp.AsTime()),
		nanos(last.Timestamp.AsTime()), int64(r.Status), r.Unfinished, r.Pending, nanos(r.PendingUntil), nanos(r.IdleAt), len(a.Entries),
	})
}

// ListRuns implements Store.
func (db *DB) ListRuns(ctx context.Context, f Filter) (runs []Run, err error) {
	var seen stamps
	query, args := f.query(db.engine.stamp())
	err = db.query(ctx, func(rows *sql.Rows) error {
		var r Run
		err := rows.Scan(&r.ID, &r.Pack, &r.Revision, &r.IncidentID, &r.StartedBy, &r.Test, &r.OneCall, moment{&r.Started},
			moment{&r.Active}, &r.Status, &r.Unfinished, &r.Pending, moment{&r.PendingUntil}, moment{&r.IdleAt}, new(int64), &seen)
		runs = append(runs, r)
		return err
	}, query, args...)
	return replicated(ctx, db, runs, seen, err)
}

func (f Filter) query(stamp string) (query string, args []any) {
	where, args := "true", []any{nanos(f.Now)}
	and := func(wanted bool, condition string, arg any) {
		if wanted {
			args = append(args, arg)
			where += " AND " + condition + " $" + strconv.Itoa(len(args))
		}
	}
	and(f.Pack != "", "pack =", f.Pack)
	and(f.Revision != "", fmt.Sprintf("substr(revision, 1, %d) =", len(f.Revision)), f.Revision)
	and(f.StartedBy != "", "started_by =", f.StartedBy)
	and(!f.Since.IsZero(), "active >=", nanos(f.Since))
	and(!f.Until.IsZero(), "started <", nanos(f.Until))
	if f.Unfinished {
		where += " AND unfinished"
	}
	if f.Status == pb.RunStatus_RUN_STATUS_OPEN || f.Status == pb.RunStatus_RUN_STATUS_EXPIRED {
		and(true, statusNow+" =", int64(f.Status))
	} else {
		and(f.Status != pb.RunStatus_RUN_STATUS_UNSPECIFIED, "status <> 1 AND status =", int64(f.Status))
	}
	order, next := "ASC", "run_id >"
	if f.NewestFirst {
		order, next = "DESC", "run_id <"
	}
	and(f.After != "", next, f.After)
	columns := strings.Replace(runColumns, "status", statusNow, 1) + ", " + stamp
	return fmt.Sprintf(`SELECT %s FROM runs WHERE %s ORDER BY run_id %s LIMIT %d`, columns, where, order, f.Limit), args
}

// Waiting implements Store.
func (db *DB) Waiting(ctx context.Context, now time.Time, after string, limit int) ([]string, error) {
	// Left to itself, a planner would walk every run to save sorting a few.
	return db.runIDs(ctx, `WITH waiting AS MATERIALIZED (SELECT run_id FROM runs WHERE pending_until > 0 AND pending_until > $1)
		SELECT run_id FROM waiting WHERE run_id > $2 ORDER BY run_id LIMIT $3`, nanos(now), after, limit)
}

// Idle implements Store.
func (db *DB) Idle(ctx context.Context, now time.Time, limit int) ([]string, error) {
	return db.runIDs(ctx, `SELECT run_id FROM runs WHERE `+startedAndOpen+` AND idle_at > 0 AND idle_at <= $1 ORDER BY idle_at LIMIT $2`, nanos(now), limit)
}

func (db *DB) runIDs(ctx context.Context, query string, args ...any) (ids []string, err error) {
	err = db.query(ctx, func(rows *sql.Rows) error {
		ids = append(ids, "")
		return rows.Scan(&ids[len(ids)-1])
	}, query, args...)
	return ids, err
}
