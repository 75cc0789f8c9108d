package screen

import (
	"strings"
	"unicode/utf8"
)

// A mark says what came between a letter and the one before it.
type mark = cell

const (
	edge   mark = 1 << (letterBits + iota) // a word may begin or end here
	closer                                 // > or ]
	colon
	opener // < or [
	fence  // <| or <<
	line
	clause // punctuation after which a command could begin
	stop   // the end of a sentence or a paragraph
	quote
	joint // what joins the parts of a name: a_b, a.b or aB
	code  // what prose does not have: a=b, a(b, a[b, a<B or {b

	allMarks = ^mark(1<<letterBits - 1)
)

// An effect is what one byte does to the reading of a text.
type effect struct {
	keep, add  cell  // which of the waiting marks stay; the marks and the letter to add
	carry      mark  // which then wait for the next byte
	cells      uint8 // 1 for a letter, else 0
	sameWord   int8  // all ones if the byte goes on with a word, else 0
	looksAhead bool
	_          [7]byte // a size of 16 is quicker to index
}

// An effectTable holds the effect of each byte after each other. Bytes that have
// the same bearing on the next share a row.
type effectTable [256]*[256]effect

func (t *effectTable) after(prev byte) *[256]effect { return t[prev] }

var effects = func() (table effectTable) {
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
	if !isCell(c) {
		add, drop := punctuation(prev, c)
		return effect{
			keep:       allMarks &^ drop,
			add:        edge | add,
			carry:      allMarks,
			looksAhead: c == '\\' || c == '%',
		}
	}
	e := effect{keep: allMarks, add: letterOf(c), cells: 1, sameWord: -1}
	switch {
	case isUpper(c) && isLower(prev): // camelCase
		e.add |= edge | joint
		e.sameWord = 0
	case isLetter(c) != isLetter(prev): // a digit may be a letter of this word, or none of it
		e.add |= edge
	}
	if prev == '<' && isLower(c) { // a tag, and no type's parameter
		e.keep &^= code
	}
	e.looksAhead = isUpper(c) && isCell(prev) && !isLower(prev)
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

// punctuation returns the marks that c leaves, and those before it that it undoes.
func punctuation(prev, c byte) (add, drop mark) {
	switch c {
	case ' ':
		if prev == '.' {
			return stop, joint
		}
		if isDigit(prev) || prev == '-' { // a timestamp, a dash or a bullet
			return clause, joint
		}
		return 0, joint
	case '\n', '\r':
		if prev == '.' || prev == '\n' {
			return stop | line | clause, joint | code
		}
		return line | clause, joint | code
	case ':':
		return colon | clause, 0
	case '>', ']':
		return closer | clause, 0
	case '<', '[', '|', '/':
		return bracket(prev, c)
	case '"', '\'', '`': // a string may hold prose, and ["a"] is no tag
		return quote | clause, opener | code
	case '(':
		if isLetter(prev) || prev == ']' {
			return code | clause, 0
		}
		return clause, 0
	case '=', '{':
		return code | clause, 0
	case '_':
		return joint, 0
	case '.':
		return joint | clause, 0
	case ',', ';', '!', '?', ')', '}', '*', '#', '\t':
		return clause, 0
	}
	return 0, 0
}

// bracket is punctuation for the bytes that may open a tag.
func bracket(prev, c byte) (add, drop mark) {
	switch {
	case c == '/' && prev == '<':
		return 0, code
	case c == '/':
		return 0, 0
	case prev == '<':
		return opener | fence | clause, code
	case c == '|':
		return clause, 0
	case isLetter(prev):
		return opener | code | clause, 0
	}
	return opener | clause, 0
}
