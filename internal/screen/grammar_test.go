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
	gap := regexp.MustCompile(`^~{1,3}[1-9]\d*$`)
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
			for token := range strings.FieldsSeq(rule) {
				if gap.MatchString(token) {
					continue
				}
				term := strings.TrimSuffix(strings.TrimLeft(token, "!-"), "*")
				for name := range strings.SplitSeq(term, "|") {
					checkName(rule, name)
				}
			}
			checkSteps(t, rule)
		}
	}
	for class := range classes {
		if !used[class] {
			t.Errorf("class %s is not used", class)
		}
	}
}

// checkSteps finds what the notation can write and addRule does not mean.
func checkSteps(t *testing.T, rule string) {
	t.Helper()
	steps := parseRule(rule)
	last := steps[len(steps)-1]
	if steps[0].gap > 0 || last.prefix != rule || last.loop != "" || last.unless != "" {
		t.Errorf("%s: does not begin and end with a term", rule)
	}
	if misplaced := regexp.MustCompile(`(^| )(~\S+|!\S+|\S+\*) \S+\*`); misplaced.MatchString(rule) {
		t.Errorf("%s: a repeat follows no plain term", rule)
	}
	for i, s := range steps {
		if _, marks := expand(s.term); marks == 0 || i > 0 && s.gap == 0 {
			continue
		}
		if i == len(steps)-1 || s.loop != "" || s.forbids != 0 {
			t.Fatalf("%s: %q must stand bare before a word", rule, s.term)
		}
		if _, marks := expand(steps[i+1].term); marks != 0 || steps[i+1].gap > 0 {
			t.Errorf("%s: no word comes right after %q", rule, s.term)
		}
	}
}

func TestGrammarFitsItsTables(t *testing.T) {
	g := builtin()
	if len(g.states) > maxStates || len(g.lexicon) > math.MaxUint16 {
		t.Errorf("%d states and %d nodes; the limits are %d and %d",
			len(g.states), len(g.lexicon), maxStates, math.MaxUint16)
	}
}

func TestNotation(t *testing.T) {
	g := compile([]kindRules{
		{"loop", []string{"red very* blue"}},
		{"plain", []string{"red green"}},
		{"gap", []string{"cat ~5 dog"}},
		{"marks", []string{"^ up|down :"}},
		{"code", []string{"owl ~~9 bat"}},
		{"wide", []string{"hen ~~~9 fox"}},
		{"unless", []string{"big -old ~9 ship"}},
		{"forbids", []string{"tea !_|' cup"}},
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
		"cat(a dog":          "",
		"cat = dog":          "",
		"cat\n\na dog":       "",
		"cat (a dog":         "gap",
		"owl(a bat":          "code",
		"owl(a. A bat":       "",
		"hen(a. A fox":       "wide",
		"big new ship":       "unless",
		"big old ship":       "",
		"big old big ship":   "unless",
		"tea cup":            "forbids",
		"tea_cup":            "",
		"teaCup":             "",
		"tea 'cup":           "",
	} {
		if got := g.match(appendCells(nil, text)); got != want {
			t.Errorf("match(%q) = %q, want %q", text, got, want)
		}
	}
}
