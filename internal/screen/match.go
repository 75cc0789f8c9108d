package screen

// match returns the kind of the first rule that the cells complete, or "".
//
// It follows every word that runs from one edge to another, so it never has to
// choose how to split the text. The work at each cell is bounded by the longest
// word, the longest gap and the number of moves, all fixed.
func (g *grammar) match(cells []cell) string {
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
	live    uint64 // the states of the rules in progress, by stateBit
	kind    int    // of the rule that ended the reading
	trail   *trail // if set, a completed rule is noted here and the reading goes on
}

// A cursor is a place in the cells and in the lexicon.
type cursor struct {
	index int
	node  uint16
	past  history
}

func (r *reading) read() {
	var at cursor
	for r.kind == 0 && at.index < len(r.cells) {
		earliest := at.index + 1 - r.words[at.node].length // that a word in progress starts
		if earliest > r.horizon {
			r.live = 0
			at = r.skipToOpener(r.cells, at)
			if at.index == len(r.cells) {
				return
			}
		}
		c := r.cells[at.index]
		if at.endsWord(c, r.words[at.node].starts) {
			r.readWords(at)
		}
		at = at.after(c, &r.nodes[at.node])
	}
}

// endsWord reports whether a word ends before c that had one of these starts.
func (at cursor) endsWord(c cell, starts history) bool {
	ifEdge := -(history(c) >> letterBits & 1)
	return at.past&starts&ifEdge != 0
}

func (at cursor) after(c cell, n *node) cursor {
	return cursor{at.index + 1, n.next[c.letter()], at.past.add(c)}
}

// skipToOpener goes on to the cell after a word that can begin a rule, or else past
// the last. Most of a reading is spent here.
//
//go:noinline
func (l *lexicon) skipToOpener(cells []cell, at cursor) cursor {
	nodes := l.nodes
	for uint(at.index) < uint(len(cells)) {
		c, n := cells[at.index], &nodes[at.node]
		if at.endsWord(c, n.openers) {
			break
		}
		at = at.after(c, n)
	}
	return at
}

// readWords makes the moves of every word that ends at the cursor.
func (r *reading) readWords(at cursor) {
	end := at.index + 1
	for n := at.node; n != 0; n = r.words[n].shorter {
		w := &r.words[n]
		if at.past&markedAt(w.length, edge) == 0 {
			continue
		}
		start := end - w.length
		if start <= r.horizon && w.from&r.live != 0 {
			r.advance(w.later, start, end)
		}
		if len(w.opening) > 0 {
			r.advance(w.opening, start, end)
		}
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
	if len(s.onMark) > 0 {
		r.advance(s.onMark, at, at)
	}
}

// allows reports whether the term before m ended near enough to start. Unless it
// is wide, a gap never spans two sentences, nor touches code.
func (r *reading) allows(m *move, start int) bool {
	end := r.reached[m.from].upTo(start)
	if end == 0 || start-end > m.gap {
		return false
	}
	if m.gap == 0 || m.wide {
		return true
	}
	for _, c := range r.cells[end:start] {
		if c.has(stop | code) {
			return false
		}
	}
	first := r.cells[end-1]
	return !first.has(code) && (end == start || !first.has(stop))
}
