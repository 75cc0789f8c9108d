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
	if f.isEmpty() {
		return text
	}
	s := search{finder: f, text: text, work: workPerByte*len(text) + 1024}
	s.scan(text, s.cover)
	s.scanEscapes()
	switch {
	case s.work < 0:
		return mark
	case s.covered == nil:
		return text
	}
	var out strings.Builder
	for i, secret := range s.covered {
		switch {
		case !secret:
			out.WriteByte(text[i])
		case i == 0 || !s.covered[i-1]:
			out.WriteString(mark)
		}
		if out.Len() > 2*len(text)+1024 {
			return mark
		}
	}
	return out.String()
}

func (f *Finder) isEmpty() bool { return f == nil || f.digests == nil && f.parent.isEmpty() }

type search struct {
	finder  *Finder
	text    string
	work    int    // that is left
	covered []bool // the bytes to replace; nil while there are none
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
			for at := 0; used && at+width <= len(text) && s.work >= 0; at++ {
				for _, length := range f.lengths[f.anchorOf(text[at:at+width])] {
					if s.try(f, text, at, at+length) {
						found(at, at+length)
					}
				}
			}
		}
	}
}

func (s *search) try(f *Finder, text string, start, end int) bool {
	s.work--
	if s.work < 0 || end > len(text) {
		return false
	}
	if end-start < anchorBytes && (runsOn(text, start) || runsOn(text, end)) {
		return false
	}
	s.work -= workPerTry + end - start
	return f.digests[digestOf(text[start:end])]
}

// scanEscapes covers each line that holds a secret only once it is unescaped.
func (s *search) scanEscapes() {
	start := 0
	for line := range strings.Lines(s.text) {
		line, next := strings.TrimSuffix(line, "\n"), start+len(line)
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

// runsOn reports whether a number or a word goes on across a position in text.
func runsOn(text string, at int) bool {
	if at == 0 || at == len(text) {
		return false
	}
	digit := func(c byte) bool { return '0' <= c && c <= '9' }
	letter := func(c byte) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }
	return digit(text[at-1]) && digit(text[at]) || letter(text[at-1]) && letter(text[at])
}
