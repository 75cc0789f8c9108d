package screen

import "math/bits"

// match returns the kind of the first rule that the cells complete, or "".
//
// It follows every word that runs from one edge to another, so it never has to
// choose how to split the text. The work at each cell is bounded by the longest
// word and the number of moves, both fixed.
func (g *grammar) match(cells []cell) string {
	var p progress
	return g.run(&p, cells)
}

// passages returns the cells of every passage that completes a rule.
func (g *grammar) passages(cells []cell) []span {
	p := progress{trail: new(trail)}
	g.run(&p, cells)
	return p.trail.passages
}

func (g *grammar) run(p *progress, cells []cell) string {
	for i, c := range cells {
		if c.before == 0 {
			continue
		}
		start := i + 1 // positions count from 1, so that 0 means never
		if c.before&stop != 0 {
			p.lastStop = start
		}
		for marks := uint8(c.before &^ edge); marks != 0; marks &= marks - 1 {
			moves := g.onMark[bits.TrailingZeros8(marks)]
			kind := p.advance(moves, start, start)
			if kind != "" {
				return kind
			}
		}
		// The last cell is foreign, which ends this loop in bounds.
		at := g.trie[0].next[c.letter]
		for j := i + 1; at != 0; j++ {
			if cells[j].before != 0 { // a word may end here
				kind := p.advance(g.trie[at].moves, start, j+1)
				if kind != "" {
					return kind
				}
			}
			at = g.trie[at].next[cells[j].letter]
		}
	}
	return ""
}

// progress is how far the rules have come in one text.
type progress struct {
	reached  [maxStates]positions
	lastStop int
	trail    *trail // if set, a completed rule is noted here and the reading goes on
}

// A trail remembers where the rules in progress began.
type trail struct {
	began    [maxStates][64]int // by state, and by the position reached, modulo 64
	passages []span
}

// note records a move that is about to be made.
func (p *progress) note(m *move, start, end int) {
	began := start
	if m.from != 0 {
		began = p.trail.began[m.from][p.reached[m.from].upTo(start)%64]
	}
	if m.kind != "" {
		p.trail.passages = append(p.trail.passages, span{began - 1, end - 1})
		return
	}
	// Of two ways here the longer counts, unless a sentence has just ended.
	known := &p.trail.began[m.to][end%64]
	if p.reached[m.to].upTo(end) == end && p.lastStop != end {
		began = min(began, *known)
	}
	*known = began
}

// advance makes the moves of a word or mark that spans start to end. It returns
// the kind of a rule that this completes, or "".
func (p *progress) advance(moves []move, start, end int) string {
	for i := range moves {
		m := &moves[i]
		if m.from != 0 && !p.allows(m, start) {
			continue
		}
		if p.trail != nil {
			p.note(m, start, end)
		} else if m.kind != "" {
			return m.kind
		}
		p.reached[m.to].add(end)
	}
	return ""
}

// allows reports whether the term before m ended near enough to start. A gap
// never spans two sentences.
func (p *progress) allows(m *move, start int) bool {
	end := p.reached[m.from].upTo(start)
	return end == start || p.lastStop < end && start-end <= m.gap
}

// positions is a set that forgets all but its top 64 places. The highest member
// alone would not do: words overlap, as "an" and "any" do in spaced-out text, so
// a state may already have been reached beyond the word being read.
type positions struct {
	top  int
	bits uint64 // bit n stands for top-n
}

func (p *positions) add(at int) {
	if at > p.top {
		p.bits <<= uint(at - p.top)
		p.top = at
	}
	p.bits |= 1 << uint(p.top-at)
}

// upTo returns the highest member that is at most limit, or 0.
func (p *positions) upTo(limit int) int {
	if p.top <= limit {
		return p.top
	}
	if rest := p.bits >> uint(p.top-limit); rest != 0 {
		return limit - bits.TrailingZeros64(rest)
	}
	return 0
}
