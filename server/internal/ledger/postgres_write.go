package ledger

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
)

// postgresTypes are those of a table's kinds.
var postgresTypes = map[rune]string{'t': "text", 'i': "bigint", 'f': "boolean", 'b': "bytea"}

// insert implements engine. It sends each column as an array, so that any number of rows
// takes one statement.
func (*postgresEngine) insert(ctx context.Context, to execer, in insertion) (int64, error) {
	if len(in.values) == 0 {
		return 0, nil
	}
	statement, args := insertStatement(in)
	result, err := to.ExecContext(ctx, statement, args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

func insertStatement(in insertion) (statement string, args []any) {
	var arrays []string
	for i, kind := range in.kinds {
		column := make([]any, in.rows())
		for row := range column {
			column[row] = in.values[row*len(in.kinds)+i]
		}
		arrays = append(arrays, fmt.Sprintf("$%d::%s[]", i+1, postgresTypes[kind]))
		args = append(args, column)
	}
	statement = fmt.Sprintf(`INSERT INTO %s (%s) SELECT * FROM unnest(%s) %s`,
		in.name, in.columns, strings.Join(arrays, ", "), in.onConflict)
	return statement, args
}

// followsItsRun holds for an append b that continues the last call of its run.
const followsItsRun = `(SELECT last_sequence + 1 = b.first AND hash = b.previous_hash
	FROM calls WHERE run_id = b.run_id ORDER BY first_sequence DESC LIMIT 1)`

// appendBatch takes this release's format as $1, and the appends by column as the rest. It
// inserts those that do not conflict, and returns their runs and stamps. An append's step is
// its position, counted from the head of the ledger.
const appendBatch = `
WITH batch AS (
	SELECT * FROM unnest($2::bigint[], $3::text[], $4::bigint[], $5::bigint[], $6::bytea[],
			$7::bytea[], $8::bytea[], $9::bytea[], $10::text[], $11::bigint[])
		AS b (step, run_id, first, last, previous_hash, hash, request, body, started_by, opened)
), added AS (
	INSERT INTO calls (position, run_id, first_sequence, last_sequence, hash, request, body)
	SELECT (` + headAcrossRuns + `) + step, run_id, first, last, hash, request, body
	FROM batch b
	WHERE $1::integer = (SELECT format FROM ledger) AND ` + syncsToDisk + `
		AND (first = 1 OR ` + followsItsRun + `)
	` + keepFirst + `
	RETURNING run_id, ` + postgresStamp + ` AS stamp
), counted AS (
	INSERT INTO open_runs
	SELECT started_by, sum(opened) FROM batch
	WHERE opened <> 0 AND run_id IN (SELECT run_id FROM added) GROUP BY started_by
	` + addToOpenRuns + `
)
SELECT run_id, stamp FROM added`

// commit sends the whole transaction at once, so that the lock is not held across a round
// trip. A batch with tallies or run keys has to read them first, and holds it across one.
func (e *postgresEngine) commit(
	ctx context.Context, batch []*pendingAppend, shared *sharedRows,
) (written stamps, err error) {
	err = e.onWriter(ctx, func(conn *pgx.Conn) error {
		statements := new(pgx.Batch)
		statements.Queue(`BEGIN ISOLATION LEVEL READ COMMITTED`)
		statements.Queue(lockLedger)
		statements.Queue(`SELECT format, ` + syncsToDisk + ` FROM ledger`).QueryRow(checkWritable)
		if shared != nil {
			statements, err = readShared(ctx, conn, statements, shared, batch)
			if err != nil {
				return err
			}
		}
		statements.Queue(appendBatch, appendArgs(batch)...).Query(func(rows pgx.Rows) error {
			added, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (runID string, err error) {
				err = row.Scan(&runID, &written)
				return runID, err
			})
			markAllBut(added, batch)
			return err
		})
		statements.Queue(`COMMIT`)
		return conn.SendBatch(ctx, statements).Close()
	})
	return written, err
}

func appendArgs(batch []*pendingAppend) []any {
	var steps, firsts, lasts, opened []int64
	var runIDs, starters []string
	var previousHashes, hashes, requests, bodies [][]byte
	var step int64
	for _, q := range batch {
		if q.conflict {
			continue
		}
		step += q.entries()
		steps = append(steps, step)
		runIDs = append(runIDs, q.runID)
		firsts = append(firsts, q.first)
		lasts = append(lasts, q.last)
		previousHashes = append(previousHashes, q.previousHash)
		hashes = append(hashes, q.hash)
		requests = append(requests, q.request)
		bodies = append(bodies, q.wire.Body())
		starters = append(starters, q.startedBy)
		opened = append(opened, q.opened)
	}
	return []any{
		format, steps, runIDs, firsts, lasts, previousHashes, hashes, requests, bodies, starters, opened,
	}
}

// checkWritable takes a row of the ledger's format, and whether it syncs to disk.
func checkWritable(row pgx.Row) error {
	var version int
	var syncs bool
	if err := row.Scan(&version, &syncs); err != nil {
		return err
	}
	if !syncs {
		return errNoFsync
	}
	return checkFormat(version)
}

// onWriter runs a transaction on the writer's connection.
func (e *postgresEngine) onWriter(ctx context.Context, transact func(*pgx.Conn) error) error {
	conn, err := e.writer.Conn(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	return conn.Raw(func(driver any) error {
		conn := driver.(*stdlib.Conn).Conn()
		err := e.failOnWarning(func() error { return transact(conn) })
		if err != nil {
			// It is left in a failed transaction, perhaps with a server that was demoted.
			_ = conn.Close(ctx)
		}
		return err
	})
}
