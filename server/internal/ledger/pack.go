package ledger

import (
	"context"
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
