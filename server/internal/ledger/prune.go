package ledger

import (
	"context"
	"database/sql"
	"time"
)

// prunable holds for a run that has ended at $1, and was last active before $2.
const prunable = statusNow + ` <> 1 AND active < $2`

// pruneRuns is how many runs one transaction removes.
const pruneRuns = 100

// Prunable counts the runs that Prune would remove.
func (s *Snapshot) Prunable(ctx context.Context, before, now time.Time) (runs int64, err error) {
	const query = `SELECT count(*) FROM runs WHERE ` + prunable
	err = s.query(ctx, into(&runs), query, nanos(now), nanos(before))
	return runs, err
}

// Prune removes the runs that have ended at now and have no entry at or after
// before. Each goes whole, with its answers, so the rest verify as they did. It
// returns how many are gone, after an error too.
func (db *DB) Prune(ctx context.Context, before, now time.Time) (runs int64, err error) {
	after := ""
	for {
		ids, err := db.findPrunable(ctx, before, now, after)
		if err != nil || len(ids) == 0 {
			return runs, err
		}
		after = ids[len(ids)-1]

		began := time.Now()
		removed, err := db.remove(ctx, before, now, ids)
		if err != nil {
			return runs, err
		}
		runs += removed
		// SQLite's lock has no queue: without a pause, a server might never get it.
		time.Sleep(time.Since(began))
	}
}

// findPrunable returns the next ids after one. The search may be long, so it has no
// deadline and holds no lock.
func (db *DB) findPrunable(
	ctx context.Context, before, now time.Time, after string,
) (ids []string, err error) {
	const query = `SELECT run_id FROM runs WHERE ` + prunable + ` AND run_id > $3
		ORDER BY run_id LIMIT $4`
	args := []any{nanos(now), nanos(before), after, pruneRuns}
	err = forRows(ctx, db.readers, appendTo(&ids), query, args...)
	return ids, err
}

// remove asks again whether each run is prunable, since an outcome can still be
// recorded in a run that has ended.
func (db *DB) remove(ctx context.Context, before, now time.Time, ids []string) (int64, error) {
	chosen := `SELECT run_id FROM runs WHERE ` + prunable + `
		AND run_id IN ` + placeholders(3, len(ids))
	args := []any{nanos(now), nanos(before)}
	for _, id := range ids {
		args = append(args, id)
	}
	var runs int64
	err := db.transact(ctx, func(tx *sql.Tx) error {
		deleteFrom := func(table string) (sql.Result, error) {
			return tx.ExecContext(ctx, `DELETE FROM `+table+` WHERE run_id IN (`+chosen+`)`, args...)
		}
		const keepHead = `UPDATE ledger SET pruned = (` + headAcrossRuns + `)`
		if _, err := tx.ExecContext(ctx, keepHead); err != nil {
			return err
		}
		if _, err := deleteFrom("entries"); err != nil {
			return err
		}
		if _, err := deleteFrom("answers"); err != nil {
			return err
		}
		result, err := deleteFrom("runs")
		if err != nil {
			return err
		}
		runs, err = result.RowsAffected()
		return err
	})
	return runs, err
}
