package screen

import (
	"math/bits"
	"strconv"
	"strings"
	"sync"
)

// A grammar is a set of rules compiled to a state machine, with a trie that
// leads from each word to the moves that the word can make.
type grammar struct {
	trie   []node
	onMark [8][]move // by the mark's bit
	states int
}

type node struct {
	next  [alphabet]uint16 // 0, the root, where no word goes on
	moves []move
}

// A move takes a rule one term further.
type move struct {
	from, to int    // states; every rule begins in state 0
	gap      int    // how many letters may lie between this term and the last
	kind     string // set if the move completes a rule
}

// maxStates lets match keep its progress on the stack.
const maxStates = 256

var builtin = sync.OnceValue(func() *grammar { return compile(rules) })

// markNames is how rules write marks.
var markNames = map[string]mark{
	">": closer, ":": colon, "<": opener, "<<": fence, "^^": line, "^": clause, ".": stop,
}

// compile builds the grammar for rules in the notation that rules.go describes.
func compile(kinds []kindRules) *grammar {
	g := &grammar{trie: make([]node, 1), states: 1}
	shared := make(map[string]int) // rules that begin alike share states
	for _, k := range kinds {
		for _, rule := range k.rules {
			g.addRule(k.kind, strings.Fields(rule), shared)
		}
	}
	return g
}

func (g *grammar) addRule(kind string, terms []string, shared map[string]int) {
	var m move
	for i := 0; i < len(terms); i++ {
		term := terms[i]
		if n, ok := strings.CutPrefix(term, "~"); ok {
			m.gap, _ = strconv.Atoi(n) // TestRulesAreWellFormed checks it
			continue
		}
		if i == len(terms)-1 {
			m.kind = kind
			g.addTerm(term, m)
			return
		}
		// A repeated term loops on the state before it, so it is part of what
		// tells that state from another rule's.
		loop, loops := strings.CutSuffix(terms[i+1], "*")
		if loops {
			i++
		}
		prefix := strings.Join(terms[:i+1], " ")
		m.to = shared[prefix]
		if m.to == 0 {
			m.to = g.states
			g.states++
			shared[prefix] = m.to
			g.addTerm(term, m)
			if loops {
				g.addTerm(loop, move{from: m.to, to: m.to})
			}
		}
		m = move{from: m.to}
	}
}

// addTerm gives the move to every mark and word that the term allows.
func (g *grammar) addTerm(term string, m move) {
	for name := range strings.SplitSeq(term, "|") {
		if class, ok := classes[name]; ok {
			for member := range strings.FieldsSeq(class) {
				g.addTerm(member, m)
			}
		} else if mk, ok := markNames[name]; ok {
			bit := bits.TrailingZeros8(uint8(mk))
			g.onMark[bit] = append(g.onMark[bit], m)
		} else {
			n := g.insert(name)
			n.moves = append(n.moves, m)
		}
	}
}

// insert returns the word's node, which is valid until the next insert.
func (g *grammar) insert(word string) *node {
	cells := appendCells(nil, word)
	var at uint16
	for _, c := range cells[:len(cells)-1] {
		if g.trie[at].next[c.letter] == 0 {
			g.trie[at].next[c.letter] = uint16(len(g.trie))
			g.trie = append(g.trie, node{})
		}
		at = g.trie[at].next[c.letter]
	}
	return &g.trie[at]
}
