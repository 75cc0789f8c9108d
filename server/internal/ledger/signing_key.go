package ledger

import (
	"bytes"
	"context"
	"database/sql"
)

const selectSigningKey = `SELECT signing_key FROM ledger`

// SigningKey returns the public key that the ledger's servers sign with, or nil if it has
// had no server.
func (db *DB) SigningKey(ctx context.Context) (key []byte, err error) {
	err = db.query(ctx, into(&key), selectSigningKey)
	return key, err
}

// ChangeSigningKey records the key that choose returns in place of the one that it is
// given. No other writer, in any process, runs meanwhile, so choose must be quick.
func (db *DB) ChangeSigningKey(ctx context.Context, choose func(recorded []byte) ([]byte, error)) error {
	ctx, cancel := db.engine.withTimeout(ctx)
	defer cancel()
	return db.transact(ctx, func(tx *sql.Tx) error {
		var recorded []byte
		if err := forRows(ctx, tx, into(&recorded), selectSigningKey); err != nil {
			return err
		}
		chosen, err := choose(recorded)
		if err != nil || bytes.Equal(chosen, recorded) {
			return err
		}
		_, err = tx.ExecContext(ctx, `UPDATE ledger SET signing_key = $1`, chosen)
		return err
	})
}

// ReplaceSigningKey changes what SigningKey returns.
func (db *DB) ReplaceSigningKey(ctx context.Context, key []byte) error {
	return db.ChangeSigningKey(ctx, func([]byte) ([]byte, error) { return key, nil })
}
