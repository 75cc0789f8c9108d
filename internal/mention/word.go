package mention

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// A word is what stands between spaces, as positions in its text. Its core is the
// word without the quotes, brackets and punctuation around it.
type word struct{ start, core, coreEnd, end int }

func (w word) text(text string) string { return text[w.core:w.coreEnd] }

func split(text string) (words []word) {
	start := 0
	emphasis := false
	add := func(end int) {
		if start < end {
			var w word
			w, emphasis = trim(text, start, end, emphasis)
			words = append(words, w)
		}
	}
	for at, r := range text {
		next := at + utf8.RuneLen(r)
		if isSeparator(text[:at], r, text[min(next, len(text)):]) {
			add(at)
			start = next
		}
	}
	add(len(text))
	return words
}

// isSeparator reports whether r stands between words. Scripts that use no spaces have
// punctuation of their own, which is also typed inside figures and host names.
func isSeparator(before string, r rune, after string) bool {
	last, next := lastRune(before), firstRune(after)
	switch r {
	case ' ':
		return last != '\\' // as a shell writes a name with a space
	case '。':
		return !isASCIIAlphanumeric(last) || !isASCIIAlphanumeric(next)
	case '，', '：':
		return !unicode.IsDigit(last) || !unicode.IsDigit(next)
	}
	return unicode.IsSpace(r) || strings.ContainsRune("、；！？「」『』（）", r)
}

func isASCIIAlphanumeric(r rune) bool { return r <= unicode.MaxASCII && isAlphanumeric(r) }

// trim finds a word's core. A star is emphasis only if another answers it; otherwise it
// is a wildcard, and part of the word. It also returns whether emphasis is still open.
func trim(text string, start, end int, emphasis bool) (word, bool) {
	whole := text[start:end]
	core := strings.TrimLeftFunc(whole, opens)
	lead := whole[:len(whole)-len(core)]
	if star := strings.IndexByte(lead, '*'); star >= 0 {
		if startsEmphasis(core, text[start+len(lead):]) {
			emphasis = true
		} else {
			lead, core = lead[:star], whole[star:]
		}
	}
	kept := len(strings.TrimRightFunc(core, closes))
	tail := core[kept:]
	switch {
	case strings.Contains(tail, "*") && emphasis:
		emphasis = false
	case strings.Contains(tail, "*"):
		kept += strings.LastIndexByte(tail, '*') + 1
	case strings.HasSuffix(core[:kept], "/") && strings.HasPrefix(tail, ".."):
		kept += len("..")
	}
	coreStart := start + len(lead)
	return word{start, coreStart, coreStart + kept, end}, emphasis
}

// maxEmphasis bounds the search for the star that ends it.
const maxEmphasis = 256

// startsEmphasis reports whether the star before a core, which begins rest, does.
func startsEmphasis(core, rest string) bool {
	ahead := rest[:min(len(rest), len(core)+maxEmphasis)]
	return core != "" && !strings.HasPrefix(core, ".") && strings.Contains(ahead, "*")
}

func opens(r rune) bool {
	return unicode.In(r, unicode.Ps, unicode.Quotation_Mark) || strings.ContainsRune("<*`¿¡", r)
}

func closes(r rune) bool {
	return unicode.In(r, unicode.Pe, unicode.Quotation_Mark, unicode.Terminal_Punctuation) ||
		strings.ContainsRune(">*`…", r)
}
