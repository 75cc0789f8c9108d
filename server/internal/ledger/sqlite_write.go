package ledger

import (
	"context"
	"database/sql"
	"errors"
	"strings"

	sqlite3 "modernc.org/sqlite/lib"

	pb "example.com/interlock/proto/interlock/v1"
)

// maxInsertRows is the most rows that share an INSERT.
const maxInsertRows = 16

// An insert is the statements that add from 1 to maxInsertRows rows to a table.
type insert struct {
	columns int
	text    [maxInsertRows + 1]string
}

func newInsert(table, columns, onConflict string) *insert {
	in := &insert{columns: strings.Count(columns, ",") + 1}
	// A failure drops the whole batch, and saying so spares SQLite a journal for the statement.
	head := "INSERT OR ROLLBACK INTO " + table + " (" + columns + ") VALUES "
	row := "(?" + strings.Repeat(", ?", in.columns-1) + ")"
	for n := 1; n <= maxInsertRows; n++ {
		in.text[n] = head + row + strings.Repeat(", "+row, n-1) + onConflict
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
func (e *sqliteEngine) commit(ctx context.Context, batch []*pendingAppend) (stamps, error) {
	conn, err := e.writer.Conn(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { _ = conn.Close() }()
	optimistic := batchTx{ctx: ctx, conn: conn}
	err = optimistic.write(batch)
	if hasSQLiteCode(err, sqlite3.SQLITE_CONSTRAINT) {
		careful := batchTx{ctx: ctx, conn: conn, lookUpAll: true}
		err = careful.write(batch)
	}
	return nil, err
}

// A batchTx is the transaction of one batch. After its first error it does nothing.
// It is no sql.Tx, which would start a goroutine for itself and for each query.
type batchTx struct {
	ctx       context.Context
	conn      *sql.Conn
	lookUpAll bool                 // even the runs and request ids that should be new
	unflushed map[*insert][]any    // the values of rows that are not inserted yet
	heads     map[string]*pb.Entry // the batch's last entry of each run
	err       error
}

func (tx *batchTx) write(batch []*pendingAppend) error {
	tx.unflushed = map[*insert][]any{}
	tx.heads = make(map[string]*pb.Entry, len(batch))
	committed := false
	defer func() {
		if !committed {
			_, _ = tx.conn.ExecContext(tx.ctx, `ROLLBACK`) // fails if SQLite has done so already
		}
	}()
	tx.exec(`BEGIN IMMEDIATE`, nil)
	tx.checkFormat()
	for _, q := range batch {
		q.conflict = !tx.continuesRun(q.Entries[0]) || tx.isAnswered(q.Answer)
		if !q.conflict {
			tx.append(q.Append)
		}
	}
	tx.flush(putEntries, putAnswers, putNewRuns, putRuns)
	tx.exec(`COMMIT`, nil) // durable once it returns, since sqlite.go sets synchronous(FULL)
	committed = tx.err == nil
	return tx.err
}

func (tx *batchTx) checkFormat() {
	var version int
	tx.scan(`PRAGMA user_version`, nil, &version)
	if tx.err == nil {
		tx.err = checkFormat(version, format)
	}
}

// continuesRun reports whether an entry follows the last of its run, in the batch or
// in the ledger.
func (tx *batchTx) continuesRun(first *pb.Entry) bool {
	head := tx.heads[first.RunId]
	if head == nil {
		if first.Sequence <= 1 && !tx.lookUpAll {
			return true // if the run exists after all, its key fails the batch; see commit
		}
		const query = `SELECT sequence, hash FROM entries WHERE run_id = ?
			ORDER BY sequence DESC LIMIT 1`
		// With no row the sequence stays 0, so only a first entry continues the run.
		head = &pb.Entry{Hash: first.PreviousHash}
		tx.scan(query, []any{first.RunId}, &head.Sequence, &head.Hash)
	}
	return head.Sequence+1 == first.Sequence && head.Hash == first.PreviousHash
}

// isAnswered reports whether the request of an answer is found to have one already.
func (tx *batchTx) isAnswered(a *Answer) bool {
	if a == nil {
		return false
	}
	if !tx.lookUpAll {
		return false // if it has one after all, its key fails the batch; see commit
	}
	tx.flush(putAnswers)
	const query = `SELECT count(*) > 0 FROM answers WHERE caller = ? AND request_id = ?`
	var found bool
	tx.scan(query, []any{a.Caller, []byte(a.RequestID)}, &found)
	return found
}

func (tx *batchTx) append(a Append) {
	first := a.Entries[0]
	if first.Sequence == 1 && !tx.lookUpAll {
		tx.add(putNewRuns, a.runRow()...)
	} else {
		tx.flush(putNewRuns) // it may be among them
		tx.add(putRuns, a.runRow()...)
	}
	if answer := a.Answer; answer != nil {
		tx.add(putAnswers, answer.Caller, []byte(answer.RequestID), first.RunId,
			blob(answer.Digest), blob(answer.Response))
	}
	for _, e := range a.Entries {
		tx.add(putEntries, e.RunId, int64(e.Sequence), nanos(e.Timestamp.AsTime()), e.Event,
			e.WithheldDigest, e.PreviousHash, e.Hash, e.Payload, e.Withheld)
	}
	tx.heads[first.RunId] = a.Entries[len(a.Entries)-1]
}

func (tx *batchTx) add(into *insert, row ...any) {
	tx.unflushed[into] = append(tx.unflushed[into], row...)
	if len(tx.unflushed[into]) == maxInsertRows*into.columns {
		tx.flush(into)
	}
}

func (tx *batchTx) flush(inserts ...*insert) {
	for _, into := range inserts {
		if values := tx.unflushed[into]; len(values) > 0 {
			tx.exec(into.text[len(values)/into.columns], values)
			tx.unflushed[into] = values[:0]
		}
	}
}

func (tx *batchTx) exec(statement string, args []any) {
	if tx.err == nil {
		_, tx.err = tx.conn.ExecContext(tx.ctx, statement, args...)
	}
}

// scan leaves the values alone if there is no row.
func (tx *batchTx) scan(query string, args []any, values ...any) {
	if tx.err != nil {
		return
	}
	err := tx.conn.QueryRowContext(tx.ctx, query, args...).Scan(values...)
	if !errors.Is(err, sql.ErrNoRows) {
		tx.err = err
	}
}
