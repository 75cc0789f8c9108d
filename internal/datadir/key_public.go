package datadir

import (
	"crypto/ed25519"
	"crypto/x509"
	"fmt"
)

// PublicKeys reads the keys that verify exports, newest first, from a file such as a
// PublicKeyFile.
func PublicKeys(path string) ([]ed25519.PublicKey, error) {
	file, err := readPEM(path, "public")
	if err != nil {
		return nil, err
	}
	var keys []ed25519.PublicKey
	for i, block := range file.blocks {
		parsed, _ := x509.ParsePKIXPublicKey(block.Bytes)
		key, ok := parsed.(ed25519.PublicKey)
		switch {
		case !ok && i == 0:
			return nil, notAKeyError(path, "public")
		case !ok:
			return nil, fmt.Errorf("%s:%d: the block is not an Ed25519 public key", path, block.line)
		}
		keys = append(keys, key)
	}
	return keys, nil
}

// encodePublicKeys labels the keys if there are several, so that a person can find one.
func encodePublicKeys(keys []ed25519.PublicKey) []byte {
	var text []byte
	for _, key := range keys {
		if len(keys) > 1 {
			text = fmt.Appendf(text, "# key %s\n", KeyID(key))
		}
		der, _ := x509.MarshalPKIXPublicKey(key) // fails only for another type of key
		text = appendPEM(text, "PUBLIC KEY", der)
	}
	return text
}
