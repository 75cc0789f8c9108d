package ledger

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"

	sqlite3 "modernc.org/sqlite/lib"

	pb "example.com/interlock/proto/interlock/v1"
)

// chunk is how many rows share an INSERT, when a batch has that many.
const chunk = 8

// An insert adds rows to a table, one at a time or a chunk.
type insert struct {
	one, many *sql.Stmt
	columns   int
}

func (e *sqliteEngine) prepare(ctx context.Context) (err error) {
	prepare := func(text string) (s *sql.Stmt) {
		if err == nil {
			s, err = e.writer.PrepareContext(ctx, text)
		}
		return s
	}
	// A failure drops the whole batch, and saying so spares SQLite a journal for the statement.
	into := func(table, columns, otherwise string) insert {
		n := strings.Count(columns, ",") + 1
		row := "(?" + strings.Repeat(", ?", n-1) + ")"
		text := "INSERT OR ROLLBACK INTO " + table + " (" + columns + ") VALUES " + row
		return insert{prepare(text + otherwise), prepare(text + strings.Repeat(", "+row, chunk-1) + otherwise), n}
	}
	e.version = prepare(`PRAGMA user_version`)
	e.last = prepare(`SELECT sequence, hash FROM entries WHERE run_id = ? ORDER BY sequence DESC LIMIT 1`)
	e.answered = prepare(`SELECT count(*) > 0 FROM answers WHERE caller = ? AND request_id = ?`)
	e.entries, e.answers = into("entries", entryColumns, ""), into("answers", answerColumns, "")
	e.newRuns, e.runs = into("runs", runColumns, ""), into("runs", runColumns, " "+updateRun)
	return err
}

// commit first takes it that each new run and request id is new, as nearly all are.
// If the tables' keys say otherwise, it starts again and looks each one up.
func (e *sqliteEngine) commit(ctx context.Context, batch []*queued) error {
	err := e.write(ctx, batch, false)
	if failed(err, sqlite3.SQLITE_CONSTRAINT) {
		return e.write(ctx, batch, true)
	}
	return err
}

// A writing is the transaction of one batch. After its first error it does nothing.
type writing struct {
	*sqliteEngine
	ctx   context.Context
	tx    *sql.Tx
	bound map[*sql.Stmt]*sql.Stmt // to the transaction
	held  map[insert][]any        // rows that wait for a chunk to fill
	heads map[string]*pb.Entry    // the batch's last entry of each run
	err   error
}

func (e *sqliteEngine) write(ctx context.Context, batch []*queued, wary bool) error {
	tx, err := e.begin(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	w := &writing{e, ctx, tx, map[*sql.Stmt]*sql.Stmt{}, map[insert][]any{}, map[string]*pb.Entry{}, nil}
	var version int
	if w.scan(e.version, nil, &version); w.err == nil {
		w.err = readable(version, format)
	}
	for _, q := range batch {
		if q.conflict = w.conflicts(q.Append, wary); !q.conflict {
			w.append(q.Append, wary)
		}
	}
	if w.flush(e.entries, e.answers, e.newRuns, e.runs); w.err != nil {
		return w.err
	}
	return tx.Commit()
}

func (w *writing) conflicts(a Append, wary bool) (conflict bool) {
	first := a.Entries[0]
	head := w.heads[first.RunId]
	if head == nil && (wary || first.Sequence > 1) {
		head = &pb.Entry{Hash: first.PreviousHash}
		w.scan(w.last, []any{first.RunId}, &head.Sequence, &head.Hash)
	}
	conflict = head != nil && (head.Sequence+1 != first.Sequence || head.Hash != first.PreviousHash)
	if wary && !conflict && a.Answer != nil {
		w.flush(w.answers)
		w.scan(w.answered, []any{a.Answer.Caller, []byte(a.Answer.RequestID)}, &conflict)
	}
	return conflict
}

func (w *writing) append(a Append, wary bool) {
	first := a.Entries[0]
	if first.Sequence == 1 && !wary {
		w.add(w.newRuns, a.runRow()...)
	} else {
		w.flush(w.newRuns) // it may be among them
		w.add(w.runs, a.runRow()...)
	}
	if answer := a.Answer; answer != nil {
		w.add(w.answers, answer.Caller, []byte(answer.RequestID), first.RunId, blob(answer.Digest), blob(answer.Response))
	}
	for _, e := range a.Entries {
		w.add(w.entries, e.RunId, int64(e.Sequence), nanos(e.Timestamp.AsTime()), e.Event, e.WithheldDigest, e.PreviousHash, e.Hash, e.Payload, e.Withheld)
		w.heads[e.RunId] = e
	}
}

func (w *writing) add(table insert, row ...any) {
	rows := append(w.held[table], row...)
	if len(rows) == chunk*table.columns {
		w.exec(table.many, rows)
		rows = rows[:0]
	}
	w.held[table] = rows
}

func (w *writing) flush(tables ...insert) {
	for _, table := range tables {
		for row := range slices.Chunk(w.held[table], table.columns) {
			w.exec(table.one, row)
		}
		delete(w.held, table)
	}
}

func (w *writing) statement(prepared *sql.Stmt) *sql.Stmt {
	if w.bound[prepared] == nil {
		w.bound[prepared] = w.tx.StmtContext(w.ctx, prepared)
	}
	return w.bound[prepared]
}

func (w *writing) exec(prepared *sql.Stmt, args []any) {
	if w.err == nil {
		_, w.err = w.statement(prepared).ExecContext(w.ctx, args...)
	}
}

// scan leaves the values alone if there is no row.
func (w *writing) scan(prepared *sql.Stmt, args []any, values ...any) {
	if w.err == nil {
		if w.err = w.statement(prepared).QueryRowContext(w.ctx, args...).Scan(values...); errors.Is(w.err, sql.ErrNoRows) {
			w.err = nil
		}
	}
}
