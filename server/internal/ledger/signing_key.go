package ledger

import "context"

// SigningKey returns the public key that the ledger's servers sign with. The
// first caller's becomes that key.
func (db *DB) SigningKey(ctx context.Context, own []byte) (key []byte, err error) {
	const setIfUnset = `UPDATE ledger SET signing_key = $1 WHERE signing_key IS NULL`
	if _, err := db.exec(ctx, setIfUnset, own); err != nil {
		return nil, err
	}
	err = db.query(ctx, into(&key), `SELECT signing_key FROM ledger`)
	return key, err
}

// ReplaceSigningKey changes what SigningKey returns.
func (db *DB) ReplaceSigningKey(ctx context.Context, key []byte) error {
	_, err := db.exec(ctx, `UPDATE ledger SET signing_key = $1`, key)
	return err
}
