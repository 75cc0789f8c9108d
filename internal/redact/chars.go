package redact

import "strings"

// class is a set of ASCII characters.
type class uint16

const (
	digits class = 1 << iota
	upper
	lower
	hexLetters
	underscore
	hyphen
	period
	plusSlash
	equals
	tilde
	percent

	letters      = upper | lower
	alphanumeric = letters | digits
	hex          = digits | hexLetters
	word         = alphanumeric | underscore
	base64URL    = word | hyphen
	base64Std    = alphanumeric | plusSlash | equals
	anyToken     = base64URL | base64Std | period | tilde | percent
)

var classes = func() (table [256]class) {
	for c, members := range map[class]string{
		digits:     "0123456789",
		upper:      "ABCDEFGHIJKLMNOPQRSTUVWXYZ",
		lower:      "abcdefghijklmnopqrstuvwxyz",
		hexLetters: "abcdefABCDEF",
		underscore: "_",
		hyphen:     "-",
		period:     ".",
		plusSlash:  "+/",
		equals:     "=",
		tilde:      "~",
		percent:    "%",
	} {
		for _, member := range members {
			table[member] |= c
		}
	}
	return table
}()

func (c class) has(b byte) bool { return classes[b]&c != 0 }

// skip returns the end of the run of c that starts at i.
func (c class) skip(text string, i int) int {
	for i < len(text) && c.has(text[i]) {
		i++
	}
	return i
}

// classesOf returns the classes that have a character in text.
func classesOf(text string) (seen class) {
	for i := range len(text) {
		seen |= classes[text[i]]
	}
	return seen
}

// at returns a byte of text, or zero outside it.
func at(text string, i int) byte {
	if uint(i) < uint(len(text)) {
		return text[i]
	}
	return 0
}

// clip cuts text off n bytes after i, to bound a search.
func clip(text string, i, n int) string { return text[:min(i+n, len(text))] }

func oneOf(set string, c byte) bool { return strings.IndexByte(set, c) >= 0 }

func toUpper(c byte) byte {
	if lower.has(c) {
		return c - 'a' + 'A'
	}
	return c
}

// startsWord reports whether no letter or digit comes before i, other than an escape's.
func startsWord(text string, i int) bool {
	return !alphanumeric.has(at(text, i-1)) || afterEscape(text, i)
}

// afterEscape reports whether an escape ends at i: \n, %3D, \x20, \u003e, or a terminal's colour.
func afterEscape(text string, i int) bool {
	last := at(text, i-1)
	if at(text, i-2) == '\\' {
		return oneOf("nrtfbv", last)
	}
	if last == 'm' {
		return digits.has(at(text, i-2)) && (oneOf("[;", at(text, i-3)) || oneOf("[;", at(text, i-4)))
	}
	if !hex.has(last) || !hex.has(at(text, i-2)) {
		return false
	}
	return at(text, i-3) == '%' || strings.HasSuffix(text[:i-2], `\x`) ||
		at(text, i-6) == '\\' && text[i-5] == 'u'
}

// moreHex reports whether the characters from i on, in the direction of step, read as more of a
// hexadecimal number. A few letters do not, since "card" and "visa" end in some.
func moreHex(text string, i, step int) bool {
	const longestInWords = 5
	for n := 0; hex.has(at(text, i)); n++ {
		if step < 0 && afterEscape(text, i+1) {
			return false
		}
		if digits.has(text[i]) || n == longestInWords {
			return true
		}
		i += step
	}
	return step < 0 && at(text, i) == 'x' && at(text, i-1) == '0' && startsWord(text, i-1)
}

// insideUUID reports whether the byte at i is part of a UUID.
func insideUUID(text string, i int) bool {
	const layout = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx"
	for start := max(i-len(layout)+1, 0); start <= i; start++ {
		if at(text, start+8) != '-' || hex.has(at(text, start+len(layout))) {
			continue
		}
		n := 0
		for n < len(layout) && (layout[n] == '-') == (at(text, start+n) == '-') &&
			(hex | hyphen).has(at(text, start+n)) {
			n++
		}
		if n == len(layout) {
			return true
		}
	}
	return false
}

// fourAt returns four bytes as one number, the first lowest. It compiles to one load.
func fourAt(text string, i int) uint32 {
	b := text[i : i+4]
	return uint32(b[0]) | uint32(b[1])<<8 | uint32(b[2])<<16 | uint32(b[3])<<24
}
