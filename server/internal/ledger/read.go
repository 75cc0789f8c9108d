package ledger

import (
	"context"
	"database/sql"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "example.com/interlock/proto/interlock/v1"
)

const (
	entryColumns  = `run_id, sequence, time, event, withheld_digest, previous_hash, hash, payload, withheld`
	answerColumns = `caller, request_id, run_id, digest, response`
)

// A page of records ends at pageRecords, or once it is past pageBytes. It is read
// whole, so that a slow reader keeps no snapshot of the database open.
const (
	pageBytes   = 1 << 20
	pageRecords = "256"
)

// headAcrossRuns never goes back, even if the newest entries are pruned.
const headAcrossRuns = `SELECT coalesce((SELECT max(position) FROM entries WHERE position > pruned), pruned) FROM ledger`

// Read implements Store.
func (db *DB) Read(ctx context.Context, runID string, after int64) (page []Record, err error) {
	query := `SELECT position, ` + entryColumns + ` FROM entries WHERE position > $1 ORDER BY 1 LIMIT ` + pageRecords
	args := []any{after}
	if runID != "" {
		query = `SELECT sequence, ` + entryColumns + ` FROM entries WHERE sequence > $1 AND run_id = $2 ORDER BY 1 LIMIT ` + pageRecords
		args = append(args, runID)
	}
	size := 0
	err = db.lookUp(ctx, func(rows *sql.Rows) error {
		cursor, entry, err := scanEntry(rows)
		if err != nil {
			return err
		}
		page = append(page, Record{entry, cursor})
		if size += len(entry.Payload) + len(entry.Withheld); size >= pageBytes {
			return errEnough
		}
		return nil
	}, query, args...)
	return page, err
}

// scanEntry reads a row that has a number and then entryColumns.
func scanEntry(rows *sql.Rows) (number int64, e *pb.Entry, err error) {
	e = new(pb.Entry)
	var at int64
	err = rows.Scan(&number, &e.RunId, &e.Sequence, &at, &e.Event, &e.WithheldDigest, &e.PreviousHash, &e.Hash, &e.Payload, &e.Withheld)
	e.Timestamp = timestamppb.New(time.Unix(0, at))
	return number, e, err
}

// Head implements Store.
func (db *DB) Head(ctx context.Context, runID string) (cursor int64, err error) {
	if runID == "" {
		err = db.lookUp(ctx, into(&cursor), headAcrossRuns)
	} else {
		err = db.lookUp(ctx, into(&cursor), `SELECT coalesce(max(sequence), 0) FROM entries WHERE run_id = $1`, runID)
	}
	return cursor, err
}

// Answer implements Store.
func (db *DB) Answer(ctx context.Context, caller, requestID string) (a *Answer, err error) {
	err = db.lookUp(ctx, func(rows *sql.Rows) error {
		a = &Answer{Caller: caller, RequestID: requestID}
		return rows.Scan(&a.Digest, &a.Response)
	}, `SELECT digest, response FROM answers WHERE caller = $1 AND request_id = $2`, caller, []byte(requestID))
	if err != nil {
		return nil, err
	}
	return a, nil
}
