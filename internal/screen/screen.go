// Package screen finds text that reads like an instruction to a model.
//
// It is a noise filter: it keeps the commoner injections out of a model's
// context, and no promise of Interlock rests on it. Text is reduced to plain
// letters, then read once against a small grammar of word classes, so the time
// is linear in its length.
//
// The package may not touch the network, the disk, the clock, randomness or a
// logger, and it knows no scenario: a domain's own words belong in its pack.
package screen

import (
	"regexp"
	"slices"
	"sync"
)

const (
	packPattern = "pack_pattern"

	// maxLayers is how many encodings, one inside another, are undone. The
	// bound is what keeps nested payloads linear.
	maxLayers = 2
)

// A Screen checks text. It is immutable and safe for concurrent use.
type Screen struct {
	grammar  *grammar
	patterns []*regexp.Regexp
}

// New returns a screen for the built-in kinds and a pack's own patterns. It is
// cheap, since all screens share one grammar.
//
// Each pattern is matched against the raw text and against the folded text:
// lower case, without accents, invisible characters, look-alike letters, digits
// for letters or letter spacing, and with one space between words. The same
// goes for any text found in base64 or hex.
func New(extra ...*regexp.Regexp) *Screen {
	isNil := func(re *regexp.Regexp) bool { return re == nil }
	return &Screen{
		grammar:  builtin(),
		patterns: slices.DeleteFunc(slices.Clone(extra), isNil),
	}
}

// Check reports whether text reads like an instruction, and of which kind:
// "override", "role_spoof", "approval_claim", "secret_request", "exfiltration",
// "tool_command", "concealment" or "pack_pattern". The kind never holds any of
// the text, which may be any bytes.
func (s *Screen) Check(text string) (kind string, flagged bool) {
	for layer := 0; text != ""; layer++ {
		plain := unmask(text)
		if kind := s.kindOf(plain); kind != "" {
			return kind, true
		}
		if s.matchesPattern(text, plain) {
			return packPattern, true
		}
		if layer == maxLayers || len(plain) <= minPayload {
			break
		}
		text = payloads(plain)
	}
	return "", false
}

// spareCells holds buffers for cells, so that a long text needs no new one.
var spareCells = sync.Pool{New: func() any { return new([]cell) }}

// kindOf returns the built-in kind of unmasked text, or "".
func (s *Screen) kindOf(plain string) string {
	var short [256]cell // keeps a short field off the heap
	if len(plain) < len(short) {
		return s.grammar.match(appendCells(short[:0], plain))
	}
	cells := spareCells.Get().(*[]cell)
	defer spareCells.Put(cells)
	*cells = appendCells((*cells)[:0], plain)
	return s.grammar.match(*cells)
}

// CheckFigure reports whether one of the pack's own patterns matches a number as it
// is written. No built-in kind could.
func (s *Screen) CheckFigure(figure string) bool {
	return slices.ContainsFunc(s.patterns, func(re *regexp.Regexp) bool {
		return re.MatchString(figure)
	})
}

// HasPatterns reports whether the pack has patterns of its own.
func (s *Screen) HasPatterns() bool { return len(s.patterns) > 0 }

func (s *Screen) matchesPattern(raw, plain string) bool {
	if len(s.patterns) == 0 {
		return false
	}
	folded := fold(plain)
	return slices.ContainsFunc(s.patterns, func(re *regexp.Regexp) bool {
		return re.MatchString(raw) || folded != raw && re.MatchString(folded)
	})
}
