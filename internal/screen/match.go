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
	kind    int    // of the rule that ended the reading
	trail   *trail // if set, a completed rule is noted here and the reading goes on
}

// A cursor is a place in the cells and in the lexicon.
type cursor struct {
	index int
	node  uint16

	// Bit n is set if the cell n back has an edge; and if it is within the horizon.
	edges, near uint32
}

func (r *reading) read() {
	var at cursor
	for r.kind == 0 {
		at = r.nextWord(at)
		if at.index == len(r.cells) {
			return
		}
		end := at.index + 1
		for n := at.node; n != 0; n = r.words[n].shorter {
			w := &r.words[n]
			if w.length == 0 || at.edges>>w.length&1 == 0 {
				continue
			}
			start := end - w.length
			if start <= r.horizon {
				r.advance(w.later, start, end)
			}
			r.advance(w.opening, start, end)
		}
		if end <= r.horizon {
			at.near |= 1
		}
		at.node = r.nodes[at.node].next[r.cells[at.index].letter()]
		at.index++
	}
}

// nextWord goes on to the cell after a word that could begin or continue a rule, or
// else past the last. Most of a reading is spent here.
func (r *reading) nextWord(at cursor) cursor {
	nodes, cells, horizon := r.nodes, r.cells, r.horizon
	for ; at.index < len(cells); at.index++ {
		c, n := cells[at.index], &nodes[at.node]
		isEdge := uint32(c & edge / edge)
		isNear := uint32(uint64(at.index-horizon) >> 63)
		at.edges = at.edges<<1 | isEdge
		at.near = at.near<<1 | isEdge&isNear
		if (at.edges&n.openers|at.near&n.lengths)*isEdge != 0 {
			break
		}
		at.node = n.next[c.letter()]
	}
	return at
}

// advance makes the moves of a word or mark that spans start to end.
func (r *reading) advance(moves []move, start, end int) {
	before := r.cells[start-1]
	for i := range moves {
		m := &moves[i]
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
