package runbook

import (
	"strings"
	"testing"
)

func TestAKeywordIsFoundAsWholeWordsInAnyCase(t *testing.T) {
	for _, c := range []struct {
		keyword, text string
		want          bool
	}{
		{"leak", "Leak", true},
		{"leak", "leaking", false},
		{"leak", "bleak", false},
		{"Cabin air", "loss of CABIN -- air.", true},
		{"cabin air", "cabin airlock", false},
		{"cabin air", "air in the cabin", false},
		{"cabin air", "cabin cabin air", true},
		{"o2", "o2_percent", true},
		{"ÉTÉ", "un été sec", true},
		{"cafe", "cafe\u0301", false},
		{"leak", strings.Repeat("dry ", 100) + "leak", true},
	} {
		x := newIndex(nil)
		x.addKeyword(appendWords(nil, c.keyword), 0)
		found := map[*keyword]bool{}
		x.findInText(c.text, true, found)
		if got := len(found) == 1; got != c.want {
			t.Errorf("%q in %q: got %t, want %t", c.keyword, c.text, got, c.want)
		}
	}
}
