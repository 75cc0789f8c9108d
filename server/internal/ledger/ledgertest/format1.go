package ledgertest

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/jackc/pgx/v5"
)

// Format1InPostgres makes at url the ledger of format 1 that a SQLite file holds. The schema
// is the file of PostgreSQL's first migration.
func Format1InPostgres(ctx context.Context, path, url, schema string) (err error) {
	create, err := os.ReadFile(schema)
	if err != nil {
		return err
	}
	from, err := sql.Open("sqlite", path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, from.Close()) }()
	to, err := pgx.Connect(ctx, url)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, to.Close(ctx)) }()

	const mark = `; COMMENT ON TABLE ledger IS 'Interlock ledger'; DELETE FROM ledger;
		ALTER TABLE ledger ALTER format SET DEFAULT 1`
	if _, err := to.Exec(ctx, string(create)+mark); err != nil {
		return err
	}
	for _, table := range []string{"ledger", "entries", "answers", "runs", "tokens", "packs"} {
		if err := copyTable(ctx, from, to, table); err != nil {
			return fmt.Errorf("%s: %w", table, err)
		}
	}
	return nil
}

func copyTable(ctx context.Context, from *sql.DB, to *pgx.Conn, table string) error {
	rows, err := from.QueryContext(ctx, `SELECT * FROM `+table)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	columns, err := rows.Columns()
	if err != nil {
		return err
	}
	next := func() ([]any, error) {
		if !rows.Next() {
			return nil, rows.Err()
		}
		row, pointers := make([]any, len(columns)), make([]any, len(columns))
		for i := range row {
			pointers[i] = &row[i]
		}
		err := rows.Scan(pointers...)
		for i, column := range columns {
			if slices.Contains([]string{"test", "one_call", "unfinished"}, column) {
				row[i] = row[i] != int64(0)
			}
		}
		return row, err
	}
	_, err = to.CopyFrom(ctx, pgx.Identifier{table}, columns, pgx.CopyFromFunc(next))
	return err
}
