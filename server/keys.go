package server

import (
	"crypto/ed25519"
	"crypto/hkdf"
	"crypto/sha256"
)

// keys all come from the signing key, so replicas have one file to share.
type keys struct {
	secrets  []byte // for the digests that stand for secrets
	requests []byte // for the keys of stored answers
	sessions []byte // for the console's cookies
}

// deriveKeys must never change: open runs and stored answers depend on it.
func deriveKeys(signing ed25519.PrivateKey) keys {
	derive := func(purpose string) []byte {
		// It fails only for another length.
		key, _ := hkdf.Key(sha256.New, signing.Seed(), nil, "interlock "+purpose, sha256.Size)
		return key
	}
	return keys{
		secrets:  derive("secrets"),
		requests: derive("requests"),
		sessions: derive("sessions"),
	}
}
