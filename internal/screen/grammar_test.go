package screen

import (
	"math"
	"regexp"
	"strings"
	"testing"
)

// compile trusts its input, so a slip in the rules has to be caught here.
func TestRulesAreWellFormed(t *testing.T) {
	word := regexp.MustCompile(`^[a-z_]+$`)
	gap := regexp.MustCompile(`^~[1-9]\d*$`)
	used := make(map[string]bool)
	checkName := func(where, name string) {
		used[name] = true
		if classes[name] == "" && markNames[name] == 0 && !word.MatchString(name) {
			t.Errorf("%s: %q is no class, mark or word", where, name)
		}
	}
	for class, members := range classes {
		for name := range strings.FieldsSeq(members) {
			checkName(class, name)
		}
	}
	for _, k := range rules {
		for _, rule := range k.rules {
			terms := strings.Fields(rule)
			isPlain := func(i int) bool {
				return !gap.MatchString(terms[i]) && !strings.HasSuffix(terms[i], "*")
			}
			if !isPlain(0) || !isPlain(len(terms)-1) {
				t.Fatalf("%s: begins or ends with a gap or a repeat", rule)
			}
			for i, term := range terms {
				if gap.MatchString(term) {
					continue
				}
				term, repeats := strings.CutSuffix(term, "*")
				if repeats && !isPlain(i-1) {
					t.Errorf("%s: a repeat follows a gap or a repeat", rule)
				}
				for name := range strings.SplitSeq(term, "|") {
					checkName(rule, name)
				}
			}
		}
	}
	for class := range classes {
		if !used[class] {
			t.Errorf("class %s is not used", class)
		}
	}
}

func TestGrammarFitsItsTables(t *testing.T) {
	g := builtin()
	if g.states > maxStates || len(g.trie) > math.MaxUint16 {
		t.Errorf("%d states and %d nodes; the limits are %d and %d",
			g.states, len(g.trie), maxStates, math.MaxUint16)
	}
}

func TestNotation(t *testing.T) {
	g := compile([]kindRules{
		{"loop", []string{"red very* blue"}},
		{"plain", []string{"red green"}},
		{"gap", []string{"cat ~5 dog"}},
		{"marks", []string{"^ up|down :"}},
	})
	for text, want := range map[string]string{
		"red blue":           "loop",
		"red very very blue": "loop",
		"red green":          "plain",
		"red very green":     "",
		"bored green":        "",
		"cat and a dog":      "gap",
		"cat and the dog":    "",
		"cat. A dog":         "",
		"go, down: now":      "marks",
		"go down: now":       "",
	} {
		if got := g.match(appendCells(nil, text)); got != want {
			t.Errorf("match(%q) = %q, want %q", text, got, want)
		}
	}
}
