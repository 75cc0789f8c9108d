package ledger

import (
	"context"
	"database/sql"
	"encoding/json"
)

// PutPack implements Store.
func (db *DB) PutPack(ctx context.Context, revision string, files map[string]string) error {
	data, err := json.Marshal(files)
	if err != nil {
		return err
	}
	const insert = `INSERT INTO packs VALUES ($1, $2) ON CONFLICT DO NOTHING`
	_, err = db.exec(ctx, insert, revision, string(data))
	return err
}

// Pack implements Store.
func (db *DB) Pack(ctx context.Context, revision string) (map[string]string, error) {
	return readPack(ctx, db.query, revision)
}

// PutBudgetPack implements Store.
func (db *DB) PutBudgetPack(ctx context.Context, name, revision string) error {
	const put = `INSERT INTO budget_packs VALUES ($1, $2) ON CONFLICT (name)
		DO UPDATE SET revision = excluded.revision WHERE budget_packs.revision <> excluded.revision`
	_, err := db.exec(ctx, put, name, revision)
	return err
}

// BudgetPacks implements Store.
func (db *DB) BudgetPacks(ctx context.Context) (map[string]string, error) {
	revisions := map[string]string{}
	err := db.query(ctx, func(rows *sql.Rows) error {
		var name, revision string
		err := rows.Scan(&name, &revision)
		revisions[name] = revision
		return err
	}, `SELECT name, revision FROM budget_packs`)
	return revisions, err
}

func readPack(ctx context.Context, query queryFunc, revision string) (map[string]string, error) {
	var data []byte
	err := query(ctx, into(&data), `SELECT files FROM packs WHERE revision = $1`, revision)
	if err != nil || data == nil {
		return nil, err
	}
	var files map[string]string
	err = json.Unmarshal(data, &files)
	return files, err
}
