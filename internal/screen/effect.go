package screen

import (
	"strings"
	"unicode/utf8"
)

// A draft is the cell being made, in its low 16 bits, and above them a count of the
// letters in the word so far. One addition brings both up to date.
type draft uint32

const (
	oneLetter draft = 1 << 16
	runsOn          = 16 * oneLetter // what the count carries into
	countBits       = runsOn - oneLetter
	noLetters       = runsOn - runOnLength*oneLetter

	looksAhead draft = 1 << 30 // the byte's meaning hangs on those after it
	finished   draft = 1 << 31 // the byte is a letter
)

// letters returns 1 if the cell is finished, or else 0.
func (d draft) letters() int { return int(d / finished) }

// An effect is what one byte does to a draft. It adds no bit that it keeps, but for
// the count.
type effect struct{ keep, add draft }

func (e effect) apply(d draft) draft { return d&e.keep + e.add }

// effects holds the effect of each byte, by the byte before it. Bytes that have the
// same bearing on the next share a row.
var effects = func() (table [256]*[256]effect) {
	rows := make(map[byte]*[256]effect)
	for b := range table {
		prev := representative(byte(b))
		if rows[prev] == nil {
			rows[prev] = new([256]effect)
			for c := range rows[prev] {
				rows[prev][c] = effectOf(prev, byte(c))
			}
		}
		table[b] = rows[prev]
	}
	return table
}()

// representative returns the byte that stands for c where c came before another.
func representative(c byte) byte {
	switch {
	case isLower(c):
		return 'a'
	case isUpper(c):
		return 'A'
	case isDigit(c):
		return '0'
	case isCell(c):
		return '$'
	case c == '!' || c == '?':
		return '.'
	case strings.IndexByte(".-<]\n", c) >= 0:
		return c
	}
	return ' '
}

func isCell(c byte) bool { return standsFor(c) != 0 || c >= utf8.RuneSelf }

func effectOf(prev, c byte) effect {
	var e effect
	var add, drop mark
	switch {
	case !isCell(c):
		add, drop = punctuation(prev, c)
		add |= edge
		e.add = noLetters
	case isUpper(c) && isLower(prev): // camelCase
		add = edge | joint
		e.add = finished + noLetters + oneLetter
	default:
		if isLetter(c) != isLetter(prev) { // a digit may be a letter of this word, or none of it
			add = edge
		}
		if prev == '<' && isLower(c) { // a tag, and no type's parameter
			drop = code
		}
		e = effect{keep: countBits, add: finished + oneLetter}
	}
	e.add |= draft(add | letterOf(c))
	if !isCell(prev) { // its marks are still waiting for a letter
		e.keep |= draft(allMarks &^ drop &^ add)
	}
	if c == '\\' || c == '%' || isUpper(c) && isCell(prev) && !isLower(prev) {
		e.add |= looksAhead
	}
	return e
}

// letterOf returns the letter of a byte. I, l and 1 pass for one another, so they
// share one.
func letterOf(c byte) cell {
	switch letter := standsFor(c); letter {
	case 0:
		return foreign
	case 'l':
		return 'i' - 'a' + 1
	default:
		return cell(letter - 'a' + 1)
	}
}
