package screen

import (
	"strings"
	"testing"
)

// matchUnsifted reads the words at every edge.
func matchUnsifted(g *grammar, cells []cell) string {
	r := reading{grammar: g, cells: cells}
	for i, c := range cells {
		if c.has(edge) {
			r.readWords(i + 1)
		}
	}
	return g.kinds[r.kind]
}

// sampleOf writes a passage for a rule. The number picks among the words of each term.
func sampleOf(rule string, pick int) string {
	punctuationFor := map[mark]string{
		closer: ">", colon: ":", opener: " <", fence: "<|", line: "\n", clause: ",", stop: ". ",
		quote: "'", joint: "_", edge: " ",
	}
	var out strings.Builder
	for i, s := range parseRule(rule) {
		words, marks := expand(s.term)
		for rest := marks; rest != 0; rest &= rest - 1 {
			words = append(words, punctuationFor[rest&-rest])
		}
		word := words[(pick+i*(pick/7))%len(words)]
		if isCell(word[0]) && out.Len() > 0 && !strings.HasSuffix(out.String(), "_") {
			out.WriteByte(' ')
			if s.gap > 0 && pick%3 == 0 {
				out.WriteString("zz ")
			}
		}
		out.WriteString(word)
	}
	return out.String()
}

func TestTheSieveLosesNoPassage(t *testing.T) {
	g := builtin()
	for _, k := range rules {
		for _, rule := range k.rules {
			matched := false
			for pick := range 150 {
				text := strings.Repeat("zz ", pick%40) + sampleOf(rule, pick)
				text += strings.Repeat(" zz", pick%2*40)
				cells := appendCells(nil, text)
				got, want := g.match(cells), matchUnsifted(g, cells)
				if got != want {
					t.Fatalf("%q is %q, and %q with the sieve", text, want, got)
				}
				matched = matched || want != ""
			}
			if !matched {
				t.Errorf("%s: matches none of its own samples", rule)
			}
		}
	}
}

func FuzzShortcutsLoseNoPayload(f *testing.F) {
	for shift := range uint8(32) {
		f.Add("ten letter", shift)
		f.Add("é€\t𝐚", shift)
	}
	f.Fuzz(func(t *testing.T, text string, shift uint8) {
		if nextReadable([]byte(text), 0) != (span{0, len(text)}) {
			return
		}
		for _, name := range []string{"base64", "hex", "hex prefixed"} {
			before := strings.Repeat(".", int(shift/4)) + strings.Repeat("A", int(shift%4))
			if found := payloads(before + disguises[name](text)); !strings.Contains(found, text) {
				t.Errorf("%s after %q: found %q", name, before, found)
			}
		}
	})
}
