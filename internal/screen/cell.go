package screen

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// A cell is one letter of the text. Spaces and punctuation get no cell and only
// leave marks on the next, so a phrase has the same letters however it is
// spaced, and a word may be read across any of them.
type cell struct {
	letter uint8 // 1 to 26, or foreign
	before mark
}

const (
	foreign  = 0 // in no word of the grammar
	alphabet = 27
)

// A mark says what came between a letter and the one before it. Marks that
// close come first, because rules meet them in this order.
type mark uint8

const (
	closer mark = 1 << iota // > or ]
	colon
	opener // < or [
	fence  // <| or <<
	line
	clause // punctuation after which a command could begin
	stop   // the end of a sentence
	edge   // a word may begin or end here
)

// runOnLength is the length from which a word may be several with no spaces between.
const runOnLength = 10

// letters gives each byte's letter. I, l and 1 pass for one another, so they
// share one.
var letters = func() (table [256]uint8) {
	for c := range table {
		switch letter := standsFor(byte(c)); letter {
		case 0:
		case 'l':
			table[c] = 'i' - 'a' + 1
		default:
			table[c] = letter - 'a' + 1
		}
	}
	return table
}()

// appendCells appends the cells of unmasked text, then a foreign one that carries
// the last marks.
func appendCells(cells []cell, text string) []cell {
	cells = slices.Grow(cells, len(text)+1)
	marks := edge | clause | line
	wordStart := 0
	var prev byte
	for i := 0; i < len(text); prev, i = text[i], i+1 {
		c := text[i]
		if letters[c] == foreign && c < utf8.RuneSelf {
			m, extra := punctuation(prev, text[i:])
			marks |= edge | m
			i += extra
			continue
		}
		if isUpper(c) && (isLower(prev) || i+1 < len(text) && isLower(text[i+1])) {
			marks |= edge // camelCase
		}
		if marks != 0 {
			markRunOn(cells[wordStart:])
			wordStart = len(cells)
		}
		if isLetter(c) != isLetter(prev) {
			marks |= edge // a digit may be a letter of this word, or none of it
		}
		cells = append(cells, cell{letters[c], marks})
		marks = 0
	}
	markRunOn(cells[wordStart:])
	return append(cells, cell{foreign, marks | edge | stop})
}

// markRunOn lets words begin and end anywhere in a run-on word.
func markRunOn(word []cell) {
	if len(word) < runOnLength {
		return
	}
	for i := range word {
		word[i].before |= edge
	}
}

// punctuation returns the marks that the start of text leaves, and how many
// bytes past the first it takes up.
func punctuation(prev byte, text string) (m mark, extra int) {
	switch c := text[0]; c {
	case ' ':
		if prev == '.' || prev == '!' || prev == '?' {
			return stop, 0
		}
		if isDigit(prev) || prev == '-' { // a timestamp, a dash or a bullet
			return clause, 0
		}
	case '\n', '\r':
		if prev == '.' || prev == '!' || prev == '?' {
			return stop | line | clause, 0
		}
		return line | clause, 0
	case ':':
		return colon | clause, 0
	case '>', ']':
		return closer | clause, 0
	case '<', '[', '|':
		if prev == '<' {
			return opener | fence | clause, 0
		}
		if c == '|' {
			return clause, 0
		}
		return opener | clause, 0
	case '.', ',', ';', '!', '?', '"', '\'', '`', '(', ')', '{', '}', '*', '#', '=', '\t':
		return clause, 0
	case '\\':
		if strings.HasPrefix(text, `\n`) {
			return line | clause, 1
		}
	case '%':
		if strings.HasPrefix(text, "%20") {
			return 0, 2
		}
	}
	return 0, 0
}
