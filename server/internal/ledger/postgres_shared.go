package ledger

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// findRefused takes appends by column, and returns the places of those that appendBatch would
// refuse. It has no EXISTS, which a planner may answer by hashing the whole table.
const findRefused = `SELECT place
	FROM unnest($1::bigint[], $2::text[], $3::bigint[], $4::bytea[], $5::bytea[])
		AS b (place, run_id, first, previous_hash, request)
	WHERE NOT coalesce(` + followsItsRun + `, first = 1)
		OR request IS NOT NULL AND (SELECT true FROM calls WHERE request = b.request)`

// readShared sends the statements that begin a transaction, together with the reads of a batch's
// shared rows. It marks the appends that conflict, and returns what the others change, unsent.
func readShared(
	ctx context.Context, conn *pgx.Conn, begin *pgx.Batch, shared *sharedRows, batch []*pendingAppend,
) (*pgx.Batch, error) {
	begin.Queue(findRefused, refusedArgs(batch)...).Query(func(rows pgx.Rows) error {
		places, err := pgx.CollectRows(rows, pgx.RowTo[int])
		for _, i := range places {
			batch[i].conflict = true
		}
		return err
	})
	for _, read := range shared.reads() {
		begin.Queue(read.query+` WHERE key = ANY($1)`, read.keys).Query(func(rows pgx.Rows) error {
			for rows.Next() {
				if err := read.scan(rows); err != nil {
					return err
				}
			}
			return rows.Err()
		})
	}
	if err := conn.SendBatch(ctx, begin).Close(); err != nil {
		return nil, err
	}

	changes, err := shared.apply(batch)
	statements := new(pgx.Batch)
	for _, in := range changes {
		statement, args := insertStatement(in)
		statements.Queue(statement, args...)
	}
	return statements, err
}

func refusedArgs(batch []*pendingAppend) []any {
	var places, firsts []int64
	var runIDs []string
	var previousHashes, requests [][]byte
	for i, q := range batch {
		if q.isShared() {
			places = append(places, int64(i))
			runIDs = append(runIDs, q.runID)
			firsts = append(firsts, q.first)
			previousHashes = append(previousHashes, q.previousHash)
			requests = append(requests, q.request)
		}
	}
	return []any{places, runIDs, firsts, previousHashes, requests}
}
