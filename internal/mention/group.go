package mention

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// People write long numbers in groups: accounts, cards, telephones, amounts. Where the
// text does not say whether figures side by side are one value or two, they are one,
// so that neither passes for the whole.
var (
	figure   = regexp.MustCompile(`^[+\p{Sc}]?[\d(][\d().,-]*\p{Sc}?$`)
	code     = regexp.MustCompile(`^[A-Za-z\d]{1,6}$`)
	scale    = regexp.MustCompile(`^(?i:%|k|bn|percent|hundred|thousand|million|billion)$`)
	ibanHead = regexp.MustCompile(`^[A-Za-z]{2}\d\d$`)
	postcode = regexp.MustCompile(`^(?:[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}|[A-Z]\d[A-Z] \d[A-Z]\d)$`)
	areaCode = regexp.MustCompile(`^\(\d+\)$`)
)

// joinGroups makes one word of each value that is written in groups.
func joinGroups(text string, words []word) (joined []word) {
	for len(words) > 0 {
		n := groups(text, words)
		first, last := words[0], words[n-1]
		if n > 1 && areaCode.MatchString(text[first.start:first.end]) {
			first.core = first.start
		}
		joined = append(joined, word{first.start, first.core, last.coreEnd, last.end})
		words = words[n:]
	}
	return joined
}

// groups returns how many words make the value that starts with the first.
func groups(text string, words []word) int {
	at := func(i int) string {
		if i >= len(words) || i > 0 && !sideBySide(text, words[i-1], words[i]) {
			return ""
		}
		return words[i].text(text)
	}
	figures := 0
	for figure.MatchString(at(figures)) {
		figures++
	}
	if figures > 0 && scale.MatchString(at(figures)) {
		figures++
	}
	// Two codes are most often two values, as in "pay GB11 100".
	switch n := codes(at); {
	case n > 2:
		return max(n, figures)
	case postcode.MatchString(at(0) + " " + at(1)):
		return 2
	}
	return max(1, figures)
}

// codes counts the short groups of letters and digits at the start of some words. The
// first and the last hold a digit. One between them need not, if it is written as they
// are, like the bank in an IBAN.
func codes(at func(int) string) (n int) {
	hasDigit := func(i int) bool { return strings.ContainsFunc(at(i), unicode.IsDigit) }
	for i := 0; code.MatchString(at(i)); i++ {
		switch {
		case hasDigit(i):
			n = i + 1
		case i == 0 || len(at(i)) != len(at(i-1)):
			return n
		case at(i) != strings.ToUpper(at(i)) && (i > 1 || !ibanHead.MatchString(at(0))):
			return n
		}
	}
	return n
}

// sideBySide reports whether only spaces, and no punctuation or line break, part two
// words. The brackets of an area code do not count.
func sideBySide(text string, left, right word) bool {
	from, to := left.coreEnd, right.core
	if areaCode.MatchString(text[left.start:left.end]) {
		from = left.end
	}
	if areaCode.MatchString(text[right.start:right.end]) || strings.HasPrefix(text[right.start:], "(0)") {
		to = right.start
	}
	gap := text[from:to]
	return utf8.RuneCountInString(gap) <= 2 && !strings.ContainsFunc(gap, func(r rune) bool { return !unicode.Is(unicode.Zs, r) })
}
