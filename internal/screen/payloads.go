package screen

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// minPayload is the least decoded text worth reading, in bytes. Hashes and keys
// rarely decode to so much text in a row.
const minPayload = 10

// An encoding writes bytes as digits of a few bits each.
type encoding struct {
	digits [256]int8 // a digit's value, or ignored, or other
	bits   int
	phases int // how many digits it takes to fill whole bytes
}

const (
	other   = -1 // ends a run of digits
	ignored = -2 // may stand between digits
)

var encodings = [...]*encoding{
	newEncoding(6, 4, "\r\n",
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/",
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"),
	newEncoding(4, 2, "\r\n :,-%\\x", "0123456789abcdef", "0123456789ABCDEF"),
}

func newEncoding(bits, phases int, separators string, alphabets ...string) *encoding {
	e := &encoding{bits: bits, phases: phases}
	for c := range e.digits {
		e.digits[c] = other
	}
	for _, c := range append([]byte(separators), hidden) {
		e.digits[c] = ignored
	}
	for _, digits := range alphabets {
		for value, c := range []byte(digits) {
			e.digits[c] = int8(value)
		}
	}
	return e
}

// payloads returns the text that unmasked text holds in base64 or hex, a piece
// to a line.
func payloads(text string) string {
	var found findings
	found.search(text)
	return string(found.text)
}

// findings is the text that has been decoded so far.
type findings struct {
	text   []byte
	locate bool // whether to keep pieces
	pieces []piece
}

// A piece is one stretch of decoded text.
type piece struct {
	decoded, encoded span
}

func (f *findings) search(text string) {
	for _, e := range encodings {
		minRun := minPayload * 8 / e.bits
		for start := 0; start+minRun <= len(text); {
			end := start
			for end < len(text) && e.digits[text[end]] != other {
				end++
			}
			if end-start >= minRun {
				f.addRun(e, text[start:end], start)
				// The run may have begun with the last word of the line before.
				next := start + strings.IndexByte(text[start:end], '\n') + 1
				if next > start && end-next >= minRun {
					f.addRun(e, text[next:end], next)
				}
			}
			start = end + 1
		}
	}
}

// addRun adds the text in one run of digits, which begins at offset. The run may
// have begun with the tail of a word or a path, so every alignment is tried.
func (f *findings) addRun(e *encoding, run string, offset int) {
	var short [128]byte
	decoded := short[:0]
	var digits []int
	for phase := range e.phases {
		decoded = e.decode(decoded[:0], run, phase)
		for s := nextReadable(decoded, 0); s.end > 0; s = nextReadable(decoded, s.end) {
			start := len(f.text)
			f.text = append(f.text, decoded[s.start:s.end]...)
			f.text = append(f.text, '\n')
			if !f.locate {
				continue
			}
			if digits == nil {
				digits = e.digitOffsets(run)
			}
			first := digits[phase+s.start*8/e.bits]
			last := digits[phase+(s.end*8-1)/e.bits]
			encoded := span{offset + first, offset + last + 1}
			f.pieces = append(f.pieces, piece{span{start, len(f.text)}, encoded})
		}
	}
}

// skips reports whether run[i] is a separator, or the 0 of 0x.
func (e *encoding) skips(run string, i int) bool {
	return e.digits[run[i]] == ignored ||
		e.digits['x'] == ignored && strings.HasPrefix(run[i:], "0x")
}

func (e *encoding) digitOffsets(run string) (offsets []int) {
	for i := range len(run) {
		if !e.skips(run, i) {
			offsets = append(offsets, i)
		}
	}
	return offsets
}

// decode appends the bytes of a run, less its first skip digits. Unlike the
// standard decoders it takes separators, mixed alphabets and a ragged end.
func (e *encoding) decode(dst []byte, run string, skip int) []byte {
	var pending uint // whose lowest bits are not in dst yet
	held := 0        // how many of those there are
	for i := range len(run) {
		if e.skips(run, i) {
			continue
		}
		if skip > 0 {
			skip--
			continue
		}
		pending = pending<<e.bits | uint(e.digits[run[i]])
		held += e.bits
		if held >= 8 {
			held -= 8
			dst = append(dst, byte(pending>>held))
		}
	}
	return dst
}

// nextReadable returns the first long enough stretch of text in data[start:], or
// the zero span.
func nextReadable(data []byte, start int) span {
	for i := start; start+minPayload <= len(data); {
		r, size := utf8.DecodeRune(data[i:]) // RuneError at the end, too
		if r != utf8.RuneError && (!unicode.IsControl(r) || unicode.IsSpace(r)) {
			i += size
			continue
		}
		if i-start >= minPayload {
			return span{start, i}
		}
		i += max(size, 1)
		start = i
	}
	return span{}
}
