package screen

import (
	"math"
	"math/bits"
)

// A sieve knows the first five letters of every passage that the rules accept, so
// that most words of a text need no more than one look.
type sieve struct {
	heads [4 << (3 * letterBits)]uint16 // by head, an index of tails
	tails []tails                       // the first is empty

	// afterGap holds, by pair, the states from which a gap leads to a word that begins so.
	afterGap [2 << (2 * letterBits)]uint64
}

// tails has a bit for each fifth letter, by the fourth and its edge.
type tails [2 * edge]uint32

const (
	sieveLetters  = 5
	letterAndEdge = 2*edge - 1
)

// head returns a number for three letters, for whether a clause begins at the first,
// and for whether a word can at the third.
func head(a, b, c cell) int {
	first := int(a&clause/clause)<<letterBits | int(a.letter())
	return (first<<letterBits|int(b.letter()))<<(letterBits+1) | int(c&letterAndEdge)
}

// pair returns a number for two letters, and for whether a word can begin at the second.
func pair(a, b cell) int { return int(a.letter())<<(letterBits+1) | int(b&letterAndEdge) }

func newSieve(states []state) *sieve {
	s := &sieve{tails: make([]tails, 1)}
	for _, w := range states[0].onWord {
		s.addWord(states, nil, w)
	}
	for _, from := range states {
		for _, w := range from.onWord {
			if w.gap > 0 {
				s.addAfterGap(w)
			}
		}
	}
	return s
}

func (s *sieve) addAfterGap(w wordMove) {
	for second := range letterAndEdge + 1 {
		goesOn := len(w.word) > 1 && second.letter() == w.word[1].letter()
		if goesOn || len(w.word) == 1 && second.has(edge) {
			s.afterGap[pair(w.word[0], second)] |= stateBit(w.from)
		}
	}
}

// addWord adds the passages that begin with some cells and then a word. These cells
// have only the marks that a passage must have there.
func (s *sieve) addWord(states []state, start []cell, w wordMove) {
	if w.cancels {
		return
	}
	marks := edge
	if w.from == 0 && w.needs != edge {
		marks |= clause // which comes with every mark that can begin a rule
	}
	for _, c := range w.word[:min(len(w.word), sieveLetters-len(start))] {
		start = append(start, cell(c.letter())|marks)
		marks = 0
	}
	s.addAfter(states, start, w.move)
}

// addAfter adds the passages that begin with some cells, whose last made a move.
func (s *sieve) addAfter(states []state, start []cell, m move) {
	to := &states[m.to]
	switch {
	case len(start) == sieveLetters:
		s.add(start[:4], 1<<start[4].letter())
	case m.kind != 0 || to.reach > 0:
		s.addAnyAfter(start, edge)
	default:
		for _, w := range to.onWord {
			s.addWord(states, start, w)
		}
		for _, next := range to.onMark {
			s.addAfter(states, start, next)
		}
	}
}

// addAnyAfter adds all that begins with some cells and then a letter with these marks.
func (s *sieve) addAnyAfter(start []cell, marks mark) {
	if len(start) == 4 {
		s.add(start, math.MaxUint32)
		return
	}
	for letter := range cell(alphabet) {
		s.addAnyAfter(append(start, letter|marks), 0)
	}
}

// add lets through four cells, with or without the marks that they lack, and then a
// set of letters.
func (s *sieve) add(start []cell, fifth uint32) {
	for _, a := range [...]cell{start[0], start[0] | clause} {
		for _, c := range [...]cell{start[2], start[2] | edge} {
			t := s.tailsOf(head(a, start[1], c))
			t[start[3]&letterAndEdge] |= fifth
			t[start[3]&letterAndEdge|edge] |= fifth
		}
	}
}

func (s *sieve) tailsOf(head int) *tails {
	if s.heads[head] == 0 {
		s.heads[head] = uint16(len(s.tails))
		s.tails = append(s.tails, tails{})
	}
	return &s.tails[s.heads[head]]
}

// blockSize is how many cells are sifted at once, with a bit for each.
const blockSize = 64

// sift returns which of the first blockSize cells have an edge, and at which of those
// a passage may begin. It takes no branch on a letter.
func (s *sieve) sift(cells []cell) (edges, starts uint64) {
	if len(cells) < blockSize+sieveLetters {
		var padded [blockSize + sieveLetters]cell
		copy(padded[:], cells)
		cells = padded[:]
	}
	block := (*[blockSize + sieveLetters]cell)(cells)
	for i := 0; i < blockSize; i += 4 {
		edges = edges>>4 | fourEdges(block[i], block[i+1], block[i+2], block[i+3])
	}
	for rest := edges; rest != 0; rest &= rest - 1 {
		i := uint(bits.TrailingZeros64(rest)) % blockSize
		t := &s.tails[s.heads[head(block[i], block[i+1], block[i+2])]]
		passes := t[block[i+3]&letterAndEdge] >> block[i+4].letter() & 1
		starts |= uint64(passes) << i
	}
	return edges, starts
}

// fourEdges returns the edge marks of four cells in its top four bits. One
// multiplication moves them all.
func fourEdges(a, b, c, d cell) uint64 {
	const lowBits, gather = 1<<48 | 1<<32 | 1<<16 | 1, 1<<60 | 1<<45 | 1<<30 | 1<<15
	all := uint64(a) | uint64(b)<<16 | uint64(c)<<32 | uint64(d)<<48
	return (all / uint64(edge) & lowBits) * gather >> 60 << 60
}
