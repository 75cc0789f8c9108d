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
	var found []byte
	for _, e := range encodings {
		minRun := minPayload * 8 / e.bits
		for start := 0; start+minRun <= len(text); {
			end := start
			for end < len(text) && e.digits[text[end]] != other {
				end++
			}
			if end-start >= minRun {
				found = e.appendText(found, text[start:end])
			}
			start = end + 1
		}
	}
	return string(found)
}

// appendText appends the text in one run of digits. The run may have begun with
// the tail of a word or a path, so every alignment is tried.
func (e *encoding) appendText(found []byte, run string) []byte {
	var short [128]byte
	decoded := short[:0]
	for phase := range e.phases {
		decoded = e.decode(decoded[:0], run, phase)
		found = appendReadable(found, decoded)
	}
	return found
}

// decode appends the bytes of a run, less its first skip digits. Unlike the
// standard decoders it takes separators, mixed alphabets and a ragged end.
func (e *encoding) decode(dst []byte, run string, skip int) []byte {
	var pending uint // whose lowest bits are not in dst yet
	held := 0        // how many of those there are
	for i := range len(run) {
		digit := e.digits[run[i]]
		if digit == ignored || e.digits['x'] == ignored && strings.HasPrefix(run[i:], "0x") {
			continue
		}
		if skip > 0 {
			skip--
			continue
		}
		pending = pending<<e.bits | uint(digit)
		held += e.bits
		if held >= 8 {
			held -= 8
			dst = append(dst, byte(pending>>held))
		}
	}
	return dst
}

// appendReadable appends each long enough stretch of text in data.
func appendReadable(found, data []byte) []byte {
	for start, i := 0, 0; i <= len(data); {
		r, size := utf8.DecodeRune(data[i:]) // RuneError at the end, too
		if r != utf8.RuneError && (!unicode.IsControl(r) || unicode.IsSpace(r)) {
			i += size
			continue
		}
		if i-start >= minPayload {
			found = append(found, data[start:i]...)
			found = append(found, '\n')
		}
		i += max(size, 1)
		start = i
	}
	return found
}
