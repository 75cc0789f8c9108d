package ledger

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"example.com/interlock/internal/trace"
	pb "example.com/interlock/proto/interlock/v1"
)

// Format 1 has a row for each entry, and a table of answers. It does not say which entries
// made up a call, so each entry becomes a call of its own, at the position that it had.

// oldTables are those that only format 1 has.
var oldTables = []table{
	{"entries", `position, run_id, sequence, time, event, withheld_digest, previous_hash, hash,
		payload, withheld`, "itiitttttt"},
	{"answers", "caller, request_id, run_id, digest, response", "tbtbb"},
}

// An oldEntry is an entry of format 1, with what the index of runs says of its run.
type oldEntry struct {
	*pb.Entry
	position int64
	run      Run   // only its pack, and whether it is a test
	appended int64 // 0 if the index lacks the run
}

// eachOldPage calls visit with all entries, run by run and in order. No rows are open
// meanwhile, so visit may use the same transaction.
func eachOldPage(ctx context.Context, query queryFunc, visit func([]oldEntry) error) error {
	const next = `SELECT position, run_id, sequence, time, event, withheld_digest, previous_hash,
			hash, payload, withheld, coalesce(pack, ''), coalesce(test, false), coalesce(appended, 0)
		FROM (SELECT * FROM entries WHERE (run_id, sequence) > ($1, $2)
			ORDER BY run_id, sequence LIMIT 1000) AS page
		LEFT JOIN runs USING (run_id) ORDER BY run_id, sequence`
	const maxBytes = 16 << 20
	afterRun, afterSequence := "", int64(-1)
	for {
		var page []oldEntry
		size := 0
		err := query(ctx, func(rows *sql.Rows) error {
			e, err := scanOldEntry(rows)
			page = append(page, e)
			size += len(e.Payload) + len(e.Withheld)
			if err == nil && size >= maxBytes {
				return errStopRows
			}
			return err
		}, next, afterRun, afterSequence)
		if err != nil || len(page) == 0 {
			return err
		}
		if err := visit(page); err != nil {
			return err
		}
		last := page[len(page)-1]
		afterRun, afterSequence = last.RunId, int64(last.Sequence)
	}
}

func scanOldEntry(rows *sql.Rows) (oldEntry, error) {
	e := oldEntry{Entry: new(pb.Entry)}
	var at int64
	err := rows.Scan(
		&e.position, &e.RunId, &e.Sequence, &at, &e.Event, &e.WithheldDigest, &e.PreviousHash,
		&e.Hash, &e.Payload, &e.Withheld, &e.run.Pack, &e.run.Test, &e.appended,
	)
	e.Timestamp = timestamppb.New(time.Unix(0, at))
	return e, err
}

// A conversion fills the tables that format 2 adds, from those of format 1. They may be in
// one database or in two. The index of runs is the same in both formats, and must be there.
type conversion struct {
	db   *DB
	from queryFunc
	to   *sql.Tx

	answers    map[string][]*Answer // by run, that no call has taken yet
	answersEnd string               // the last run whose answers were read
}

func (c *conversion) run(ctx context.Context, progress func(done, total int64)) error {
	var done, total int64
	if err := c.from(ctx, into(&total), `SELECT count(*) FROM entries`); err != nil {
		return err
	}
	if total == 0 {
		return nil
	}
	if progress == nil {
		progress = func(int64, int64) {}
	}
	progress(0, total)
	err := eachOldPage(ctx, c.from, func(page []oldEntry) error {
		if err := c.convert(ctx, page); err != nil {
			return err
		}
		done += int64(len(page))
		progress(done, total)
		return nil
	})
	if err != nil {
		return err
	}
	if done != total {
		return fmt.Errorf("only %d of its %d events could be read", done, total)
	}
	_, err = c.to.ExecContext(ctx, `UPDATE indexed SET position = (SELECT max(position) FROM calls);
		INSERT INTO open_runs SELECT started_by, count(*) FROM runs WHERE `+startedAndOpen+` GROUP BY 1`)
	return err
}

func (c *conversion) convert(ctx context.Context, page []oldEntry) error {
	if err := c.readAnswers(ctx, page[len(page)-1].RunId); err != nil {
		return err
	}
	calls := insertion{table: callsTable}
	var u indexUpdate
	for _, e := range page {
		row, err := newCallRow([]*pb.Entry{e.Entry}, c.takeAnswer(e.RunId), nil, e.decision())
		if err != nil {
			return err
		}
		calls.values = row.appendValues(calls.values, e.position)
		u.add(call{Call: row.content, position: e.position})
	}
	return c.db.insertAll(ctx, c.to, append(u.insertions(), calls)...)
}

// decision is nil for another kind of entry, and for one that is too damaged to read.
func (e oldEntry) decision() *Decision {
	if e.Event != decisionEvent {
		return nil
	}
	event, err := trace.Open(&pb.Entry{Event: e.Event, Payload: e.Payload})
	if err != nil {
		return nil
	}
	return NewDecision(event.GetDecision(), e.run)
}

// readAnswers adds the answers of the runs up to one.
func (c *conversion) readAnswers(ctx context.Context, lastRun string) error {
	const query = `SELECT run_id, caller, request_id, digest, response FROM answers
		WHERE run_id > $1 AND run_id <= $2`
	// Of the runs so far, only the last can have entries to come.
	c.answers = map[string][]*Answer{c.answersEnd: c.answers[c.answersEnd]}
	err := c.from(ctx, func(rows *sql.Rows) error {
		var runID string
		a := new(Answer)
		err := rows.Scan(&runID, &a.Caller, &a.RequestID, &a.Digest, &a.Sealed)
		c.answers[runID] = append(c.answers[runID], a)
		return err
	}, query, c.answersEnd, lastRun)
	c.answersEnd = lastRun
	return err
}

// takeAnswer returns one of a run's answers, or nil. Each came with an entry at least, so
// there are calls enough. It does not matter which holds which: a run is pruned whole.
func (c *conversion) takeAnswer(runID string) *Answer {
	left := c.answers[runID]
	if len(left) == 0 {
		return nil
	}
	c.answers[runID] = left[1:]
	return left[0]
}
