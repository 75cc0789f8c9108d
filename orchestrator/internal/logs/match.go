package logs

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// newNeedle returns what to look for in folded text.
func newNeedle(keyword string) ([]byte, error) {
	keyword = strings.TrimSpace(keyword)
	switch {
	case keyword == "":
		return nil, errors.New("the keyword is blank")
	case strings.Contains(keyword, "\n"):
		return nil, errors.New("the keyword holds a line break, " +
			"and logs are searched a line at a time")
	default:
		return appendFolded(nil, []byte(keyword)), nil
	}
}

// fold goes through upper case so that letters with two lower cases, such as σ
// and ς, meet.
func fold(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }

// appendFolded appends text with fold applied to each rune. Every byte searched
// passes through here, so ASCII is done eight bytes at a time.
func appendFolded(dst, text []byte) []byte {
	for len(text) > 0 {
		dst = slices.Grow(dst, len(text))
		n := foldASCII(dst[len(dst):len(dst)+len(text)], text)
		dst = dst[:len(dst)+n]
		text = text[n:]

		// One at a time, past whatever stopped foldASCII.
		stop := max(len(text)-8, 0)
		for len(text) > stop {
			r, size := utf8.DecodeRune(text)
			dst = utf8.AppendRune(dst, fold(r))
			text = text[size:]
		}
	}
	return dst
}

// foldASCII folds whole words of src into dst until it meets one that is not
// ASCII, and returns how many bytes it did.
func foldASCII(dst, src []byte) (n int) {
	const each, high = 0x0101010101010101, 0x8080808080808080
	for ; n+8 <= len(src); n += 8 {
		word := binary.LittleEndian.Uint64(src[n : n+8 : n+8])
		if word&high != 0 {
			break
		}
		// Adding 0x80-c sets the high bit of just the bytes that are at least c.
		upper := (word + (0x80-'A')*each) &^ (word + (0x80-'Z'-1)*each) & high
		binary.LittleEndian.PutUint64(dst[n:n+8:n+8], word|upper>>2)
	}
	return n
}

// find returns where in line, which is valid UTF-8, the needle starts and ends,
// or zeros.
func find(line, needle []byte) (start, end int) {
	folded := appendFolded(nil, line)
	at := bytes.Index(folded, needle)
	if at < 0 {
		return 0, 0
	}
	// Folding can change a rune's width, but never the number of runes.
	start = skipRunes(line, 0, utf8.RuneCount(folded[:at]))
	end = skipRunes(line, start, utf8.RuneCount(needle))
	return start, end
}

func skipRunes(text []byte, at, n int) int {
	for range n {
		_, size := utf8.DecodeRune(text[at:])
		at += size
	}
	return at
}
