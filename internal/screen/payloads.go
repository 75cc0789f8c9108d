package screen

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// minPayload is the least decoded text worth reading, in bytes. Hashes and keys
// rarely decode to so much text in a row.
const minPayload = 10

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
		for run := e.nextRun(text, 0); run.end > 0; run = e.nextRun(text, run.end) {
			digits := text[run.start:run.end]
			if !e.mayHoldText(digits) {
				continue
			}
			f.addRun(e, digits, run.start, e.phases)
			// The run may have begun with the last word of the line before.
			if second := strings.IndexByte(digits, '\n') + 1; second > 0 {
				f.addRun(e, digits[second:], run.start+second, 1)
			}
		}
	}
}

// addRun adds the text in one run of digits, which begins at offset. A run may
// begin with the tail of a word or a path, so it is read at a number of alignments.
func (f *findings) addRun(e *encoding, run string, offset, phases int) {
	var short [128]byte
	decoded := short[:0]
	var digits []int
	for phase := range phases {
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
