package ledger

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
)

// appendUnlessConflict takes the run's row as $1 to $15, this release's format as
// $16, the first sequence as $17, the answer, if any, as $18 to $21, and the
// entries by column as the rest. It inserts the entries and returns their stamps, or
// does nothing at all if the append conflicts.
const appendUnlessConflict = `
WITH last AS (
	SELECT sequence, hash FROM entries WHERE run_id = $1::text ORDER BY sequence DESC LIMIT 1
), run AS (
	INSERT INTO runs (` + runColumns + `)
	SELECT $1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15
	WHERE $16::integer = (SELECT format FROM ledger) AND ` + syncsToDisk + `
		AND coalesce(
			(SELECT sequence + 1 = $17::bigint AND hash = ($25::text[])[1] FROM last), $17 = 1)
		AND NOT EXISTS (SELECT FROM answers WHERE caller = $18::text AND request_id = $19::bytea)
	` + updateRun + `
	RETURNING run_id
), answer AS (
	INSERT INTO answers (` + answerColumns + `)
	SELECT $18, $19, run_id, $20, $21 FROM run WHERE $19 IS NOT NULL
)
INSERT INTO entries (` + entryColumns + `)
SELECT run_id, $17 + n - 1, time, event, withheld_digest, previous_hash, hash, payload, withheld
FROM run, unnest($22::bigint[], $23::text[], $24::text[], $25::text[],
		$26::text[], $27::text[], $28::text[])
	WITH ORDINALITY AS e (time, event, withheld_digest, previous_hash, hash, payload, withheld, n)
ORDER BY n
RETURNING ` + postgresStamp

// commit sends the whole transaction at once, so that the lock is never held
// across a round trip.
func (e *postgresEngine) commit(ctx context.Context, batch []*pendingAppend) (stamps, error) {
	var written stamps
	var statements pgx.Batch
	statements.Queue(`BEGIN ISOLATION LEVEL READ COMMITTED`)
	statements.Queue(lockLedger)
	statements.Queue(`SELECT format, ` + syncsToDisk + ` FROM ledger`).QueryRow(checkWritable)
	for _, q := range batch {
		insert := statements.Queue(appendUnlessConflict, appendArgs(q.Append)...)
		insert.Query(func(rows pgx.Rows) error {
			q.conflict = !rows.Next()
			if q.conflict {
				return rows.Err()
			}
			return rows.Scan(&written)
		})
	}
	statements.Queue(`COMMIT`)
	err := e.send(ctx, &statements)
	return written, err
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
	return checkFormat(version, format)
}

// send runs statements on the writer's connection.
func (e *postgresEngine) send(ctx context.Context, statements *pgx.Batch) error {
	conn, err := e.writer.Conn(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	return conn.Raw(func(driver any) error {
		conn := driver.(*stdlib.Conn).Conn()
		err := e.failOnWarning(func() error { return conn.SendBatch(ctx, statements).Close() })
		if err != nil {
			// It is left in a failed transaction, perhaps with a server that was demoted.
			_ = conn.Close(ctx)
		}
		return err
	})
}

func appendArgs(a Append) []any {
	args := append(a.runRow(), format, a.Entries[0].Sequence)
	if answer := a.Answer; answer != nil {
		args = append(args,
			answer.Caller, []byte(answer.RequestID), blob(answer.Digest), blob(answer.Response))
	} else {
		args = append(args, nil, nil, nil, nil)
	}
	var times []int64
	var events, digests, previous, hashes, payloads, withheld []string
	for _, e := range a.Entries {
		times = append(times, nanos(e.Timestamp.AsTime()))
		events = append(events, e.Event)
		digests = append(digests, e.WithheldDigest)
		previous = append(previous, e.PreviousHash)
		hashes = append(hashes, e.Hash)
		payloads = append(payloads, e.Payload)
		withheld = append(withheld, e.Withheld)
	}
	return append(args, times, events, digests, previous, hashes, payloads, withheld)
}
