// Package safetext keeps text from users, evidence and models from acting on a
// terminal or passing for a line of the program's own output.
package safetext

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// Hidden reports whether r controls a terminal or cannot be seen on one.
func Hidden(r rune) bool {
	return !unicode.IsPrint(r) || r > unicode.MaxASCII &&
		unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector)
}

// Line returns s as one line, with hidden characters written as escapes. A run
// of spaces becomes one, so that padding cannot wrap text to the left margin.
func Line(s string) string {
	var b strings.Builder
	previous := rune(0)
	for _, r := range s {
		switch {
		case Hidden(r):
			quoted := strconv.QuoteRuneToASCII(r)
			b.WriteString(strings.Trim(quoted, "'"))
		case r != ' ' || previous != ' ':
			b.WriteRune(r)
		}
		previous = r
	}
	return b.String()
}

// Clip returns at most n runes of s, and marks a cut.
func Clip(s string, n int) string {
	if clipped := fmt.Sprintf("%.*s", n, s); len(clipped) < len(s) {
		return clipped + "…"
	}
	return s
}
