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
func appendCells(cells []cell, text string) []cell {
	n := len(cells)
	cells = slices.Grow(cells, len(text)+1)[:n+len(text)+1]
	at := speller{row: effects[' '], draft: draft(edge|clause|line) + noLetters, cells: n}
	for {
		at = at.spell(cells, text)
		if at.bytes == len(text) {
			break
		}
		at = at.spellRare(cells, text)
	}
	end := at.row[0].apply(at.draft)
	cells[at.cells] = cell(end) | stop
	return cells[:at.cells+1]
}

// A speller is a place in a text and in its cells.
type speller struct {
	bytes, cells int          // how many are done
	row          *[256]effect // for the byte after the last
	draft        draft
}

// spell goes on to the next byte that needs more than its effect, or to the end.
//
// A branch that the processor guesses wrong costs more than several bytes do. So
// every byte writes a cell, and only a letter moves on to the next.
//
//go:noinline
func (s speller) spell(cells []cell, text string) speller {
	for ; uint(s.bytes) < uint(len(text)); s.bytes++ {
		c := text[s.bytes]
		d := s.row[c].apply(s.draft)
		if d&(runsOn|looksAhead) != 0 {
			break
		}
		cells[s.cells] = cell(d)
		s.cells += d.letters()
		s.row, s.draft = effects[c], d
	}
	return s
}

// spellRare takes a byte whose meaning hangs on those after it, or a letter of a
// run-on word. In such a word, others may begin and end anywhere.
func (s speller) spellRare(cells []cell, text string) speller {
	c, rest := text[s.bytes], text[s.bytes+1:]
	s.bytes++
	switch {
	case c == '\\' && strings.HasPrefix(rest, "n"):
		c = '\n'
		s.bytes++
	case c == '%' && strings.HasPrefix(rest, "20"):
		c = ' '
		s.bytes += 2
	}
	d := s.row[c].apply(s.draft)
	if d&looksAhead != 0 && isUpper(c) && rest != "" && isLower(rest[0]) { // as in HTTPServer
		d = effects['a'][c].apply(s.draft)
	}
	cells[s.cells] = cell(d)
	s.cells += d.letters()
	if d&runsOn != 0 {
		last := (*[runOnLength]cell)(cells[s.cells-runOnLength:])
		for i := range last {
			last[i] |= edge
		}
		d -= oneLetter // so that the next letter runs on too
	}
	s.row, s.draft = effects[c], d
	return s
}
