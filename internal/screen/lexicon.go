package screen

// A lexicon is a trie that leads from each word to the moves that the word can make.
// Its root comes first.
type lexicon []node

type node struct {
	next    [1 << letterBits]uint16 // 0, the root, where no word goes on
	opening []move                  // from state 0
	later   []move
	from    uint64 // the states of the later moves, by stateBit
}

// stateBit lets 64 bits stand for a set of states, and for some that are not in it.
func stateBit(state int) uint64 { return 1 << (state & 63) }

// insert gives a move to a word.
func (l lexicon) insert(word []cell, m move) lexicon {
	var at uint16
	for _, c := range word {
		if l[at].next[c.letter()] == 0 {
			l[at].next[c.letter()] = uint16(len(l))
			l = append(l, node{})
		}
		at = l[at].next[c.letter()]
	}
	n := &l[at]
	if m.from == 0 {
		n.opening = append(n.opening, m)
	} else {
		n.later = append(n.later, m)
		n.from |= stateBit(m.from)
	}
	return l
}
