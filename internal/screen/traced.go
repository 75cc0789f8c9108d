package screen

import (
	"sort"
	"strings"
)

// A span is the bytes, cells or lines from start up to, and not including, end.
type span struct{ start, end int }

// A traced text was made from the lines of another, and knows which made each part.
type traced struct {
	text  string
	parts []part
}

// A part begins where the one before it ends.
type part struct {
	end   int
	lines span
}

// A tracer builds a traced text.
type tracer struct {
	text  strings.Builder
	parts []part
}

func (t *tracer) add(text string, lines span) {
	t.text.WriteString(text)
	t.parts = append(t.parts, part{t.text.Len(), lines})
}

func (t *tracer) traced() traced { return traced{t.text.String(), t.parts} }

// convert returns the text with each part changed.
func (t traced) convert(change func(string) string) traced {
	var out tracer
	start := 0
	for _, p := range t.parts {
		out.add(change(t.text[start:p.end]), p.lines)
		start = p.end
	}
	return out.traced()
}

// partAt returns the index of the part that holds an offset, or else of the last.
func (t traced) partAt(offset int) int {
	return sort.Search(len(t.parts)-1, func(i int) bool { return offset < t.parts[i].end })
}

// appendLines appends the lines that made a span of the text.
func (t traced) appendLines(lines []span, s span) []span {
	first := t.partAt(s.start)
	last := t.partAt(max(s.start, s.end-1))
	for _, p := range t.parts[first : last+1] {
		lines = append(lines, p.lines)
	}
	return lines
}
