package ledger

import (
	"context"
	"database/sql"
	"sync/atomic"
	"time"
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
	err := db.query(ctx, into(&pending), query, nanos(now), caller)
	return pending, err
}

// OpenRuns implements Store. Calls that wait share one update of the counts.
func (db *DB) OpenRuns(ctx context.Context, caller string) (int, error) {
	ctx, cancel := db.engine.withTimeout(ctx)
	defer cancel()
	c := &db.openRuns
	arrived := c.updates.Load()
	select {
	case c.lock <- struct{}{}:
		defer func() { <-c.lock }()
	case <-ctx.Done():
		return 0, ctx.Err()
	}
	if c.lastUpdate <= arrived {
		if err := c.update(ctx, db.query); err != nil {
			return 0, err
		}
	}
	if caller == "" {
		return c.total, nil
	}
	return c.byCaller[caller], nil
}

// A runCount is how many runs were open at a position. It is brought up to date from
// the entries since, whichever process wrote them, so it is exact at a cost that does
// not grow with the runs.
type runCount struct {
	lock       chan struct{}
	updates    atomic.Int64 // that have begun
	lastUpdate int64        // the last that succeeded

	position int64
	hash     string // of the entry there, which tells if a failover has replaced it
	byCaller map[string]int
	total    int
}

const (
	// fewEntries are worth following, however few runs there are to count.
	fewEntries = 1000

	// allOpen counts each caller's open runs.
	allOpen = `SELECT started_by AS caller, count(*) AS runs
		FROM runs WHERE ` + startedAndOpen + ` GROUP BY 1`

	// netOpened counts those that started after position $1 and up to $3, less
	// those that ended there.
	netOpened = `SELECT
			(SELECT started_by FROM runs WHERE run_id = e.run_id AND NOT one_call) AS caller,
			count(*) FILTER (WHERE sequence = 1) - count(*) FILTER (
				WHERE event = '` + EndEvent + `' AND sequence =
					(SELECT min(sequence) FROM entries WHERE run_id = e.run_id AND event = e.event)
			) AS runs
		FROM entries e
		WHERE position > $1 AND position <= $3 AND (sequence = 1 OR event = '` + EndEvent + `')
		GROUP BY 1`
)

func (c *runCount) update(ctx context.Context, query queryFunc) error {
	number := c.updates.Add(1)
	// Past this, it is cheaper to count again.
	farthest := c.position + int64(c.total) + fewEntries
	r, err := c.read(ctx, query, netOpened, farthest)
	if err != nil {
		return err
	}
	if c.lastUpdate == 0 || !r.continues || r.head > farthest {
		r, err = c.read(ctx, query, allOpen)
		if err != nil {
			return err
		}
		c.byCaller = map[string]int{}
		c.total = 0
	}
	for caller, runs := range r.byCaller {
		c.byCaller[caller] += runs
		c.total += runs
	}
	c.position, c.hash = r.head, r.hash
	c.lastUpdate = number
	return nil
}

// A countResult is counts, and where the ledger stood when they were made.
type countResult struct {
	head      int64
	hash      string
	continues bool // whether the ledger still has all that followed the runCount
	byCaller  map[string]int
}

// read is one statement, so that all of its result is of one moment.
func (c *runCount) read(
	ctx context.Context, query queryFunc, counts string, args ...any,
) (countResult, error) {
	hashAt := func(position string) string {
		return `coalesce((SELECT hash FROM entries WHERE position = ` + position + `), '')`
	}
	statement := `SELECT head, ` + hashAt("head") + `,
			pruned <= $1 AND head >= $1 AND $2 = ` + hashAt("$1") + `,
			caller, runs
		FROM (SELECT pruned, (` + headAcrossRuns + `) AS head FROM ledger) AS now
		LEFT JOIN (` + counts + `) AS counts ON caller IS NOT NULL`
	r := countResult{byCaller: map[string]int{}}
	err := query(ctx, func(rows *sql.Rows) error {
		var caller sql.NullString
		var runs sql.Null[int]
		err := rows.Scan(&r.head, &r.hash, &r.continues, &caller, &runs)
		r.byCaller[caller.String] += runs.V
		return err
	}, statement, append([]any{c.position, c.hash}, args...)...)
	return r, err
}
