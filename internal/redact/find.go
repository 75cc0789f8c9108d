// Package redact finds payment cards, IBANs, credentials and a pack's own patterns in text.
// It says where they are, and the caller replaces them. It has no disk, network or clock.
package redact

import (
	"cmp"
	"regexp"
	"slices"
)

// The kinds that need no pattern.
const Card, IBAN, Credential = "card", "iban", "credential"

// BuiltIn lists the kinds that need no pattern.
func BuiltIn() []string { return []string{Card, IBAN, Credential} }

// Pattern is a pack's own kind.
type Pattern struct {
	Kind   string
	Regexp *regexp.Regexp
}

// Match is one stretch of text to replace.
type Match struct {
	Start, End int // in bytes
	Kind       string
	// Value is the same for every spelling of one value: a card's digits, or an IBAN in upper
	// case with no spaces. For the other kinds it is the text.
	Value string
}

// Finder looks for a fixed set of kinds. It is safe for concurrent use.
type Finder struct {
	patterns []Pattern
}

var shapes = map[string]*regexp.Regexp{
	Card:       regexp.MustCompile(`\b[2-6]\d{3}(?:[ -]?\d{4}){3}\b`),
	IBAN:       regexp.MustCompile(`\b[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){2,7}(?: ?\d{1,3})?\b`),
	Credential: regexp.MustCompile(`\b(?:AKIA[A-Z\d]{16}|gh[pousr]_\w{36,}|sk[-_][\w-]{24,})`),
}

// New returns a Finder of the named built-in kinds and of the patterns.
func New(builtIn []string, own ...Pattern) *Finder {
	f := &Finder{patterns: slices.Clone(own)}
	for _, kind := range BuiltIn() {
		if slices.Contains(builtIn, kind) {
			f.patterns = append(f.patterns, Pattern{kind, shapes[kind]})
		}
	}
	return f
}

// Find returns the matches in order. They never overlap.
func (f *Finder) Find(text string) []Match {
	var found []Match
	for _, p := range f.patterns {
		for _, at := range p.Regexp.FindAllStringIndex(text, -1) {
			value, ok := text[at[0]:at[1]], at[0] < at[1]
			if p.Regexp == shapes[Card] || p.Regexp == shapes[IBAN] {
				value, ok = checked(p.Kind, value)
			}
			if ok {
				found = append(found, Match{at[0], at[1], p.Kind, value})
			}
		}
	}
	return disjoint(found)
}

func checked(kind, text string) (string, bool) {
	value := slices.DeleteFunc([]byte(text), func(c byte) bool { return c == ' ' || c == '-' })
	sum := 0
	if kind == Card {
		for i, c := range value {
			d := int(c-'0') * (2 - i%2)
			sum += d/10 + d%10
		}
		return string(value), sum%10 == 0
	}
	for _, c := range slices.Concat(value[4:], value[:4]) {
		if c > '9' {
			sum = (sum*100 + int(c-'A') + 10) % 97
		} else {
			sum = (sum*10 + int(c-'0')) % 97
		}
	}
	return string(value), sum == 1
}

// disjoint sorts matches, drops one that lies inside another, and starts one that overlaps
// another where that one ends.
func disjoint(found []Match) []Match {
	slices.SortStableFunc(found, func(a, b Match) int {
		return cmp.Or(a.Start-b.Start, b.End-a.End)
	})
	kept, end := found[:0], 0
	for _, m := range found {
		if m.End > end {
			m.Start = max(m.Start, end)
			kept, end = append(kept, m), m.End
		}
	}
	return kept
}
