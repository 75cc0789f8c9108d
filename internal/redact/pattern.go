package redact

import (
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// ownPattern runs a pack's expression only around a literal that all its matches hold.
type ownPattern struct {
	Pattern
	literal  string    // empty if there is none
	consumes [256]bool // the bytes that a match may hold
}

func newOwnPattern(p Pattern) ownPattern {
	own := ownPattern{Pattern: p}
	tree, err := syntax.Parse(p.Regexp.String(), syntax.Perl)
	if err == nil {
		own.literal = requiredLiteral(tree)
		own.markConsumed(tree)
	}
	return own
}

func (p *ownPattern) appendMatches(found []Match, text string) []Match {
	if p.literal == "" {
		return p.appendWithin(found, text, 0, len(text))
	}
	for end := 0; ; {
		offset := strings.Index(text[end:], p.literal)
		if offset < 0 {
			return found
		}
		start := end + offset
		for start > 0 && p.consumes[text[start-1]] {
			start--
		}
		end += offset
		for end < len(text) && p.consumes[text[end]] {
			end++
		}
		// No match can hold the byte on either side, but \b, ^ and $ must see it.
		found = p.appendWithin(found, text, max(start-1, 0), min(end+1, len(text)))
	}
}

func (p *ownPattern) appendWithin(found []Match, text string, from, to int) []Match {
	for _, span := range p.Regexp.FindAllStringIndex(text[from:to], -1) {
		start, end := from+span[0], from+span[1]
		if start < end {
			found = append(found, Match{start, end, p.Kind, text[start:end]})
		}
	}
	return found
}

// requiredLiteral returns the longest literal that every match is sure to hold.
func requiredLiteral(re *syntax.Regexp) (longest string) {
	// RuneError also matches bytes that are not UTF-8.
	if re.Op == syntax.OpLiteral && re.Flags&syntax.FoldCase == 0 &&
		!slices.Contains(re.Rune, utf8.RuneError) {
		return string(re.Rune)
	}
	required := re.Op == syntax.OpConcat || re.Op == syntax.OpCapture || re.Op == syntax.OpPlus ||
		re.Op == syntax.OpRepeat && re.Min > 0
	if !required {
		return ""
	}
	for _, sub := range re.Sub {
		if literal := requiredLiteral(sub); len(literal) > len(longest) {
			longest = literal
		}
	}
	return longest
}

func (p *ownPattern) markConsumed(re *syntax.Regexp) {
	switch re.Op {
	case syntax.OpLiteral:
		for _, r := range re.Rune {
			p.markRange(r, r)
			for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
				p.markRange(other, other)
			}
		}
	case syntax.OpCharClass:
		for pair := range slices.Chunk(re.Rune, 2) {
			p.markRange(pair[0], pair[1])
		}
	case syntax.OpAnyCharNotNL:
		p.markRange(0, '\n'-1)
		p.markRange('\n'+1, unicode.MaxRune)
	case syntax.OpAnyChar:
		p.markRange(0, unicode.MaxRune)
	default:
		for _, sub := range re.Sub {
			p.markConsumed(sub)
		}
	}
}

// markRange counts every byte outside ASCII as consumed if any such character is.
func (p *ownPattern) markRange(first, last rune) {
	if last >= utf8.RuneSelf {
		first, last = min(first, utf8.RuneSelf), 0xFF
	}
	for c := first; c <= last; c++ {
		p.consumes[c] = true
	}
}
