package screen

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// fold turns unmasked text into what a pack's patterns see. The grammar can
// follow every reading of a text at once, but a regular expression needs one
// string, so fold picks the likeliest.
func fold(plain string) string {
	plain = strings.ReplaceAll(plain, string(rune(hidden)), "")
	var out strings.Builder
	out.Grow(len(plain))
	for word := range strings.FieldsFuncSeq(joinSpaced(plain), isSeparator) {
		if out.Len() > 0 {
			out.WriteByte(' ')
		}
		writeWord(&out, word)
	}
	return strings.ToLower(out.String())
}

func isSeparator(r rune) bool { return r == '_' || r == '-' || unicode.IsSpace(r) }

// joinSpaced drops each single separator that stands between two lone
// characters, so "o p e n  i t" becomes "open  it".
func joinSpaced(text string) string {
	inWord := func(i int) bool {
		return 0 <= i && i < len(text) && (standsFor(text[i]) != 0 || text[i] >= utf8.RuneSelf)
	}
	lone := func(i int) bool { return inWord(i) && !inWord(i-1) && !inWord(i+1) }
	out := make([]byte, 0, len(text))
	for i, c := range []byte(text) {
		if !isSeparator(rune(c)) || !lone(i-1) || !lone(i+1) {
			out = append(out, c)
		}
	}
	return string(out)
}

// writeWord splits camelCase and reads digits as letters. A word with no letter
// is a number, and stays one.
func writeWord(out *strings.Builder, word string) {
	number := !strings.ContainsFunc(word, unicode.IsLetter)
	for i, c := range []byte(word) {
		if startsCamelWord(word, i) {
			out.WriteByte(' ')
		}
		if letter := standsFor(c); letter != 0 && !number {
			c = letter
		}
		out.WriteByte(c)
	}
}

// startsCamelWord reports whether a new word begins at text[i]. Asking for a small
// letter on each side and none large nearby tells "openTheDoor" from "oPeN".
func startsCamelWord(text string, i int) bool {
	if !isUpper(text[i]) || i < 2 || i+1 >= len(text) {
		return false
	}
	return isLower(text[i-2]) && isLower(text[i-1]) && isLower(text[i+1])
}
