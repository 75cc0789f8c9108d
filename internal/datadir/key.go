package datadir

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"os"
)

// PublicKey reads a key that verifies exports, such as a PublicKeyFile.
func PublicKey(path string) (ed25519.PublicKey, error) {
	return readKey[ed25519.PublicKey](path, "public", x509.ParsePKIXPublicKey)
}

// preparePrivateKey returns the folder's signing key, which it creates if there is none.
func (d Dir) preparePrivateKey() (ed25519.PrivateKey, error) {
	path := d.privateKeyFile()
	_, fresh, err := ed25519.GenerateKey(nil)
	if err != nil {
		return nil, err
	}
	if err := createKey(path, "PRIVATE KEY", x509.MarshalPKCS8PrivateKey, fresh); err != nil {
		return nil, err
	}
	return readKey[ed25519.PrivateKey](path, "private", x509.ParsePKCS8PrivateKey)
}

// preparePublicKey writes the public half of key, or checks the one that is there.
func (d Dir) preparePublicKey(key ed25519.PrivateKey) error {
	path := d.PublicKeyFile()
	if err := createKey(path, "PUBLIC KEY", x509.MarshalPKIXPublicKey, key.Public()); err != nil {
		return err
	}
	public, err := PublicKey(path)
	if err != nil {
		return err
	}
	if !public.Equal(key.Public()) {
		return fmt.Errorf("%s does not belong to %s; move it away, keep it for older exports, "+
			"and the next start writes the right one", path, d.privateKeyFile())
	}
	return nil
}

func createKey(path, kind string, marshal func(any) ([]byte, error), key any) error {
	der, err := marshal(key)
	if err != nil {
		return err
	}
	return createOnce(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
}

func readKey[K any](path, kind string, parse func([]byte) (any, error)) (K, error) {
	var none K
	data, err := os.ReadFile(path)
	if err != nil {
		return none, err
	}
	if block, _ := pem.Decode(data); block != nil {
		parsed, _ := parse(block.Bytes)
		if key, ok := parsed.(K); ok {
			return key, nil
		}
	}
	return none, fmt.Errorf("%s is not an Ed25519 %s key in PEM form", path, kind)
}
