// Package echo finds a secret in later text without keeping the secret.
//
// What is kept is a fingerprint: the secret's length, a digest of it, and a short hash of
// its first bytes that says where to try the digest, all encrypted. Without the key a
// fingerprint says nothing. With it, guesses can be tested, the first bytes apart.
//
// The package is pure.
package echo

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/binary"
	"encoding/hex"
	"slices"
)

const (
	// minKept is the length below which a secret gets no fingerprint: it is in any text.
	minKept = 3
	// anchorBytes is how many of a secret's first bytes its anchor is made from. A
	// shorter secret is not sought inside a longer word or number, where it would turn
	// up by chance.
	anchorBytes = 6
)

// A Finder knows some secrets by their fingerprints. It is not safe for concurrent use.
type Finder struct {
	block      cipher.Block
	multiplier uint64 // of the anchors' hash
	parent     *Finder

	widths  [anchorBytes + 1]bool // of the anchors that it has
	lengths map[anchor][]int      // of the secrets that begin so
	digests map[digest]bool
}

// An anchor is 24 bits of a hash of some first bytes, and a digest is 80 of the whole.
type (
	anchor uint32
	digest [10]byte
)

// New returns a finder that knows no secret yet.
func New(key []byte) *Finder {
	keys := sha512.Sum512(key)
	block, _ := aes.NewCipher(keys[:32]) // fails only for another length
	return &Finder{block: block, multiplier: binary.BigEndian.Uint64(keys[32:]) | 1}
}

// Fork returns a finder that knows what f does, and can learn more without changing f.
func (f *Finder) Fork() *Finder {
	return &Finder{block: f.block, multiplier: f.multiplier, parent: f}
}

func (f *Finder) anchorOf(first string) anchor {
	packed := uint64(1)
	for i := range len(first) {
		packed = packed<<8 | uint64(first[i])
	}
	return anchor(packed * f.multiplier >> 40)
}

func digestOf(text string) digest {
	sum := sha256.Sum256([]byte(text))
	return digest(sum[:len(digest{})])
}

// Learn makes f find the secret. It returns the fingerprints that a later finder under
// the same key must [Finder.Recall] to do the same.
func (f *Finder) Learn(secret string) (fingerprints []string) {
	for _, text := range spellings(secret) {
		sum := digestOf(text)
		if f.knows(sum) {
			continue
		}
		start := f.anchorOf(text[:min(len(text), anchorBytes)])
		f.add(start, len(text), sum)
		if len(text) >= minKept {
			fingerprints = append(fingerprints, f.encrypt(start, len(text), sum))
		}
	}
	return fingerprints
}

// encrypt makes one block of an anchor, 24 bits of length and a digest.
func (f *Finder) encrypt(start anchor, length int, sum digest) string {
	head := binary.BigEndian.AppendUint64(nil, uint64(start)<<24|uint64(length))
	block := append(head[2:], sum[:]...)
	f.block.Encrypt(block, block)
	return hex.EncodeToString(block)
}

// Recall takes in a fingerprint from Learn. One that was made under another key finds nothing.
func (f *Finder) Recall(fingerprint string) {
	block, err := hex.DecodeString(fingerprint)
	if err != nil || len(block) != aes.BlockSize {
		return
	}
	f.block.Decrypt(block, block)
	head := binary.BigEndian.Uint64(block) >> 16
	start := anchor(head >> 24)
	length := int(head & (1<<24 - 1))
	f.add(start, length, digest(block[6:]))
}

func (f *Finder) knows(sum digest) bool {
	return f != nil && (f.digests[sum] || f.parent.knows(sum))
}

func (f *Finder) add(start anchor, length int, sum digest) {
	if f.digests == nil {
		f.lengths = map[anchor][]int{}
		f.digests = map[digest]bool{}
	}
	if !slices.Contains(f.lengths[start], length) {
		f.lengths[start] = append(f.lengths[start], length)
	}
	f.widths[min(length, anchorBytes)] = true
	f.digests[sum] = true
}
