package logs

import "bytes"

// A hit is a matching line between its neighbours, where it has them.
type hit []Line

// A searcher finds one keyword in file after file, reusing its buffers.
type searcher struct {
	needle []byte
	folded []byte // the current block
	before []byte // the last line of the block before it
}

// searchFile counts the matches in f and keeps a sample of them.
func (s *searcher) searchFile(f file, b *blockReader, limit int) sample[hit] {
	hits := sample[hit]{size: limit}
	show := func(number int, text []byte) Line { return f.line(number, excerpt(text, s.needle)) }
	for b.next() {
		// A hit on the last line of a block is owed the first line of the next.
		if n := len(hits.kept); n > 0 && hits.kept[n-1].endsInMatch() {
			text, _ := cutLine(b.text)
			hits.kept[n-1] = append(hits.kept[n-1], show(b.first, text))
		}
		s.searchBlock(b, &hits, show)
		s.before = append(s.before[:0], lastLine(b.text[:len(b.text)-1])...)
	}
	return hits
}

// searchBlock offers hits each matching line of the current block.
func (s *searcher) searchBlock(b *blockReader, hits *sample[hit], show func(int, []byte) Line) {
	// Folding moves offsets but not line ends, so a line's number is what leads from
	// the folded text back to the original.
	s.folded = appendFolded(s.folded[:0], b.text)
	original := cursor{before: s.before, rest: b.text, number: b.first}
	number := b.first // of the line that holds the offset counted
	counted := 0
	at := 0
	for {
		i := bytes.Index(s.folded[at:], s.needle)
		if i < 0 {
			return
		}
		at += i
		wanted := hits.offer()
		if wanted {
			number += bytes.Count(s.folded[counted:at], newline)
			counted = at
			hits.keep(original.hitAt(number, show))
		}
		at += bytes.IndexByte(s.folded[at:], '\n') // a line matches once
	}
}

func (h hit) endsInMatch() bool { return h[len(h)-1].Match }

// A cursor moves forward through the lines of a block.
type cursor struct {
	before, rest []byte
	number       int // of the first line of rest
}

// hitAt advances to the numbered line and returns it with its neighbours.
func (c *cursor) hitAt(number int, show func(int, []byte) Line) hit {
	for ; c.number < number; c.number++ {
		c.before, c.rest = cutLine(c.rest)
	}
	h := make(hit, 0, 3)
	if number > 1 {
		h = append(h, show(number-1, c.before))
	}
	text, rest := cutLine(c.rest)
	match := show(number, text)
	match.Match = true
	h = append(h, match)
	if len(rest) > 0 {
		text, _ = cutLine(rest)
		h = append(h, show(number+1, text))
	}
	return h
}

// merge joins one file's hits, so that a line which several share appears once.
func merge(hits []hit) []Line {
	var lines []Line
	for _, h := range hits {
		for _, line := range h {
			if n := len(lines); n == 0 || lines[n-1].Number < line.Number {
				lines = append(lines, line)
			} else if line.Match {
				lines[n-1] = line // it was the previous hit's line after
			}
		}
	}
	return lines
}
