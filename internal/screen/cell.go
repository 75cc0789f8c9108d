package screen

import (
	"slices"
	"strings"
)

// A cell is one letter of the text, with the marks that came before it. Spaces and
// punctuation get no cell and only leave marks on the next, so a phrase has the
// same letters however it is spaced, and a word may be read across any of them.
type cell uint16

const (
	foreign  = 0 // a letter that is in no word of the grammar; the others are 1 to 26
	alphabet = 27

	letterBits = 5
)

func (c cell) letter() uint8       { return uint8(c) & (1<<letterBits - 1) }
func (c cell) has(marks mark) bool { return c&marks != 0 }

// runOnLength is the length from which a word may be several with no spaces between.
const runOnLength = 10

// appendCells appends the cells of unmasked text, then a foreign one that carries
// the last marks.
//
// Its loop has no branch that ordinary text often takes, since a wrong guess costs a
// processor more than several bytes do. So every byte writes a cell, and only a
// letter moves on to the next.
func appendCells(cells []cell, text string) []cell {
	n := len(cells)
	cells = slices.Grow(cells, len(text)+1)[:n+len(text)+1]
	marks := edge | clause | line
	length := 0 // of the word so far
	next := effects.after(' ')
	for i := 0; i < len(text); i++ {
		c := text[i]
		e := &next[c]
		if e.looksAhead {
			var extra int
			e, c, extra = lookAhead(next, text[i:])
			i += extra
		}
		next = effects.after(c)

		marks = marks&e.keep | e.add
		cells[n] = marks
		n += int(e.cells)
		marks &= e.carry
		length = length&int(e.sameWord) + int(e.cells)
		if length >= runOnLength {
			markRunOn(cells[n-length : n])
		}
	}
	cells[n] = marks | edge | stop
	return cells[:n+1]
}

// lookAhead returns the effect of the first byte of text, the byte that it counts
// as, and how many more it takes up.
func lookAhead(next *[256]effect, text string) (e *effect, c byte, extra int) {
	switch c = text[0]; {
	case strings.HasPrefix(text, `\n`):
		return &next['\n'], '\n', 1
	case strings.HasPrefix(text, "%20"):
		return &effects.after(' ')[' '], ' ', 2
	case isUpper(c) && len(text) > 1 && isLower(text[1]): // as the S in HTTPServer
		return &effects.after('a')[c], c, 0
	}
	return &next[c], c, 0
}

// markRunOn lets words begin and end anywhere in a run-on word, which has just
// grown by a letter.
func markRunOn(word []cell) {
	if len(word) > runOnLength {
		word = word[len(word)-1:]
	}
	for i := range word {
		word[i] |= edge
	}
}
