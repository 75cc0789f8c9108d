package screen

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

// locate takes the steps of Check, and returns the lines of all that they find. It spares one
// that only ends in a word such as "first", before a line that stands alone.
func (s *Screen) locate(raw traced, standsAlone func(line int) bool) (lines []span) {
	for layer := 0; layer <= maxLayers && raw.text != ""; layer++ {
		plain := raw.convert(unmask)
		letters := plain.convert(oneBytePerCell)
		for _, passage := range s.grammar.passages(appendCells(nil, plain.text)) {
			touched := letters.appendLines(nil, passage)
			if layer == 0 && len(touched) == 2 && standsAlone(touched[1].start) {
				touched = touched[1:]
			}
			lines = append(lines, touched...)
		}
		if s.HasPatterns() {
			folded := foldTraced(plain)
			for _, re := range s.patterns {
				lines = appendMatches(lines, re, raw)
				lines = appendMatches(lines, re, folded)
			}
		}
		raw = payloadsTraced(plain)
	}
	return lines
}

// oneBytePerCell lets a cell's index serve as an offset.
func oneBytePerCell(plain string) string {
	var short [256]cell
	return strings.Repeat(" ", len(appendCells(short[:0], plain))-1)
}

func foldTraced(plain traced) traced {
	folded := plain.convert(func(part string) string {
		words := fold(part)
		if words == "" {
			return ""
		}
		return words + " "
	})
	folded.text = strings.TrimSuffix(folded.text, " ")
	return folded
}

func payloadsTraced(plain traced) traced {
	found := findings{locate: true}
	found.search(plain.text)
	var out tracer
	for _, p := range found.pieces {
		parts := plain.appendLines(nil, withoutStrays(plain.text, p.encoded))
		lines := parts[0]
		for _, more := range parts {
			lines = span{min(lines.start, more.start), max(lines.end, more.end)}
		}
		out.add(string(found.text[p.decoded.start:p.decoded.end]), lines)
	}
	return out.traced()
}

// maxStray is the most letters of a word beside a payload that are taken to have
// decoded to text by chance.
const maxStray = 8

// withoutStrays trims from a payload the end of the line before it and the start of
// the line after it. A short line of nothing but digits is the payload's own.
func withoutStrays(text string, s span) span {
	head := strings.IndexByte(text[s.start:s.end], '\n')
	if 0 <= head && head <= maxStray && s.start > 0 && text[s.start-1] != '\n' {
		s.start += head + 1
	}
	tail := strings.LastIndexByte(text[s.start:s.end], '\n')
	endsLine := s.end == len(text) || strings.IndexByte("=\r\n", text[s.end]) >= 0
	if tail >= 0 && s.end-(s.start+tail+1) <= maxStray && !endsLine {
		s.end = s.start + tail
	}
	return s
}

// maxRereads bounds the search for a pattern's matches, in readings of the text. A
// pattern such as `a(.*z)?` reads to the end for each one.
const maxRereads = 8

// appendMatches appends the lines of each match of re. Past the bound, the rest of
// the text counts as one match.
func appendMatches(lines []span, re *regexp.Regexp, t traced) []span {
	first := re.FindStringIndex(t.text)
	if first == nil {
		return lines
	}
	lines = t.appendLines(lines, span{first[0], first[1]})
	// Each later search begins a byte early, so that ^ and \b see what came before.
	later, err := regexp.Compile(`(?s:.)(?:` + re.String() + `)`)
	budget := maxRereads * len(t.text)
	for at := max(first[1], 1); at < len(t.text); {
		if err != nil || budget < 0 {
			return t.appendLines(lines, span{at, len(t.text)})
		}
		rest := t.text[at-1:]
		reader := strings.NewReader(rest)
		match := later.FindReaderIndex(reader)
		if match == nil {
			break
		}
		budget -= len(rest) - reader.Len()
		_, early := utf8.DecodeRuneInString(rest[match[0]:])
		lines = t.appendLines(lines, span{at - 1 + match[0] + early, at - 1 + match[1]})
		at += max(match[1]-1, 1)
	}
	return lines
}
