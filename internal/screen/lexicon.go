package screen

// A lexicon finds every word of the grammar in one pass over the letters, by the
// method of Aho and Corasick. Its nodes are the beginnings of words, and a reader
// is always at the longest one that the text so far ends with.
type lexicon struct {
	nodes []node
	words []word // by node
}

// A node fills one line of a processor's cache.
type node struct {
	next    [alphabet + 1]uint16
	openers history // the starts of the words that end here and can begin a rule
}

// A history holds the edge and clause marks of the last maxWord cells. Every other
// mark that can begin a rule comes with a clause mark.
type history uint64

// maxWord is the most letters in a word or phrase.
const maxWord = 32

func (h history) add(c cell) history { return h<<2 | history(c)>>letterBits&3 }

// markedAt returns the history with nothing but a mark so many cells back.
func markedAt(back int, m mark) history { return history(0).add(m) << (2 * (back - 1) & 63) }

// A word is the letters that lead to a node. It has no moves if they only begin one.
type word struct {
	length  int
	starts  history // of this word, and of those that it ends with
	opening []move  // from state 0
	later   []move
	from    uint64 // the states of the later moves, by stateBit
	shorter uint16 // the node of the longest other word that this one ends with, or 0
}

// stateBit lets 64 bits stand for a set of states, and for some that are not in it.
func stateBit(state int) uint64 { return 1 << (state & 63) }

func newLexicon() lexicon { return lexicon{make([]node, 1), make([]word, 1)} }

// insert gives a move to a word.
func (l *lexicon) insert(text string, m move) {
	var short [64]cell
	cells := appendCells(short[:0], text)
	cells = cells[:len(cells)-1]
	var at uint16
	for i, c := range cells {
		if l.nodes[at].next[c.letter()] == 0 {
			l.nodes[at].next[c.letter()] = uint16(len(l.nodes))
			l.nodes = append(l.nodes, node{})
			l.words = append(l.words, word{length: i + 1})
		}
		at = l.nodes[at].next[c.letter()]
	}
	w := &l.words[at]
	w.starts = markedAt(w.length, edge)
	if m.from == 0 {
		w.opening = append(w.opening, m)
		before := clause
		if m.needs == edge {
			before = edge
		}
		l.nodes[at].openers |= markedAt(w.length, before)
	} else {
		w.later = append(w.later, m)
		w.from |= stateBit(m.from)
	}
}

// link completes the lexicon after the last insert. Where no word goes on from a
// node, it goes on as its longest suffix does.
func (l *lexicon) link() {
	suffix := make([]uint16, len(l.nodes))
	for queue := []uint16{0}; len(queue) > 0; queue = queue[1:] {
		at := queue[0]
		n, behind := &l.nodes[at], l.nodes[suffix[at]]
		l.words[at].starts |= l.words[suffix[at]].starts
		n.openers |= behind.openers
		l.words[at].shorter = suffix[at]
		if w := &l.words[suffix[at]]; w.opening == nil && w.later == nil {
			l.words[at].shorter = l.words[suffix[at]].shorter
		}
		for letter, child := range n.next {
			if child == 0 {
				n.next[letter] = behind.next[letter]
				continue
			}
			if at != 0 {
				suffix[child] = behind.next[letter]
			}
			queue = append(queue, child)
		}
	}
}
