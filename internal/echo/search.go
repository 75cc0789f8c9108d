package echo

import "strings"

// A search may digest this many bytes for each byte of its text, and each try costs at
// least a block. Only text that was made to resemble a secret everywhere needs more.
const (
	workPerByte = 128
	workPerTry  = 64
)

// Replace returns text with mark in the place of each secret, and of each line that
// holds one in escapes. It returns the mark alone for a text that takes too much work to
// search, or that the marks would more than double.
func (f *Finder) Replace(text, mark string) string {
	if f.IsEmpty() {
		return text
	}
	s := search{finder: f, text: text, workLeft: workPerByte*len(text) + 1024}
	s.scan(text, s.cover)
	s.scanEscapes()
	switch {
	case s.workLeft < 0:
		return mark
	case s.covered == nil:
		return text
	}
	return replaceCovered(text, s.covered, mark)
}

// replaceCovered puts one mark in the place of each run of covered bytes.
func replaceCovered(text string, covered []bool, mark string) string {
	var out strings.Builder
	for i, secret := range covered {
		switch {
		case !secret:
			out.WriteByte(text[i])
		case i == 0 || !covered[i-1]:
			out.WriteString(mark)
		}
		if out.Len() > 2*len(text)+1024 {
			return mark
		}
	}
	return out.String()
}

// IsEmpty reports whether f knows no secret.
func (f *Finder) IsEmpty() bool { return f == nil || f.digests == nil && f.parent.IsEmpty() }

type search struct {
	finder   *Finder
	text     string
	workLeft int
	covered  []bool // the bytes to replace; nil while there are none
}

func (s *search) cover(start, end int) {
	if s.covered == nil {
		s.covered = make([]bool, len(s.text))
	}
	for i := start; i < end; i++ {
		s.covered[i] = true
	}
}

// scan calls found with the place of each secret in text, while there is work left.
func (s *search) scan(text string, found func(start, end int)) {
	for f := s.finder; f != nil; f = f.parent {
		for width, used := range f.widths {
			if used {
				s.scanAnchors(f, width, text, found)
			}
		}
	}
}

// scanAnchors is scan for those of f's own secrets whose anchors have one width.
func (s *search) scanAnchors(f *Finder, width int, text string, found func(start, end int)) {
	for at := 0; at+width <= len(text) && s.workLeft >= 0; at++ {
		start := f.anchorOf(text[at : at+width])
		for _, length := range f.lengths[start] {
			isSecret := s.try(f, text, at, at+length)
			if isSecret {
				found(at, at+length)
			}
		}
	}
}

// try reports whether f knows text[start:end] for a secret, and counts the work.
func (s *search) try(f *Finder, text string, start, end int) bool {
	s.workLeft--
	if s.workLeft < 0 || end > len(text) {
		return false
	}
	if end-start < anchorBytes && (insideWord(text, start) || insideWord(text, end)) {
		return false
	}
	s.workLeft -= workPerTry + end - start
	return f.digests[digestOf(text[start:end])]
}

// scanEscapes covers each line that holds a secret only once it is unescaped.
func (s *search) scanEscapes() {
	start := 0
	for line := range strings.Lines(s.text) {
		next := start + len(line)
		line = strings.TrimSuffix(line, "\n")
		for _, plain := range unescaped(s.uncovered(start, line)) {
			found := false
			s.scan(plain, func(int, int) { found = true })
			if found {
				s.cover(start, start+len(line))
				break
			}
		}
		start = next
	}
}

// uncovered returns a line that starts at a position, without the secrets found in it so far.
func (s *search) uncovered(start int, line string) string {
	if s.covered == nil {
		return line
	}
	rest := []byte(line)
	for i := range rest {
		if s.covered[start+i] {
			rest[i] = 0
		}
	}
	return string(rest)
}

// insideWord reports whether a number or a word goes on across a position in text.
func insideWord(text string, at int) bool {
	if at == 0 || at == len(text) {
		return false
	}
	before, after := text[at-1], text[at]
	return isDigit(before) && isDigit(after) || isLetter(before) && isLetter(after)
}

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }
