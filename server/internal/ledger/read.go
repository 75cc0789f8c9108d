package ledger

import (
	"context"
	"database/sql"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "example.com/interlock/proto/interlock/v1"
)

const (
	entryColumns = `run_id, sequence, time, event, withheld_digest, ` +
		`previous_hash, hash, payload, withheld`
	answerColumns = `caller, request_id, run_id, digest, response`
)

// A page of records ends at pageRecords, or once it is past pageBytes. It is read
// whole, so that a slow reader keeps no snapshot of the database open.
const (
	pageBytes   = 1 << 20
	pageRecords = "256"
)

// headAcrossRuns never goes back, even if the newest entries are pruned.
const headAcrossRuns = `SELECT
	coalesce((SELECT max(position) FROM entries WHERE position > pruned), pruned) FROM ledger`

// Read implements Store.
func (db *DB) Read(ctx context.Context, runID string, after int64) (page []Record, err error) {
	columns := entryColumns + `, ` + db.engine.stamp()
	query := `SELECT position, ` + columns + ` FROM entries
		WHERE position > $1 ORDER BY 1 LIMIT ` + pageRecords
	args := []any{after}
	if runID != "" {
		query = `SELECT sequence, ` + columns + ` FROM entries
			WHERE sequence > $1 AND run_id = $2 ORDER BY 1 LIMIT ` + pageRecords
		args = append(args, runID)
	}
	var size int
	var seen stamps
	err = db.lookUp(ctx, func(rows *sql.Rows) error {
		cursor, entry, err := scanEntry(rows, &seen)
		if err != nil {
			return err
		}
		page = append(page, Record{entry, cursor})
		size += len(entry.Payload) + len(entry.Withheld)
		if size >= pageBytes {
			return errStopRows
		}
		return nil
	}, query, args...)
	return replicated(ctx, db, page, seen, err)
}

// scanEntry reads a row that has a number, then entryColumns, and then any more.
func scanEntry(rows *sql.Rows, more ...any) (number int64, e *pb.Entry, err error) {
	e = new(pb.Entry)
	var at int64
	values := []any{
		&number, &e.RunId, &e.Sequence, &at, &e.Event, &e.WithheldDigest,
		&e.PreviousHash, &e.Hash, &e.Payload, &e.Withheld,
	}
	err = rows.Scan(append(values, more...)...)
	e.Timestamp = timestamppb.New(time.Unix(0, at))
	return number, e, err
}

// Head implements Store.
func (db *DB) Head(ctx context.Context, runID string) (cursor int64, err error) {
	var seen stamps
	if runID == "" {
		err = db.lookUp(ctx, into(&cursor, &seen), `SELECT (`+headAcrossRuns+`),
			(SELECT `+db.engine.stamp()+` FROM entries ORDER BY position DESC LIMIT 1)`)
	} else {
		err = db.lookUp(ctx, into(&cursor, &seen), `SELECT sequence, `+db.engine.stamp()+`
			FROM entries WHERE run_id = $1 ORDER BY sequence DESC LIMIT 1`, runID)
	}
	return replicated(ctx, db, cursor, seen, err)
}

// Answer implements Store.
func (db *DB) Answer(ctx context.Context, caller, requestID string) (a *Answer, err error) {
	query := `SELECT digest, response, ` + db.engine.stamp() + `
		FROM answers WHERE caller = $1 AND request_id = $2`
	var seen stamps
	err = db.lookUp(ctx, func(rows *sql.Rows) error {
		a = &Answer{Caller: caller, RequestID: requestID}
		return rows.Scan(&a.Digest, &a.Response, &seen)
	}, query, caller, []byte(requestID))
	return replicated(ctx, db, a, seen, err)
}
