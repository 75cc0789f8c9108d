package screen

// passages returns the cells of every passage that completes a rule.
func (g *grammar) passages(cells []cell) []span {
	t := new(trail)
	r := reading{grammar: g, cells: cells, trail: t}
	r.read()
	return t.passages
}

// A trail remembers where the rules in progress began.
type trail struct {
	began    [maxStates][64]int // by state, and by the position reached, modulo 64
	passages []span
}

// note records a move that is about to be made.
func (r *reading) note(m *move, start, end int) {
	began := start
	if m.from != 0 {
		from := r.reached[m.from].upTo(start)
		began = r.trail.began[m.from][from%64]
	}
	if m.kind != 0 {
		r.trail.passages = append(r.trail.passages, span{began - 1, end - 1})
		return
	}
	// Of two ways here the longer counts, unless this one begins a sentence.
	known := &r.trail.began[m.to][end%64]
	startsSentence := m.from == 0 && r.cells[start-1].has(stop)
	if r.reached[m.to].upTo(end) == end && !startsSentence {
		began = min(began, *known)
	}
	*known = began
}
