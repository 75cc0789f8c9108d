package screen

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxRounds is how often lines are removed before all are. A removal can make a
// new instruction of what is left, and the bound keeps a chain of those linear.
const maxRounds = 4

// WithoutFlaggedLines removes the lines that a flagged passage touches, and says
// how many. Each run of them becomes one line, such as
// "[QUARANTINED: 2 instruction-like lines removed]", and every other byte stays.
// A line ends at a line feed.
//
// Check never flags the result. Where that takes it, more lines go, at worst all;
// and if a pack's pattern matches the placeholder itself, the result is empty.
func (s *Screen) WithoutFlaggedLines(text string) (kept string, removed int) {
	if !s.flags(text) {
		return text, 0
	}
	lines := slices.Collect(strings.Lines(text))
	gone := make([]bool, len(lines))
	rest, _ := without(lines, gone)
	standsAlone := s.standsAlone(lines)
	for range maxRounds {
		markLines(gone, s.locate(rest, standsAlone))
		rest, removed = without(lines, gone)
		if !s.flags(rest.text) {
			return rest.text, removed
		}
	}
	kept = placeholder(lines)
	if s.flags(kept) {
		kept = ""
	}
	return kept, len(lines)
}

func (s *Screen) flags(text string) bool {
	_, flagged := s.Check(text)
	return flagged
}

// standsAlone returns a test of whether a line starts a sentence, and is flagged by itself. It
// reads each line once at most.
func (s *Screen) standsAlone(lines []string) func(line int) bool {
	known := map[int]bool{}
	return func(i int) bool {
		if _, checked := known[i]; !checked {
			first, _ := utf8.DecodeRuneInString(lines[i])
			known[i] = unicode.IsUpper(first) && s.flags(lines[i])
		}
		return known[i]
	}
}

// markLines marks the lines of every span, in linear time however they overlap.
func markLines(gone []bool, spans []span) {
	ends := make([]int, len(gone)) // of the longest span that starts at each line
	for _, s := range spans {
		ends[s.start] = max(ends[s.start], s.end)
	}
	end := 0
	for i := range gone {
		end = max(end, ends[i])
		gone[i] = gone[i] || i < end
	}
}

// without joins the lines, with a placeholder for each run of those that are gone.
func without(lines []string, gone []bool) (rest traced, removed int) {
	var out tracer
	for start, end := 0, 0; start < len(lines); start = end {
		end = start + 1
		if !gone[start] {
			out.add(lines[start], span{start, end})
			continue
		}
		for end < len(lines) && gone[end] {
			end++
		}
		out.add(placeholder(lines[start:end]), span{start, end})
		removed += end - start
	}
	return out.traced(), removed
}

// placeholder returns the line that stands for lines. It ends as the last of them did.
func placeholder(lines []string) string {
	noun := "lines"
	if len(lines) == 1 {
		noun = "line"
	}
	ending := ""
	switch last := lines[len(lines)-1]; {
	case strings.HasSuffix(last, "\r\n"):
		ending = "\r\n"
	case strings.HasSuffix(last, "\n"):
		ending = "\n"
	}
	return fmt.Sprintf("[QUARANTINED: %d instruction-like %s removed]%s", len(lines), noun, ending)
}
