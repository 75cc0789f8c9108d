package datadir

import (
	"crypto/ed25519"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/hex"
	"slices"
)

// A Key is what stays of a signing key for good. Nothing in it can sign.
type Key struct {
	ID       string
	Public   ed25519.PublicKey
	Secrets  []byte // for the digests that stand for secrets
	Requests []byte // for the keys of stored answers
}

// Keys are a folder's current key and its retired ones. They are never changed.
type Keys struct {
	Signing  ed25519.PrivateKey // the current key
	Sessions []byte             // for the console's cookies
	All      []*Key             // newest first, so the current key leads
}

// KeyID returns the id of a public key: the first 8 bytes of its SHA-256, in hex.
func KeyID(public ed25519.PublicKey) string {
	sum := sha256.Sum256(public)
	return hex.EncodeToString(sum[:8])
}

// deriveKeys must never change what it derives: open runs and stored answers depend on it.
func deriveKeys(signing ed25519.PrivateKey, retired []*Key) *Keys {
	derive := func(purpose string) []byte {
		// It fails only for another length.
		key, _ := hkdf.Key(sha256.New, signing.Seed(), nil, "interlock "+purpose, sha256.Size)
		return key
	}
	public := signing.Public().(ed25519.PublicKey)
	current := &Key{
		ID:       KeyID(public),
		Public:   public,
		Secrets:  derive("secrets"),
		Requests: derive("requests"),
	}
	return &Keys{
		Signing:  signing,
		Sessions: derive("sessions"),
		All:      append([]*Key{current}, retired...),
	}
}

// generateKeys returns a new current key, ahead of the retired ones.
func generateKeys(retired []*Key) (*Keys, error) {
	_, signing, err := ed25519.GenerateKey(nil)
	if err != nil {
		return nil, err
	}
	return deriveKeys(signing, retired), nil
}

// Current returns the key for new runs and answers.
func (k *Keys) Current() *Key { return k.All[0] }

// Oldest returns the folder's first key.
func (k *Keys) Oldest() *Key { return k.All[len(k.All)-1] }

// Find returns the key with an id, or nil.
func (k *Keys) Find(id string) *Key {
	for _, key := range k.All {
		if key.ID == id {
			return key
		}
	}
	return nil
}

// Equal reports whether both have the same keys in the same order.
func (k *Keys) Equal(other *Keys) bool {
	return slices.EqualFunc(k.All, other.All, func(a, b *Key) bool { return a.ID == b.ID })
}

func (k *Keys) public() []ed25519.PublicKey {
	public := make([]ed25519.PublicKey, len(k.All))
	for i, key := range k.All {
		public[i] = key.Public
	}
	return public
}
