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
	next [alphabet + 1]uint16

	// Bit n is set if a word of n+1 letters ends here; and if that word can begin a rule.
	lengths, openers uint32
}

// maxWord is the most letters in a word or phrase.
const maxWord = 32

// A word is the letters that lead to a node. It has no moves if they only begin one.
type word struct {
	length  int
	opening []move // from state 0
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
	l.nodes[at].lengths = 1 << (w.length - 1)
	if m.from == 0 {
		w.opening = append(w.opening, m)
		l.nodes[at].openers = 1 << (w.length - 1)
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
		n.lengths |= behind.lengths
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
