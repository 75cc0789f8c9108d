package ledger

import (
	"context"
	"database/sql"
	"slices"
	"strings"
)

// maxInsertRows is the most rows that share an INSERT.
const maxInsertRows = 16

// insert implements engine.
func (*sqliteEngine) insert(ctx context.Context, to execer, in insertion) (added int64, err error) {
	columns := len(in.kinds)
	// A failure drops the whole transaction, and saying so spares SQLite a journal for the statement.
	head := "INSERT OR ROLLBACK INTO " + in.name + " (" + in.columns + ") VALUES "
	row := "(?" + strings.Repeat(", ?", columns-1) + ")"
	statement, statementRows := "", 0
	for values := range slices.Chunk(in.values, maxInsertRows*columns) {
		if rows := len(values) / columns; rows != statementRows {
			statement = head + row + strings.Repeat(", "+row, rows-1) + " " + in.onConflict
			statementRows = rows
		}
		result, err := to.ExecContext(ctx, statement, values...)
		if err != nil {
			return 0, err
		}
		rows, _ := result.RowsAffected() // this driver always knows
		added += rows
	}
	return added, nil
}

// commit uses no sql.Tx, which would start a goroutine for itself and for each query.
func (e *sqliteEngine) commit(
	ctx context.Context, batch []*pendingAppend, shared *sharedRows,
) (stamps, error) {
	conn, err := e.writer.Conn(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { _ = conn.Close() }()
	committed := false
	defer func() {
		if !committed {
			_, _ = conn.ExecContext(ctx, `ROLLBACK`) // fails if SQLite has done so already
		}
	}()
	if _, err := conn.ExecContext(ctx, `BEGIN IMMEDIATE`); err != nil {
		return nil, err
	}
	if err := e.write(ctx, conn, batch, shared); err != nil {
		return nil, err
	}
	// Durable once it returns, since sqlite.go sets synchronous(FULL).
	_, err = conn.ExecContext(ctx, `COMMIT`)
	committed = err == nil
	return nil, err
}

// write is the inside of a batch's transaction.
func (e *sqliteEngine) write(
	ctx context.Context, conn *sql.Conn, batch []*pendingAppend, shared *sharedRows,
) error {
	var version int
	if err := forRows(ctx, conn, into(&version), `PRAGMA user_version`); err != nil {
		return err
	}
	if err := checkFormat(version); err != nil {
		return err
	}
	var head int64
	if err := forRows(ctx, conn, into(&head), headAcrossRuns); err != nil {
		return err
	}
	if err := markStale(ctx, conn, batch); err != nil {
		return err
	}
	if err := e.writeShared(ctx, conn, batch, shared); err != nil {
		return err
	}
	if err := e.addCalls(ctx, conn, batch, head); err != nil {
		return err
	}
	counts := insertion{table: openRunsTable, onConflict: addToOpenRuns}
	for _, q := range batch {
		if !q.conflict && q.opened != 0 {
			counts.values = append(counts.values, q.startedBy, q.opened)
		}
	}
	_, err := e.insert(ctx, conn, counts)
	return err
}

// writeShared holds a batch against its tallies and run keys, and changes them.
func (e *sqliteEngine) writeShared(
	ctx context.Context, conn *sql.Conn, batch []*pendingAppend, shared *sharedRows,
) error {
	if shared == nil {
		return nil
	}
	if err := markTaken(ctx, conn, batch); err != nil {
		return err
	}
	for _, read := range shared.reads() {
		scan := func(rows *sql.Rows) error { return read.scan(rows) }
		for _, key := range read.keys {
			if err := forRows(ctx, conn, scan, read.query+` WHERE key = ?`, key); err != nil {
				return err
			}
		}
	}
	changes, err := shared.apply(batch)
	if err != nil {
		return err
	}
	for _, in := range changes {
		if _, err := e.insert(ctx, conn, in); err != nil {
			return err
		}
	}
	return nil
}

// markStale marks the appends that do not follow the last call of their runs. A run's first
// is left to the keys of the table.
func markStale(ctx context.Context, conn *sql.Conn, batch []*pendingAppend) error {
	var values []any
	for i, q := range batch {
		if q.first != 1 {
			values = append(values, int64(i), q.runID, q.first, q.previousHash)
		}
	}
	const isStale = `(SELECT last_sequence + 1 = column3 AND hash = column4 FROM calls
		WHERE run_id = column2 ORDER BY first_sequence DESC LIMIT 1) IS NOT TRUE`
	return markWhere(ctx, conn, batch, isStale, values)
}

// markTaken marks, of the appends that may change shared rows, those that the keys of the
// table of calls would refuse.
func markTaken(ctx context.Context, conn *sql.Conn, batch []*pendingAppend) error {
	var values []any
	for i, q := range batch {
		if q.isShared() && (q.first == 1 || q.request != nil) {
			values = append(values, int64(i), q.runID, q.first, blob(q.request))
		}
	}
	const isTaken = `column3 = 1 AND EXISTS (SELECT 1 FROM calls WHERE run_id = column2)
		OR EXISTS (SELECT 1 FROM calls WHERE request = column4)`
	return markWhere(ctx, conn, batch, isTaken, values)
}

// markWhere marks a conflict in the appends that meet a condition. Each has four of the values,
// of which the first is its index in the batch.
func markWhere(
	ctx context.Context, conn *sql.Conn, batch []*pendingAppend, condition string, values []any,
) error {
	mark := func(rows *sql.Rows) error {
		var i int
		err := rows.Scan(&i)
		batch[i].conflict = true
		return err
	}
	const columns = 4
	for some := range slices.Chunk(values, maxInsertRows*columns) {
		query := `SELECT column1 FROM (VALUES (?, ?, ?, ?)` +
			strings.Repeat(`, (?, ?, ?, ?)`, len(some)/columns-1) + `) WHERE ` + condition
		if err := forRows(ctx, conn, mark, query, some...); err != nil {
			return err
		}
	}
	return nil
}

// addCalls inserts the appends that have no conflict so far, after a position. It marks those
// whose run or request id turns out to be there.
func (e *sqliteEngine) addCalls(
	ctx context.Context, conn *sql.Conn, batch []*pendingAppend, head int64,
) error {
	calls := insertion{table: callsTable, onConflict: keepFirst}
	calls.values = make([]any, 0, len(batch)*len(callsTable.kinds))
	position := head
	for _, q := range batch {
		if !q.conflict {
			position += q.entries()
			calls.values = q.appendValues(calls.values, position)
		}
	}
	added, err := e.insert(ctx, conn, calls)
	if err != nil || added == int64(calls.rows()) {
		return err
	}
	var runIDs []string
	err = forRows(ctx, conn, appendTo(&runIDs), `SELECT run_id FROM calls WHERE position > ?`, head)
	markAllBut(runIDs, batch)
	return err
}
