// Package echo finds a secret in later text without keeping the secret.
//
// What is kept is a print: the secret's length and a keyed rolling hash of it, both
// encrypted. Without the key a print says nothing, and with it no more than a keyed
// digest does. The package is pure.
package echo

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha512"
	"encoding/binary"
	"encoding/hex"
	"math/bits"
	"slices"
	"strings"
)

const (
	// minKept is the length below which a secret gets no print: it is in any text.
	minKept = 3
	// minAnywhere is the length below which a secret is not sought inside a longer
	// word or number, where it would turn up by chance.
	minAnywhere = 6
	// maxWidths bounds the passes over a text. Past it, a secret is known by its
	// first 2^n bytes, which adds at most one pass for each n.
	maxWidths = 16
	// maxLength tells a print from one that was made under another key.
	maxLength = 1 << 26
)

// A Finder knows some secrets by their prints. It is not safe for concurrent use.
type Finder struct {
	block   cipher.Block
	base    uint64 // of the rolling hash
	parent  *Finder
	windows []*window
}

// A window holds the secrets that are known by the same number of bytes.
type window struct {
	width   int
	lengths map[uint64]int // by the hash of those bytes
}

// New returns a finder that knows no secret yet.
func New(key []byte) *Finder {
	keys := sha512.Sum512(key)
	block, _ := aes.NewCipher(keys[:32]) // fails only for another length
	return &Finder{block: block, base: 256 + binary.BigEndian.Uint64(keys[32:])%(modulus-256)}
}

// Fork returns a finder that knows what f does, and can learn more without changing f.
func (f *Finder) Fork() *Finder { return &Finder{block: f.block, base: f.base, parent: f} }

// Learn makes f find the secret in each of its usual spellings. It returns the prints
// that a later finder under the same key must [Finder.Recall] to do the same.
func (f *Finder) Learn(secret string) (prints []string) {
	for _, text := range spellings(secret) {
		width := f.widthFor(len(text))
		sum := hash(f.base, text[:width])
		if f.knows(width, len(text), sum) {
			continue
		}
		f.add(width, len(text), sum)
		if len(text) >= minKept {
			prints = append(prints, f.print(width, len(text), sum))
		}
	}
	return prints
}

func (f *Finder) print(width, length int, sum uint64) string {
	block := binary.BigEndian.AppendUint32(nil, uint32(width))
	block = binary.BigEndian.AppendUint32(block, uint32(length))
	block = binary.BigEndian.AppendUint64(block, sum)
	f.block.Encrypt(block, block)
	return hex.EncodeToString(block)
}

// Recall takes in a print from Learn. One that was made under another key finds nothing.
func (f *Finder) Recall(written string) {
	block, err := hex.DecodeString(written)
	if err != nil || len(block) != aes.BlockSize {
		return
	}
	f.block.Decrypt(block, block)
	width, length := binary.BigEndian.Uint32(block), binary.BigEndian.Uint32(block[4:])
	if 0 < width && width <= length && length <= maxLength {
		f.add(int(width), int(length), binary.BigEndian.Uint64(block[8:]))
	}
}

func (f *Finder) widthFor(length int) int {
	widths := 0
	for g := f; g != nil; g = g.parent {
		if g.window(length) != nil {
			return length
		}
		widths += len(g.windows)
	}
	if widths < maxWidths {
		return length
	}
	return 1 << (bits.Len(uint(length)) - 1)
}

func (f *Finder) window(width int) *window {
	i := slices.IndexFunc(f.windows, func(w *window) bool { return w.width == width })
	if i < 0 {
		return nil
	}
	return f.windows[i]
}

func (f *Finder) knows(width, length int, sum uint64) bool {
	for g := f; g != nil; g = g.parent {
		if w := g.window(width); w != nil && w.lengths[sum] >= length {
			return true
		}
	}
	return false
}

func (f *Finder) add(width, length int, sum uint64) {
	w := f.window(width)
	if w == nil {
		w = &window{width: width, lengths: map[uint64]int{}}
		f.windows = append(f.windows, w)
	}
	w.lengths[sum] = max(w.lengths[sum], length)
}

// Replace returns text with mark in the place of each secret. If that would more
// than double a long text, it returns the mark alone.
func (f *Finder) Replace(text, mark string) string {
	covered := f.cover(text)
	if covered == nil {
		return text
	}
	var out strings.Builder
	for i, secret := range covered {
		switch {
		case !secret:
			out.WriteByte(text[i])
		case i == 0 || !covered[i-1]:
			out.WriteString(mark)
		}
		if out.Len() > 2*len(text)+1024 {
			return mark
		}
	}
	// A secret that is known by its first bytes may be taken to end inside a character.
	return strings.ToValidUTF8(out.String(), "")
}

// cover says which bytes of text are part of a secret. It returns nil if none is.
func (f *Finder) cover(text string) (covered []bool) {
	for g := f; g != nil; g = g.parent {
		for _, w := range g.windows {
			marked := 0
			for start, sum := range hashes(f.base, text, w.width) {
				end := min(start+w.lengths[sum], len(text))
				if end == start || end-start < minAnywhere && (runsOn(text, start) || runsOn(text, end)) {
					continue
				}
				if covered == nil {
					covered = make([]bool, len(text))
				}
				for marked = max(marked, start); marked < end; marked++ {
					covered[marked] = true
				}
			}
		}
	}
	return covered
}

// runsOn reports whether a number or a word goes on across a position in text.
func runsOn(text string, at int) bool {
	if at == 0 || at == len(text) {
		return false
	}
	digit := func(c byte) bool { return '0' <= c && c <= '9' }
	letter := func(c byte) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }
	return digit(text[at-1]) && digit(text[at]) || letter(text[at-1]) && letter(text[at])
}
