package ledger

import (
	"context"
	"database/sql"
	"errors"
	"strconv"
	"strings"
)

// A rowFunc is called for each row of a result.
type rowFunc func(*sql.Rows) error

// A queryFunc runs a query, on a DB or on a Snapshot.
type queryFunc func(ctx context.Context, each rowFunc, query string, args ...any) error

// errStopRows ends a query early, with no error.
var errStopRows = errors.New("enough rows")

// query calls each for every row of a result.
func (db *DB) query(ctx context.Context, each rowFunc, query string, args ...any) error {
	ctx, cancel := db.engine.withTimeout(ctx)
	defer cancel()
	return forRows(ctx, db.readers, each, query, args...)
}

// lookUp is query for a page at most, on the path of a decision.
func (db *DB) lookUp(ctx context.Context, each rowFunc, query string, args ...any) error {
	if _, local := db.engine.(*sqliteEngine); local && ctx.Err() == nil {
		ctx = context.WithoutCancel(ctx) // watching it would take longer than the query
	}
	return db.query(ctx, each, query, args...)
}

// A querier is a pool, a connection or a transaction.
type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// queryOn returns the queryFunc of a transaction.
func queryOn(tx *sql.Tx) queryFunc {
	return func(ctx context.Context, each rowFunc, query string, args ...any) error {
		return forRows(ctx, tx, each, query, args...)
	}
}

func forRows(ctx context.Context, from querier, each rowFunc, query string, args ...any) error {
	rows, err := from.QueryContext(ctx, query, storable(args)...)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		err := each(rows)
		if errors.Is(err, errStopRows) {
			break
		}
		if err != nil {
			return err
		}
	}
	return rows.Err()
}

// into scans a row, and leaves the values alone if a query has none.
func into(values ...any) rowFunc {
	return func(rows *sql.Rows) error { return rows.Scan(values...) }
}

// appendTo scans rows of one text each into a list.
func appendTo(list *[]string) rowFunc {
	return func(rows *sql.Rows) error {
		var text string
		err := rows.Scan(&text)
		*list = append(*list, text)
		return err
	}
}

// placeholders returns a list such as ($3, $4).
func placeholders(first, count int) string {
	list := make([]string, count)
	for i := range list {
		list[i] = "$" + strconv.Itoa(first+i)
	}
	return "(" + strings.Join(list, ", ") + ")"
}
