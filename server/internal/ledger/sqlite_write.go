package ledger

import (
	"context"
	"database/sql"
	"errors"
	"strings"

	sqlite3 "modernc.org/sqlite/lib"

	pb "example.com/interlock/proto/interlock/v1"
)

// chunk is the most rows that share an INSERT.
const chunk = 16

// An insert is the statements that add from 1 to chunk rows to a table.
type insert struct {
	columns int
	text    [chunk + 1]string
}

func newInsert(table, columns, otherwise string) *insert {
	in := &insert{columns: strings.Count(columns, ",") + 1}
	row := "(?" + strings.Repeat(", ?", in.columns-1) + ")"
	for n := 1; n <= chunk; n++ {
		// A failure drops the whole batch, and saying so spares SQLite a journal for the statement.
		in.text[n] = "INSERT OR ROLLBACK INTO " + table + " (" + columns + ") VALUES " + row + strings.Repeat(", "+row, n-1) + otherwise
	}
	return in
}

var (
	putEntries = newInsert("entries", entryColumns, "")
	putAnswers = newInsert("answers", answerColumns, "")
	putNewRuns = newInsert("runs", runColumns, "")
	putRuns    = newInsert("runs", runColumns, " "+updateRun)
)

// commit first takes it that each new run and request id is new, as nearly all are.
// If the tables' keys say otherwise, it starts again and looks each one up.
func (e *sqliteEngine) commit(ctx context.Context, batch []*queued) (stamps, error) {
	conn, err := e.writer.Conn(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { _ = conn.Close() }()
	if err = write(ctx, conn, batch, false); failed(err, sqlite3.SQLITE_CONSTRAINT) {
		err = write(ctx, conn, batch, true)
	}
	return nil, err
}

// A writing is the transaction of one batch. After its first error it does nothing.
// It is no sql.Tx, which would start a goroutine for itself and for each query.
type writing struct {
	ctx   context.Context
	conn  *sql.Conn
	wary  bool
	held  map[*insert][]any    // the values of rows that are not inserted yet
	heads map[string]*pb.Entry // the batch's last entry of each run
	err   error
}

func write(ctx context.Context, conn *sql.Conn, batch []*queued, wary bool) error {
	w := &writing{ctx: ctx, conn: conn, wary: wary, held: map[*insert][]any{}, heads: make(map[string]*pb.Entry, len(batch))}
	version, committed := 0, false
	defer func() {
		if !committed {
			_, _ = conn.ExecContext(ctx, `ROLLBACK`) // fails if SQLite has done so already
		}
	}()
	w.exec(`BEGIN IMMEDIATE`, nil)
	if w.scan(`PRAGMA user_version`, nil, &version); w.err == nil {
		w.err = readable(version, format)
	}
	for _, q := range batch {
		if q.conflict = w.conflicts(q.Append); !q.conflict {
			w.append(q.Append)
		}
	}
	w.flush(putEntries, putAnswers, putNewRuns, putRuns)
	w.exec(`COMMIT`, nil)
	committed = w.err == nil
	return w.err
}

func (w *writing) conflicts(a Append) (conflict bool) {
	first := a.Entries[0]
	head := w.heads[first.RunId]
	if head == nil && (w.wary || first.Sequence > 1) {
		head = &pb.Entry{Hash: first.PreviousHash}
		w.scan(`SELECT sequence, hash FROM entries WHERE run_id = ? ORDER BY sequence DESC LIMIT 1`, []any{first.RunId}, &head.Sequence, &head.Hash)
	}
	conflict = head != nil && (head.Sequence+1 != first.Sequence || head.Hash != first.PreviousHash)
	if w.wary && !conflict && a.Answer != nil {
		w.flush(putAnswers)
		w.scan(`SELECT count(*) > 0 FROM answers WHERE caller = ? AND request_id = ?`, []any{a.Answer.Caller, []byte(a.Answer.RequestID)}, &conflict)
	}
	return conflict
}

func (w *writing) append(a Append) {
	first := a.Entries[0]
	if first.Sequence == 1 && !w.wary {
		w.add(putNewRuns, a.runRow()...)
	} else {
		w.flush(putNewRuns) // it may be among them
		w.add(putRuns, a.runRow()...)
	}
	if answer := a.Answer; answer != nil {
		w.add(putAnswers, answer.Caller, []byte(answer.RequestID), first.RunId, blob(answer.Digest), blob(answer.Response))
	}
	for _, e := range a.Entries {
		w.add(putEntries, e.RunId, int64(e.Sequence), nanos(e.Timestamp.AsTime()), e.Event, e.WithheldDigest, e.PreviousHash, e.Hash, e.Payload, e.Withheld)
	}
	w.heads[first.RunId] = a.Entries[len(a.Entries)-1]
}

func (w *writing) add(into *insert, row ...any) {
	if w.held[into] = append(w.held[into], row...); len(w.held[into]) == chunk*into.columns {
		w.flush(into)
	}
}

func (w *writing) flush(inserts ...*insert) {
	for _, into := range inserts {
		if values := w.held[into]; len(values) > 0 {
			w.exec(into.text[len(values)/into.columns], values)
			w.held[into] = values[:0]
		}
	}
}

func (w *writing) exec(statement string, args []any) {
	if w.err == nil {
		_, w.err = w.conn.ExecContext(w.ctx, statement, args...)
	}
}

// scan leaves the values alone if there is no row.
func (w *writing) scan(query string, args []any, values ...any) {
	if w.err == nil {
		if w.err = w.conn.QueryRowContext(w.ctx, query, args...).Scan(values...); errors.Is(w.err, sql.ErrNoRows) {
			w.err = nil
		}
	}
}
