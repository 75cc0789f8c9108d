package redact

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// separator is what stands between two groups of a card or an IBAN. Where several stand
// together, as in " - ", the greatest names them.
type separator uint8

const (
	noSeparator separator = iota
	space
	dash
	dot
	lineBreak
)

const (
	maxSpaces = 4  // more make columns, not groups
	maxIndent = 40 // of a wrapped line
)

// escapedSeparators are those of JSON text, URLs, HTML and quoted-printable mail.
var escapedSeparators = []struct {
	text string
	kind separator
}{
	{`\r\n`, lineBreak}, {`\n`, lineBreak}, {`\t`, space}, {`\u00a0`, space}, {`\u2009`, space},
	{`\u202f`, space}, {`\u2013`, dash}, {"%20", space}, {"&nbsp;", space},
	{"=\r\n", lineBreak}, {"=\n", lineBreak},
}

// separatorAt returns the end and the kind of the separator at i, or i and noSeparator.
func separatorAt(text string, i int) (end int, kind separator) {
	end = i
	for spaces := maxSpaces; spaces >= 0; {
		width, next := separatorCharAt(text, end)
		if kind == lineBreak && at(text, end) == '>' { // quoted mail
			width, next = 1, space
		}
		switch {
		case next == noSeparator:
			return end, kind
		case next == space && kind != dot:
			spaces--
		case next == lineBreak && kind != lineBreak:
			spaces = maxIndent
		case next == dash && kind <= space, next == dot && kind == noSeparator:
		default: // a blank line, the end of a sentence, a bullet
			return i, noSeparator
		}
		end, kind = end+width, max(kind, next)
	}
	return i, noSeparator
}

func separatorCharAt(text string, i int) (width int, kind separator) {
	c := at(text, i)
	switch c {
	case ' ', '\t':
		return 1, space
	case '+': // a space in a URL's query
		if alphanumeric.has(at(text, i-1)) {
			return 1, space
		}
	case '-':
		return 1, dash
	case '.':
		return 1, dot
	case '\n':
		return 1, lineBreak
	case '\r':
		if at(text, i+1) == '\n' {
			return 2, lineBreak
		}
		return 1, lineBreak
	case '\\', '%', '&', '=':
		for _, s := range escapedSeparators {
			if c == s.text[0] && strings.EqualFold(clip(text, i, len(s.text))[i:], s.text) {
				return len(s.text), s.kind
			}
		}
	}
	if c < utf8.RuneSelf {
		return 0, noSeparator
	}
	r, width := utf8.DecodeRuneInString(text[i:])
	switch {
	case unicode.In(r, unicode.Zs, unicode.Cf): // with the invisible ones that a paste brings along
		return width, space
	case unicode.Is(unicode.Pd, r), r == '−', r == 'ー':
		return width, dash
	case r == '．', r == '·':
		return width, dot
	}
	return 0, noSeparator
}

// mayBeInSeparator reports whether any separator has this byte.
func mayBeInSeparator(c byte) bool {
	for _, s := range escapedSeparators {
		if oneOf(s.text, c) || hex.has(c) && oneOf(s.text, c|0x20) {
			return true
		}
	}
	return c >= utf8.RuneSelf || oneOf(" \t+-.\r\n>", c)
}
