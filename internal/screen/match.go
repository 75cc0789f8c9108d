package screen

import "math/bits"

// match returns the kind of the first rule that the cells complete, or "".
//
// It follows every word that runs from one edge to another, so it never has to
// choose how to split the text. The work at each cell is bounded by the longest
// word, the longest gap and the number of moves, all fixed.
func (g *grammar) match(cells []cell) string {
	if len(cells) <= blockSize { // most short fields need no reading to be set up
		if _, starts := g.sieve.sift(cells); starts == 0 {
			return ""
		}
	}
	r := reading{grammar: g, cells: cells}
	r.read()
	return g.kinds[r.kind]
}

// A reading is how far the rules have come in one text. Its positions are the
// indexes of cells plus 1, so that 0 means never.
type reading struct {
	*grammar
	cells   []cell
	reached [maxStates]positions
	horizon int    // no rule in progress can take a word that starts after this
	latest  int    // and only one with a gap can take a word that starts after this
	gapped  uint64 // the states of those, by stateBit
	live    uint64 // the states of the rules in progress, by stateBit
	kind    int    // of the rule that ended the reading
	trail   *trail // if set, a completed rule is noted here and the reading goes on
}

// read tries the words at each edge where a passage may begin, or one in progress go on.
func (r *reading) read() {
	for first := 0; first < len(r.cells) && r.kind == 0; first += blockSize {
		edges, starts := r.sieve.sift(r.cells[first:])
		for r.kind == 0 {
			inReach := uint64(1)<<max(r.horizon-first, 0) - 1
			wanted := edges & (starts | inReach)
			if wanted == 0 {
				break
			}
			i := bits.TrailingZeros64(wanted)
			if starts>>i&1 != 0 || r.mayGoOn(first+i+1) {
				r.readWords(first + i + 1)
			}
			edges &^= 2<<i - 1
		}
	}
}

// mayGoOn reports whether a rule in progress could take a word at start.
func (r *reading) mayGoOn(start int) bool {
	if start <= r.latest || start == len(r.cells) {
		return true
	}
	return r.sieve.afterGap[pair(r.cells[start-1], r.cells[start])]&r.gapped != 0
}

// readWords makes the moves of every word that runs from start to an edge.
func (r *reading) readWords(start int) {
	if start > r.horizon {
		r.gapped = 0
	}
	if start > r.latest {
		r.live = r.gapped
	}
	lexicon, cells := r.lexicon, r.cells
	// The last cell is foreign, which ends this loop in bounds.
	at := lexicon[0].next[cells[start-1].letter()]
	for end := start + 1; at != 0; end++ {
		n, after := &lexicon[at], cells[end-1]
		if after.has(edge) {
			if n.from&r.live != 0 {
				r.advance(n.later, start, end)
			}
			if len(n.opening) > 0 {
				r.advance(n.opening, start, end)
			}
		}
		at = n.next[after.letter()]
	}
}

// advance makes the moves of a word or mark that spans start to end.
func (r *reading) advance(moves []move, start, end int) {
	before := r.cells[start-1]
	for i := range moves {
		m := &moves[i]
		if m.from != 0 && r.reached[m.from].top+m.gap < start {
			continue
		}
		if !before.has(m.needs) || before.has(m.forbids) || m.from != 0 && !r.allows(m, start) {
			continue
		}
		if r.trail != nil {
			r.note(m, start, end)
		}
		switch {
		case m.cancels:
			r.reached[m.to] = positions{}
		case m.kind == 0:
			r.reach(m.to, end)
		case r.trail == nil && r.kind == 0:
			r.kind = m.kind
		}
	}
}

func (r *reading) reach(state, at int) {
	s := &r.states[state]
	r.reached[state].add(at)
	r.live |= stateBit(state)
	r.horizon = max(r.horizon, at+s.reach)
	r.latest = max(r.latest, at)
	if s.reach > 0 {
		r.gapped |= stateBit(state)
	}
	if len(s.onMark) > 0 {
		r.advance(s.onMark, at, at)
	}
}

// allows reports whether the term before m ended near enough to start, with nothing
// between them that breaks the gap.
func (r *reading) allows(m *move, start int) bool {
	end := r.reached[m.from].upTo(start)
	if end == 0 || start-end > m.gap {
		return false
	}
	if m.breaks == 0 {
		return true
	}
	for _, c := range r.cells[end:start] {
		if c.has(m.breaks) {
			return false
		}
	}
	first := r.cells[end-1] & m.breaks
	return !first.has(code) && (end == start || !first.has(stop))
}
