package screen

import (
	"strconv"
	"strings"
	"sync"
)

// A grammar is a set of rules compiled to a state machine.
type grammar struct {
	states  []state  // every rule begins in state 0
	kinds   []string // a move's kind is an index of this; the first is ""
	lexicon lexicon
	sieve   *sieve
}

type state struct {
	onWord []wordMove // needed only until the sieve is made
	onMark []move
	reach  int // the longest gap of a move from here
}

type wordMove struct {
	word []cell
	move
}

// A move takes a rule one term further.
type move struct {
	from, to int
	gap      int  // how many letters may lie between this term and the last
	breaks   mark // what the gap may not hold
	needs    mark // one of these must come before the term
	forbids  mark // and none of these
	cancels  bool // the move undoes the reaching of its state
	kind     int  // set if the move completes a rule
}

// maxStates lets match keep its progress on the stack.
const maxStates = 392

var builtin = sync.OnceValue(func() *grammar { return compile(rules) })

// markNames is how rules write marks.
var markNames = map[string]mark{
	">": closer, ":": colon, "<": opener, "<<": fence, "^^": line, "^": clause, ".": stop,
	"'": quote, "_": joint, "=": code, "$": edge,
}

// gapBreaks is what a gap may not hold, by its number of tildes.
var gapBreaks = [...]mark{1: stop | code, 2: stop, 3: 0}

// compile builds the grammar for rules in the notation that rules.go describes.
func compile(kinds []kindRules) *grammar {
	g := &grammar{lexicon: make(lexicon, 1), kinds: []string{""}, states: make([]state, 1)}
	shared := make(map[string]int) // rules that begin alike share states
	for _, k := range kinds {
		g.kinds = append(g.kinds, k.kind)
		for _, rule := range k.rules {
			g.addRule(len(g.kinds)-1, parseRule(rule), shared)
		}
	}
	g.sieve = newSieve(g.states)
	for i := range g.states {
		g.states[i].onWord = nil
	}
	return g
}

// A step is a term, with what the rule says just before and after it.
type step struct {
	term         string
	gap          int
	breaks       mark
	forbids      mark
	loop, unless string
	prefix       string // the rule so far, which tells its state from another rule's
}

func parseRule(rule string) (steps []step) {
	var next step
	tokens := strings.Fields(rule)
	for i, token := range tokens {
		switch {
		case token[0] == '~':
			next.gap, _ = strconv.Atoi(strings.TrimLeft(token, "~")) // the tests check it
			next.breaks = gapBreaks[strings.Count(token, "~")]
			continue
		case token[0] == '!':
			_, next.forbids = expand(token[1:])
			continue
		case token[0] == '-':
			steps[len(steps)-1].unless = token[1:]
		case strings.HasSuffix(token, "*"):
			steps[len(steps)-1].loop = strings.TrimSuffix(token, "*")
		default:
			next.term = token
			steps = append(steps, next)
			next = step{}
		}
		steps[len(steps)-1].prefix = strings.Join(tokens[:i+1], " ")
	}
	return steps
}

// addRule adds a move for each word of each term. Only words are looked for in the
// text, so a mark is tested where the word before it ends. A mark that follows no
// word, at the start or after a gap, is tested where the next word begins.
func (g *grammar) addRule(kind int, steps []step, shared map[string]int) {
	ways := []move{{needs: edge}} // to the next term
	for i, s := range steps {
		ways[0].gap, ways[0].breaks = s.gap, s.breaks
		to, known := shared[s.prefix]
		last := i == len(steps)-1
		if last {
			to, known = 0, false
		} else if !known {
			to = g.addState(s)
			shared[s.prefix] = to
		}
		words, marks := expand(s.term)
		next := []move{{from: to, needs: edge}}
		if marks != 0 && (i == 0 || s.gap > 0) {
			next = append(next, move{from: ways[0].from, gap: s.gap, breaks: s.breaks, needs: marks})
			marks = 0
		}
		for _, m := range ways {
			m.to, m.forbids = to, s.forbids
			if last {
				m.kind = kind
			}
			if !known {
				g.addMove(words, marks, m)
			}
		}
		ways = next
	}
}

// addState adds the state that a step leads to.
func (g *grammar) addState(s step) int {
	at := len(g.states)
	g.states = append(g.states, state{})
	repeated, _ := expand(s.loop)
	g.addMove(repeated, 0, move{from: at, to: at, needs: edge})
	exceptions, _ := expand(s.unless)
	g.addMove(exceptions, 0, move{from: at, to: at, needs: edge, cancels: true})
	return at
}

func (g *grammar) addMove(words []string, marks mark, m move) {
	from := &g.states[m.from]
	from.reach = max(from.reach, m.gap)
	for _, w := range words {
		cells := appendCells(nil, w)
		word := cells[:len(cells)-1]
		g.lexicon = g.lexicon.insert(word, m)
		from.onWord = append(from.onWord, wordMove{word, m})
	}
	if marks != 0 {
		m.needs = marks
		from.onMark = append(from.onMark, m)
	}
}

// expand returns the words and marks that a term allows.
func expand(term string) (words []string, marks mark) {
	for name := range strings.FieldsSeq(strings.ReplaceAll(term, "|", " ")) {
		if class, ok := classes[name]; ok {
			moreWords, moreMarks := expand(class)
			words = append(words, moreWords...)
			marks |= moreMarks
		} else if m, ok := markNames[name]; ok {
			marks |= m
		} else {
			words = append(words, name)
		}
	}
	return words, marks
}
