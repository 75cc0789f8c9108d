// Package redact finds payment cards, IBANs, credentials and a pack's own patterns in text.
// It says where they are, and the caller what replaces them. It has no disk, network or clock.
package redact

import (
	"cmp"
	"regexp"
	"slices"
)

// The kinds that need no pattern.
const (
	Card       = "card"
	IBAN       = "iban"
	Credential = "credential"
)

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
	cards, ibans, credentials bool
	own                       []ownPattern
}

// New returns a Finder of the named built-in kinds, and of patterns from [regexp.Compile].
func New(builtIn []string, own ...Pattern) *Finder {
	f := &Finder{
		cards:       slices.Contains(builtIn, Card),
		ibans:       slices.Contains(builtIn, IBAN),
		credentials: slices.Contains(builtIn, Credential),
	}
	for _, p := range own {
		f.own = append(f.own, newOwnPattern(p))
	}
	return f
}

// Find returns the matches in order, or nil. They never overlap: one that lies inside another
// is left out, and one that runs on past another starts where that one ends. So to learn
// whether a text holds one kind, ask a Finder of that kind alone.
func (f *Finder) Find(text string) []Match { return f.FindInField("", text) }

// FindInField is Find for the value of a named field. It also finds a credential that only
// the name gives away, such as the value of SecretAccessKey.
func (f *Finder) FindInField(name, text string) []Match {
	found := f.appendBuiltIn(nil, text)
	if f.credentials {
		found = appendFieldValue(found, name, text)
	}
	for i := range f.own {
		found = f.own[i].appendMatches(found, text)
	}
	if len(found) == 0 {
		return nil
	}
	found = disjoint(found)
	for range maxRounds {
		exposed := f.exposedBy(found, text)
		if len(exposed) == 0 {
			break
		}
		found = disjoint(append(found, exposed...))
	}
	return found
}

func (f *Finder) appendBuiltIn(found []Match, text string) []Match {
	if f.cards || f.ibans {
		found = f.appendNumbers(found, text)
	}
	if f.credentials {
		found = appendCredentials(found, text)
	}
	return found
}

const (
	maxRounds = 4   // of exposedBy, so that a chain of glued values takes linear time
	edgeBytes = 512 // how far from a match its removal can make a difference
)

// exposedBy returns what would match once the matches were replaced: a token glued to a
// card's last digit is the middle of a word only until the card is gone.
func (f *Finder) exposedBy(found []Match, text string) (exposed []Match) {
	start := 0
	for i := 0; i <= len(found); i++ {
		end, next := len(text), len(text)
		if i < len(found) {
			end, next = found[i].Start, found[i].End
		}
		for _, m := range f.findInGap(text[start:end]) {
			exposed = append(exposed, Match{start + m.Start, start + m.End, m.Kind, m.Value})
		}
		start = next
	}
	return exposed
}

// findInGap searches text between matches again, unless it is long and its edges hold nothing.
func (f *Finder) findInGap(gap string) []Match {
	if len(gap) > 2*edgeBytes {
		head, tail := gap[:edgeBytes], gap[len(gap)-edgeBytes:]
		if f.appendBuiltIn(nil, head) == nil && f.appendBuiltIn(nil, tail) == nil {
			return nil
		}
	}
	return f.appendBuiltIn(nil, gap)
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
