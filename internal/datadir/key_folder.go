package datadir

import (
	"crypto/ed25519"
	"errors"
	"fmt"
	"io/fs"
	"slices"
)

// Keys reads the folder's keys, and creates nothing.
func (d Dir) Keys() (*Keys, error) {
	keys, _, err := d.readKeyFiles()
	return keys, err
}

// readKeyFiles reads in the opposite order to a rotation's writes, so that it never pairs a
// new signing.key with an old signing.pub. Of signing.pub it asks only that the current key
// is there: an operator may take out a retired key, and a crash may leave an unused one.
func (d Dir) readKeyFiles() (*Keys, []ed25519.PublicKey, error) {
	keys, err := readPrivateKeys(d.privateKeyFile())
	if err != nil {
		return nil, nil, err
	}
	public, err := PublicKeys(d.PublicKeyFile())
	if err != nil {
		return nil, nil, err
	}
	isCurrent := func(key ed25519.PublicKey) bool { return key.Equal(keys.Current().Public) }
	if !slices.ContainsFunc(public, isCurrent) {
		return nil, nil, fmt.Errorf("%s does not belong to %s: it lacks key %s\n"+
			"hint: copy both files from the same server; or move it away, "+
			"keep it for older exports, and the next start writes the right one",
			d.PublicKeyFile(), d.privateKeyFile(), keys.Current().ID)
	}
	return keys, public, nil
}

// prepareKeys creates the key files that are missing, and reads them.
func (d Dir) prepareKeys() (*Keys, error) {
	fresh, err := generateKeys(nil)
	if err != nil {
		return nil, err
	}
	if err := createOnce(d.privateKeyFile(), encodePrivateKeys(fresh)); err != nil {
		return nil, err
	}
	keys, err := readPrivateKeys(d.privateKeyFile())
	if err != nil {
		return nil, err
	}
	if err := createOnce(d.PublicKeyFile(), encodePublicKeys(keys.public())); err != nil {
		return nil, err
	}
	return d.Keys()
}

// RotateKey makes a new key and retires the current one, unless check refuses the keys as
// they are. Wherever it stops, the folder still loads, and has every key that it had.
func (d Dir) RotateKey(check func(*Keys) error) (*Keys, error) {
	unlock, err := lockFolder(string(d))
	if err != nil {
		return nil, err
	}
	defer unlock()

	old, public, err := d.readKeyFiles()
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w\nhint: rotate the key in a server's data folder, "+
			"which has signing.key and signing.pub; if the key is lost, run interlock ledger rekey", err)
	}
	if err != nil {
		return nil, err
	}
	if err := check(old); err != nil {
		return nil, err
	}
	keys, err := generateKeys(old.All)
	if err != nil {
		return nil, err
	}

	// The public keys go first, so that nothing is signed which they cannot verify. They come
	// from their own file, so that one which an operator took out stays out.
	public = slices.Insert(public, 0, keys.Current().Public)
	if err := replace(d.PublicKeyFile(), encodePublicKeys(public)); err != nil {
		return nil, err
	}
	if err := replace(d.privateKeyFile(), encodePrivateKeys(keys)); err != nil {
		return nil, err
	}
	return keys, nil
}
