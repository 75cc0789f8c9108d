package screen

import (
	"encoding/binary"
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
	if asciiPrefix(text) == len(text) {
		return text
	}
	var out strings.Builder
	out.Grow(len(text))
	inTags := false
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if isTag(r) != inTags {
			// Text in tag characters is a message apart from the visible one.
			inTags = !inTags
			out.WriteByte('\n')
		}
		if r < utf8.RuneSelf {
			size = asciiPrefix(text)
			out.WriteString(text[:size])
		} else {
			writeDecomposed(&out, r, norm.NFKD.PropertiesString(text).Decomposition())
		}
		text = text[size:]
	}
	return out.String()
}

func writeDecomposed(out *strings.Builder, r rune, parts []byte) {
	if parts == nil || len(parts) > maxExpansion || lookAlikes[r] != 0 {
		writePlain(out, r)
		return
	}
	for _, part := range string(parts) {
		writePlain(out, part)
	}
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

// asciiPrefix returns how many bytes at the start of text are ASCII.
func asciiPrefix(text string) int {
	const highBits = 0x8080808080808080
	n := 0
	for n+8 <= len(text) && binary.LittleEndian.Uint64([]byte(text[n:n+8]))&highBits == 0 {
		n += 8
	}
	for n < len(text) && text[n] < utf8.RuneSelf {
		n++
	}
	return n
}
