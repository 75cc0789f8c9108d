package ledger

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"

	pb "example.com/interlock/proto/interlock/v1"
)

// chunk is how many entries share an INSERT, when a batch has that many.
const chunk = 8

func (e *sqliteEngine) prepare(ctx context.Context) (err error) {
	const (
		entryRow = `(?, ?, ?, ?, ?, ?, ?, ?, ?)`
		// A failure drops the whole batch, and saying so spares SQLite a journal for the statement.
		putEntry = `INSERT OR ROLLBACK INTO entries (` + entryColumns + `) VALUES ` + entryRow
		putRun   = `INSERT OR ROLLBACK INTO runs (` + runColumns + `) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) `
	)
	for statement, text := range map[**sql.Stmt]string{
		&e.version:    `PRAGMA user_version`,
		&e.last:       `SELECT sequence, hash FROM entries WHERE run_id = ? ORDER BY sequence DESC LIMIT 1`,
		&e.answered:   `SELECT count(*) > 0 FROM answers WHERE caller = ? AND request_id = ?`,
		&e.putEntry:   putEntry,
		&e.putEntries: putEntry + strings.Repeat(", "+entryRow, chunk-1),
		&e.putAnswer:  `INSERT OR ROLLBACK INTO answers (` + answerColumns + `) VALUES (?, ?, ?, ?, ?)`,
		&e.putRun:     putRun + updateRun,
		&e.newRun:     putRun + `ON CONFLICT DO NOTHING`,
	} {
		if *statement, err = e.writer.PrepareContext(ctx, text); err != nil {
			return err
		}
	}
	return nil
}

func (e *sqliteEngine) commit(ctx context.Context, batch []*queued) error {
	tx, err := e.begin(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	w := &writing{sqliteEngine: e, ctx: ctx, tx: tx, bound: map[*sql.Stmt]*sql.Stmt{}, heads: map[string]*pb.Entry{}}
	var version int
	if w.scan(e.version, nil, &version); w.err == nil {
		w.err = readable(version, format)
	}
	var entries []any
	for _, q := range batch {
		if q.conflict = !w.claim(q.Append); q.conflict {
			continue
		}
		if answer := q.Answer; answer != nil {
			w.exec(e.putAnswer, answer.Caller, []byte(answer.RequestID), q.Entries[0].RunId, blob(answer.Digest), blob(answer.Response))
		}
		for _, entry := range q.Entries {
			entries = append(entries, entry.RunId, int64(entry.Sequence), nanos(entry.Timestamp.AsTime()), entry.Event,
				entry.WithheldDigest, entry.PreviousHash, entry.Hash, entry.Payload, entry.Withheld)
			if w.heads[entry.RunId] = entry; len(entries) == chunk*entryValues {
				w.exec(e.putEntries, entries...)
				entries = entries[:0]
			}
		}
	}
	for row := range slices.Chunk(entries, entryValues) {
		w.exec(e.putEntry, row...)
	}
	if w.err != nil {
		return w.err
	}
	return tx.Commit()
}

const entryValues = 9

// A writing is the transaction of one batch. After its first error it does nothing.
type writing struct {
	*sqliteEngine
	ctx   context.Context
	tx    *sql.Tx
	bound map[*sql.Stmt]*sql.Stmt // to the transaction
	heads map[string]*pb.Entry    // the batch's last of each run, which may not be inserted yet
	err   error
}

// claim reports whether an append continues its run, and if so writes the run's row.
func (w *writing) claim(a Append) bool {
	var answered bool
	if a.Answer != nil {
		w.scan(w.answered, []any{a.Answer.Caller, []byte(a.Answer.RequestID)}, &answered)
	}
	first := a.Entries[0]
	if answered || first.Sequence == 1 { // a run that has entries has a row
		return !answered && w.exec(w.newRun, a.runRow()...)
	}
	head := w.heads[first.RunId]
	if head == nil {
		head = new(pb.Entry)
		w.scan(w.last, []any{first.RunId}, &head.Sequence, &head.Hash)
	}
	return head.Sequence+1 == first.Sequence && head.Hash == first.PreviousHash && w.exec(w.putRun, a.runRow()...)
}

func (w *writing) statement(prepared *sql.Stmt) *sql.Stmt {
	if w.bound[prepared] == nil {
		w.bound[prepared] = w.tx.StmtContext(w.ctx, prepared)
	}
	return w.bound[prepared]
}

// exec reports whether the statement changed a row.
func (w *writing) exec(prepared *sql.Stmt, args ...any) bool {
	var result sql.Result
	var rows int64
	if w.err == nil {
		result, w.err = w.statement(prepared).ExecContext(w.ctx, args...)
	}
	if w.err == nil {
		rows, w.err = result.RowsAffected()
	}
	return rows > 0
}

// scan leaves the values alone if there is no row.
func (w *writing) scan(prepared *sql.Stmt, args []any, values ...any) {
	if w.err == nil {
		if w.err = w.statement(prepared).QueryRowContext(w.ctx, args...).Scan(values...); errors.Is(w.err, sql.ErrNoRows) {
			w.err = nil
		}
	}
}
