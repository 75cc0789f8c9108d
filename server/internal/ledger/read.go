package ledger

import (
	"context"
	"database/sql"
	"errors"
)

// A page of records ends with its pageCalls-th call, or once it is past pageBytes. It is
// read whole, so that a slow reader keeps no snapshot of the database open.
const (
	pageBytes = 1 << 20
	pageCalls = "256"
)

// headAcrossRuns never goes back, even if the newest entries are pruned. Nor does it if they
// are lost, to where the indexes would pass over the next.
const headAcrossRuns = `SELECT max(position) FROM (
	SELECT max(position) AS position FROM calls
	UNION ALL SELECT position FROM indexed
	UNION ALL SELECT pruned FROM ledger) AS heads`

const (
	callsAfterPosition = ` FROM calls WHERE position > $1 ORDER BY position LIMIT ` + pageCalls
	// The inner query finds the call that sequence $1 falls in, to start from.
	callsAfterSequence = ` FROM calls WHERE run_id = $2 AND last_sequence > $1
		AND first_sequence >= coalesce((SELECT first_sequence FROM calls
			WHERE run_id = $2 AND first_sequence <= $1 ORDER BY first_sequence DESC LIMIT 1), 0)
		ORDER BY first_sequence LIMIT ` + pageCalls
)

// Read implements Store.
func (db *DB) Read(ctx context.Context, runID string, after int64) (page []Record, err error) {
	from, args := callsAfterPosition, []any{after}
	if runID != "" {
		from, args = callsAfterSequence, []any{after, runID}
	}
	var size int
	var seen stamps
	err = db.lookUp(ctx, func(rows *sql.Rows) error {
		c, err := scanCall(rows, &seen)
		if err != nil {
			return err
		}
		for i, e := range c.Entries {
			cursor := c.positionOf(i)
			if runID != "" {
				cursor = c.first + int64(i)
			}
			if cursor <= after {
				continue
			}
			page = append(page, Record{c.entry(i), cursor})
			size += len(e.Payload) + len(e.Withheld)
			if size >= pageBytes {
				return errStopRows
			}
		}
		return nil
	}, `SELECT `+callColumns+`, `+db.engine.stamp()+from, args...)
	return replicated(ctx, db, page, seen, err)
}

// Head implements Store.
func (db *DB) Head(ctx context.Context, runID string) (cursor int64, err error) {
	var seen stamps
	if runID == "" {
		err = db.lookUp(ctx, into(&cursor, &seen), `SELECT (`+headAcrossRuns+`),
			(SELECT `+db.engine.stamp()+` FROM calls ORDER BY position DESC LIMIT 1)`)
	} else {
		err = db.lookUp(ctx, into(&cursor, &seen), `SELECT last_sequence, `+db.engine.stamp()+`
			FROM calls WHERE run_id = $1 ORDER BY first_sequence DESC LIMIT 1`, runID)
	}
	return replicated(ctx, db, cursor, seen, err)
}

// errAnswerDamaged keeps a request that was answered from passing for a new one.
var errAnswerDamaged = errors.New("the stored answer to the request is damaged")

// Answer implements Store.
func (db *DB) Answer(ctx context.Context, caller, requestID string) (a *Answer, err error) {
	query := `SELECT ` + callColumns + `, ` + db.engine.stamp() + ` FROM calls WHERE request = $1`
	var seen stamps
	err = db.lookUp(ctx, func(rows *sql.Rows) error {
		c, err := scanCall(rows, &seen)
		if err != nil {
			return err
		}
		if c.Answer == nil {
			return errAnswerDamaged
		}
		a = &Answer{
			Caller:    caller,
			RequestID: requestID,
			Digest:    c.Answer.Digest,
			Sealed:    c.Answer.Sealed,
			Plain:     c.Answer.Plain,
		}
		return nil
	}, query, requestKey(caller, requestID))
	return replicated(ctx, db, a, seen, err)
}
