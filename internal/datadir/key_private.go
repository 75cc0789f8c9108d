package datadir

import (
	"bytes"
	"crypto/ed25519"
	"crypto/sha256"
	"crypto/x509"
	"fmt"
	"slices"
)

// signing.key holds the current private key in PKCS #8, and then a block for each retired
// key, newest first. That block has four parts of one size: the public key, the key for
// secrets, the key for requests, and the SHA-256 of those three.
const (
	retiredType = "INTERLOCK RETIRED KEY"
	partBytes   = 32
)

// countComment opens a file of several keys. Without it, a copy that stopped between two
// blocks would load, and the keys that it lacks would be taken for lost.
const countComment = "# keys in this file: %d"

func readPrivateKeys(path string) (*Keys, error) {
	file, err := readPEM(path, "private")
	if err != nil {
		return nil, err
	}
	parsed, _ := x509.ParsePKCS8PrivateKey(file.blocks[0].Bytes)
	signing, ok := parsed.(ed25519.PrivateKey)
	if !ok {
		return nil, notAKeyError(path, "private")
	}
	var retired []*Key
	for _, block := range file.blocks[1:] {
		key, ok := decodeRetired(block)
		if !ok {
			return nil, fmt.Errorf("%s:%d: the block is not a retired key, or was changed; "+
				"copy the file again", path, block.line)
		}
		retired = append(retired, key)
	}
	for _, comment := range file.comments {
		var count int
		_, err := fmt.Sscanf(comment, countComment, &count)
		if err == nil && count != len(file.blocks) {
			return nil, fmt.Errorf("%s should hold %d keys and holds %d, so it was cut short or edited; "+
				"copy the file again", path, count, len(file.blocks))
		}
	}
	return deriveKeys(signing, retired), nil
}

func encodePrivateKeys(keys *Keys) []byte {
	var text []byte
	if len(keys.All) > 1 {
		text = fmt.Appendf(text, countComment+"\n", len(keys.All))
	}
	der, _ := x509.MarshalPKCS8PrivateKey(keys.Signing) // fails only for another type of key
	text = appendPEM(text, "PRIVATE KEY", der)
	for _, key := range keys.All[1:] {
		text = appendPEM(text, retiredType, encodeRetired(key))
	}
	return text
}

func encodeRetired(key *Key) []byte {
	parts := slices.Concat([]byte(key.Public), key.Secrets, key.Requests)
	sum := sha256.Sum256(parts)
	return append(parts, sum[:]...)
}

func decodeRetired(block pemBlock) (key *Key, ok bool) {
	if block.Type != retiredType || len(block.Bytes) != 4*partBytes {
		return nil, false
	}
	parts := slices.Collect(slices.Chunk(block.Bytes, partBytes))
	key = &Key{ID: KeyID(parts[0]), Public: parts[0], Secrets: parts[1], Requests: parts[2]}
	return key, bytes.Equal(encodeRetired(key), block.Bytes)
}
