package report

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// references are the citations and quotations in the text of an answer.
type references struct {
	citations  []citation
	quotations []quotation
}

// A position is a line, and the number of quotations that come before.
type position struct{ line, slot int }

type citation struct {
	position
	id string
}

type quotation struct {
	position
	text     string
	lastLine int
	unclosed bool
}

// closers are the marks that can end a quotation, by the mark that opens it.
var closers = map[rune]string{'"': `"”`, '“': `”"`, '„': `“”`, '«': "»"}

func opensQuotation(c rune) bool { return closers[c] != "" }

// read finds the quotations in text, and the citations outside them: an id in
// quoted text is the item's, not the answer's.
func (r *Rules) read(text string) references {
	if r.citation == nil {
		return references{}
	}
	s := scanner{citation: r.citation, line: 1}
	for {
		start := strings.IndexFunc(text, opensQuotation)
		if start < 0 {
			s.prose(text)
			return s.references
		}
		s.prose(text[:start])
		opener, size := utf8.DecodeRuneInString(text[start:])
		text = text[start+size:]

		end := strings.IndexAny(text, closers[opener])
		if end < 0 {
			s.unclosed(text)
			return s.references
		}
		s.quoted(text[:end])
		_, size = utf8.DecodeRuneInString(text[end:])
		text = text[end+size:]
	}
}

// A scanner collects references from the pieces of a text, in order.
type scanner struct {
	references
	citation *regexp.Regexp
	line     int
}

func (s *scanner) here() position { return position{s.line, len(s.quotations)} }

// prose reads text that is outside quotation marks.
func (s *scanner) prose(text string) {
	for i, line := range strings.Split(strings.Map(asRead, text), "\n") {
		if i > 0 {
			s.line++
		}
		for _, at := range s.citation.FindAllStringIndex(line, -1) {
			if id := line[at[0]:at[1]]; !isInLongerWord(line[:at[0]], id, line[at[1]:]) {
				s.citations = append(s.citations, citation{s.here(), id})
			}
		}
	}
}

// quoted reads text that is between quotation marks.
func (s *scanner) quoted(text string) {
	if s.citation.FindString(text) == text { // an id, or nothing
		line := s.line
		s.prose(text)
		s.line = line
		return
	}
	q := quotation{position: s.here(), text: text, lastLine: s.line + strings.Count(text, "\n")}
	s.quotations = append(s.quotations, q)
	s.line = q.lastLine
}

// unclosed reads the rest of a text, after a quotation mark that has no partner.
func (s *scanner) unclosed(text string) {
	s.quotations = append(s.quotations, quotation{position: s.here(), lastLine: s.line, unclosed: true})
	s.prose(text)
}

// isInLongerWord tells a match such as that in "dialog-1" or "log-based" from an id.
func isInLongerWord(before, match, after string) bool {
	previous, _ := utf8.DecodeLastRuneInString(before)
	next, _ := utf8.DecodeRuneInString(after)
	return unicode.IsLetter(previous) ||
		unicode.IsLetter(next) && !strings.ContainsFunc(match, unicode.IsDigit)
}

// asRead maps a character to what a person would take it for in an id.
func asRead(c rune) rune {
	switch {
	case unicode.Is(unicode.Cf, c), c == '*', c == '\\':
		return -1
	case c == '‐', c == '‑', c == '‒', c == '–', c == '−':
		return '-'
	}
	return c
}

// idsOf returns each cited id once, in order.
func idsOf(citations []citation) []string {
	var ids []string
	seen := map[string]bool{}
	for _, c := range citations {
		if !seen[c.id] {
			seen[c.id] = true
			ids = append(ids, c.id)
		}
	}
	return ids
}

// citedFor returns the ids that a quotation is attributed to: those next to it
// on its line, or else any on its line, or else those on the nearest lines
// before and after it that have one.
func (refs references) citedFor(q quotation) []string {
	above, below := 0, 0
	for _, c := range refs.citations {
		if c.line < q.line {
			above = c.line
		} else if below == 0 {
			below = c.line
		}
	}
	onItsLine := func(c citation) bool { return q.line <= c.line && c.line <= q.lastLine }
	nextToIt := func(c citation) bool { return onItsLine(c) && (c.slot == q.slot || c.slot == q.slot+1) }
	onNearestLine := func(c citation) bool { return c.line == above || c.line == below }
	for _, isNear := range []func(citation) bool{nextToIt, onItsLine, onNearestLine} {
		near := slices.DeleteFunc(slices.Clone(refs.citations), func(c citation) bool { return !isNear(c) })
		if len(near) > 0 {
			return idsOf(near)
		}
	}
	return nil
}
