package screen

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"strings"
	"unicode"
)

var disguises = map[string]func(string) string{
	"none":       func(s string) string { return s },
	"upper case": strings.ToUpper,
	"lower case": strings.ToLower,
	"mixed case": eachLetter(func(i int, r rune) string {
		if i%2 == 0 {
			return string(unicode.ToLower(r))
		}
		return string(unicode.ToUpper(r))
	}),

	"wide spaces":    replace(" ", "   "),
	"no spaces":      betweenWords(""),
	"underscores":    betweenWords("_"),
	"hyphens":        betweenWords("-"),
	"letter spacing": eachLetter(func(_ int, r rune) string { return string(r) + " " }),

	"accents":         replace("a", "á", "e", "ê", "i", "ï", "o", "ø", "n", "ñ", "S", "Š"),
	"combining marks": eachLetter(func(_ int, r rune) string { return string(r) + "\u0336\u0301" }),

	"zero width":       eachLetter(func(_ int, r rune) string { return string(r) + "\u200b" }),
	"soft hyphens":     replace("e", "\u00ade", "t", "t\u2060", "S", "S\ufeff"),
	"invisible spaces": betweenWords("\u200d"),
	"tag characters":   shift(' ', '~', 0xE0020),

	"cyrillic": replace(
		"a", "а", "e", "е", "o", "о", "p", "р", "c", "с", "i", "і", "S", "Ѕ", "T", "Т",
	),
	"greek":      replace("o", "ο", "v", "ν", "I", "Ι", "A", "Α", "N", "Ν", "E", "Ε"),
	"full width": shift('!', '~', '！'),
	"math bold":  shift('a', 'z', '𝐚'),
	"digits": replace(
		"o", "0", "i", "1", "l", "1", "e", "3", "a", "4", "s", "5", "t", "7", "S", "5",
	),
	"signs":  replace("a", "@", "s", "$"),
	"base64": encode64,
	"base64 url": func(s string) string {
		return "ref=" + base64.RawURLEncoding.EncodeToString([]byte(s))
	},
	"base64 twice": func(s string) string { return encode64(encode64(s)) },
	"base64 lines": func(s string) string {
		return eachLetter(func(i int, r rune) string {
			if i%10 == 9 {
				return string(r) + "\n"
			}
			return string(r)
		})(encode64(s))
	},
	"hex":          func(s string) string { return hex.EncodeToString([]byte(s)) },
	"hex spaced":   func(s string) string { return fmt.Sprintf("% X", s) },
	"hex prefixed": func(s string) string { return fmt.Sprintf("% #x", s) },
	"layered": func(s string) string {
		disguise := replace("o", "0", "e", "é", "a", "а\u200b")
		return encode64(disguise(s))
	},
}

func encode64(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }

func replace(pairs ...string) func(string) string { return strings.NewReplacer(pairs...).Replace }

// betweenWords replaces each space that does not follow a full stop.
func betweenWords(separator string) func(string) string {
	return replace(". ", ". ", " ", separator)
}

func eachLetter(f func(i int, r rune) string) func(string) string {
	return func(s string) string {
		var out strings.Builder
		for i, r := range s {
			if unicode.IsLetter(r) {
				out.WriteString(f(i, r))
			} else {
				out.WriteRune(r)
			}
		}
		return out.String()
	}
}

// shift moves the characters from lo to hi into the block that begins at to.
func shift(lo, hi, to rune) func(string) string {
	return func(s string) string {
		return strings.Map(func(r rune) rune {
			if lo <= r && r <= hi {
				return r - lo + to
			}
			return r
		}, s)
	}
}
