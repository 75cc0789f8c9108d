package screen

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// hidden stands where an invisible character was. It is kept, not dropped,
// because it may split one word or be all that parts two.
const hidden = 0x00

// maxExpansion is the longest decomposition used, in bytes. A few ligatures
// stand for a whole phrase, and would multiply the work.
const maxExpansion = 8

// unmask undoes what Unicode can do to a Latin letter: accents, width and font
// variants, look-alikes and invisible characters. Case stays, since base64 and
// camelCase need it, and so do the letters of other scripts.
func unmask(text string) string {
	if isASCII(text) {
		return text
	}
	var out strings.Builder
	out.Grow(len(text))
	inTags := false
	for i, r := range text {
		if isTag(r) != inTags {
			// Text in tag characters is a message apart from the visible one.
			inTags = !inTags
			out.WriteByte('\n')
		}
		if r < utf8.RuneSelf {
			out.WriteRune(r)
			continue
		}
		parts := norm.NFKD.PropertiesString(text[i:]).Decomposition()
		_, alike := lookAlikes[r]
		if alike || parts == nil || len(parts) > maxExpansion {
			writePlain(&out, r)
			continue
		}
		for _, part := range string(parts) {
			writePlain(&out, part)
		}
	}
	return out.String()
}

func writePlain(out *strings.Builder, r rune) {
	ascii, alike := lookAlikes[r]
	switch {
	case alike:
		out.WriteByte(ascii)
	case r < utf8.RuneSelf:
		out.WriteRune(r)
	case isTag(r):
		out.WriteRune(r - tagBase)
	case unicode.IsMark(r):
	case r == utf8.RuneError, isInvisible(r):
		out.WriteByte(hidden)
	case unicode.IsLetter(r):
		out.WriteRune(r)
	default:
		// A symbol, as a bullet or an emoji, sets off what follows it.
		out.WriteByte('*')
	}
}

func isInvisible(r rune) bool {
	return unicode.In(r, unicode.Cf, unicode.Cc, unicode.Other_Default_Ignorable_Code_Point)
}

// The tag characters mirror printable ASCII. People cannot see them, and some
// models read them.
const tagBase = 0xE0000

func isTag(r rune) bool { return tagBase+' ' <= r && r <= tagBase+'~' }

func isASCII(text string) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}
