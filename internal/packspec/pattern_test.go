package packspec_test

import (
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.com/interlock/internal/packspec"
)

func TestPropertyPatternsAgreeWithRegularExpressions(t *testing.T) {
	patterns := rapid.StringMatching(`[ab*]{0,2}\*[ab*]{0,2}`)
	names := []string{""}
	for i := 0; len(names[i]) < 8; i++ { // long enough to hold the literals of both
		names = append(names, names[i]+"a", names[i]+"b")
	}
	rapid.Check(t, func(t *rapid.T) {
		p, q := patterns.Draw(t, "p"), patterns.Draw(t, "q")
		wantP := regexp.MustCompile("^" + strings.ReplaceAll(p, "*", ".*") + "$")
		overlap := false
		for _, name := range names {
			inP, inQ := packspec.Covers(p, name), packspec.Covers(q, name)
			if inP != wantP.MatchString(name) {
				t.Fatalf("%q matches %q: %v", p, name, inP)
			}
			if packspec.Covers(p, q) && inQ && !inP {
				t.Fatalf("%q covers %q, but not %q", p, q, name)
			}
			overlap = overlap || inP && inQ
		}
		if overlap != packspec.Overlap(p, q) {
			t.Fatalf("%q and %q overlap: %v", p, q, overlap)
		}
	})
}

func TestAWindowReadsBackAsItIsWritten(t *testing.T) {
	for _, text := range []string{"1s", "30s", "1m30s", "10m", "1h", "1h30m", "24h", "36h", "7d"} {
		window, ok := packspec.ParseWindow(text)
		if got := packspec.FormatWindow(window); !ok || got != text {
			t.Errorf("%s reads back as %s", text, got)
		}
	}
}
