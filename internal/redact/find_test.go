package redact_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"example.com/interlock/internal/redact"
)

var all = redact.New(redact.BuiltIn())

var unmark = strings.NewReplacer("«", "", "»", "")

func rewrite(text string, matches []redact.Match, with func(redact.Match) string) string {
	var out strings.Builder
	end := 0
	for _, m := range matches {
		out.WriteString(text[end:m.Start] + with(m))
		end = m.End
	}
	return out.String() + text[end:]
}

// expect checks that each text has a match of kind «where it is marked», and no other.
func expect(t *testing.T, kind string, cases ...string) {
	t.Helper()
	for _, want := range cases {
		text := unmark.Replace(want)
		got := rewrite(text, all.Find(text), func(m redact.Match) string {
			if m.Kind != kind {
				return "«" + m.Kind + "»"
			}
			return "«" + text[m.Start:m.End] + "»"
		})
		if got != want {
			t.Errorf("\n got %q\nwant %q", got, want)
		}
	}
}

func own(kind, pattern string) redact.Pattern {
	return redact.Pattern{Kind: kind, Regexp: regexp.MustCompile(pattern)}
}

func TestOnlyTheNamedKindsAreFound(t *testing.T) {
	text := "4111111111111111, DE89370400440532013000, " + githubToken
	for _, kind := range redact.BuiltIn() {
		got := redact.New([]string{kind}).Find(text)
		if len(got) != 1 || got[0].Kind != kind {
			t.Errorf("%s: %v", kind, got)
		}
	}
	if got := redact.New(nil).Find(text); got != nil {
		t.Errorf("no kinds: %v", got)
	}
}

func TestOverlapsLeaveNothingUncovered(t *testing.T) {
	f := redact.New(redact.BuiltIn(), own("tail", `1111 ok`), own("inner", `411`), own("empty", `z*`))
	want := []redact.Match{
		{Start: 0, End: 19, Kind: redact.Card, Value: "4111111111111111"},
		{Start: 19, End: 22, Kind: "tail", Value: "1111 ok"},
	}
	if diff := cmp.Diff(want, f.Find("4111 1111 1111 1111 ok")); diff != "" {
		t.Error(diff)
	}
}

func TestWhatAMatchHidIsFound(t *testing.T) {
	prose := strings.Repeat(" and so on", 200)
	got := all.Find(prose + " 4111111111111111" + githubToken + prose)
	if len(got) != 2 || got[1].Value != githubToken {
		t.Errorf("got %v", got)
	}
}

func TestPlaceholdersHoldNothing(t *testing.T) {
	kinds := append(redact.BuiltIn(), "api_key", "bearer", "authorization", "client-secret")
	for _, kind := range kinds {
		for _, digest := range []string{
			"", " 0123456789abcdef0123456789abcdef", " 4111111111111111abcdefabcdefabcd",
			" abcdefabcdefabcd4111111111111111", " be68539007547034abcdefabcdefabcd",
			" 41111111111111114111111111111111", " 1a2b3c4d5e6f1a2b3c4d5e6f1a2b3c4d",
		} {
			p := "[REDACTED:" + kind + digest + "]"
			expect(t, "", p, "Authorization: Bearer "+p, "https://"+p+"@host", "https://u:"+p+"@host",
				p+" 1a2b3c4d5e6f1a2b3c4d")
		}
	}
}

func TestNoMatchNoAllocation(t *testing.T) {
	f := redact.New(redact.BuiltIn(), own("badge", `\bEMP-\d{6}\b`))
	text := "4111 1111 1111 1112, DE89 3704 0044 0532 0130 01, Basic usage of https://a.example:80/, " +
		"api_key: none, Authorization: required, eyJ. " + begin("RSA") + " starts a key"
	allocations := testing.AllocsPerRun(10, func() {
		if got := f.FindInField("api_key", text); got != nil {
			t.Fatalf("got %v", got)
		}
	})
	if allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func TestAPatternFindsWhatItsRegexpDoes(t *testing.T) {
	atoms := rapid.SampledFrom([]string{
		"a", "ab", "é", `\b`, `\B`, "^", "$", "(?m:^)", "(?m:$)", `\d+`, `\s?`, ".", "(?s:.)", "[^a]",
		"(?i:k)", "(a|b1)", "(ab){0,2}", "(b-)+", `\x{fffd}`, "-", `\pL*?`,
	})
	pieces := rapid.SampledFrom([]string{"a", "b", "ab", "é", "1", " ", "\n", "-", "K", "\u212a", "\xff"})
	rapid.Check(t, func(t *rapid.T) {
		p := own("own", strings.Join(rapid.SliceOfN(atoms, 1, 4).Draw(t, "pattern"), ""))
		text := strings.Join(rapid.SliceOfN(pieces, 0, 200).Draw(t, "text"), "")
		var want []redact.Match
		for _, at := range p.Regexp.FindAllStringIndex(text, -1) {
			if at[0] < at[1] {
				value := text[at[0]:at[1]]
				want = append(want, redact.Match{Start: at[0], End: at[1], Kind: "own", Value: value})
			}
		}
		if got := redact.New(nil, p).Find(text); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

var fragments = []string{
	"4111 1111 1111 1111", "378282246310005", "４１１１１１１１１１１１１１１１", "411111 1111111111",
	"DE89 3704 0044 0532 0130 00", "gb82west12345698765432", githubToken, awsKeyID, awsSecret, jwt,
	begin("RSA"), end("RSA"), keyLine, "Authorization: ", "Bearer ", "Digest a=\"b\", ", "api_key=",
	"https://ann:", "hunter2", "@host", "PuTTY-User-Key-File-3: x\n", "\n", `\n`, " ", "-", "%20", "12", ".",
}

func checkFind(t rapid.TB, text string) {
	matches, end := all.Find(text), 0
	for _, m := range matches {
		if m.Start < end || m.End <= m.Start || m.End > len(text) || m.Value == "" {
			t.Fatalf("%q: %v is out of place", text, m)
		}
		end = m.End
	}
	for _, digest := range []string{"", " 4111111111111111a1b2c3d4e5f6a1b2"} {
		redacted := rewrite(text, matches, func(m redact.Match) string {
			return "[REDACTED:" + m.Kind + digest + "]"
		})
		if again := all.Find(redacted); again != nil {
			t.Fatalf("%q became %q, which holds %v", text, redacted, again)
		}
	}
}

func TestRedactedTextHoldsNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		parts := rapid.SliceOfN(rapid.SampledFrom(fragments), 0, 8).Draw(t, "parts")
		checkFind(t, strings.Join(parts, ""))
	})
}

func FuzzFind(f *testing.F) {
	for i := range fragments {
		f.Add(strings.Join(fragments[i:min(i+3, len(fragments))], ""))
	}
	f.Add(key("RSA", "\n"))
	f.Fuzz(func(t *testing.T, text string) { checkFind(t, text) })
}
