package console

import (
	"html/template"
	"regexp"
	"strings"
	"testing"

	"example.com/interlock/internal/packspec"
)

var citeLink = regexp.MustCompile(`<a class="cite" href="#([^"]*)">([^<]*)</a>`)

// bracketLinks returns the prose of s with brackets in place of each link.
func bracketLinks(t *testing.T, s string, ids ...string) string {
	t.Helper()
	links := map[string]string{}
	for _, id := range ids {
		links[id] = "#" + id
	}
	html := string(prose(s, links))
	for _, link := range citeLink.FindAllStringSubmatch(html, -1) {
		if link[1] != link[2] {
			t.Errorf("%s leads to %s", link[2], link[1])
		}
	}
	return citeLink.ReplaceAllString(html, "[$2]")
}

func TestProseLinksTheIDsThatItNames(t *testing.T) {
	digest := "sha256:" + strings.Repeat("ab", 32)
	longest := strings.Repeat("x/", 31) + "yz"
	ids := []string{
		"A-1", "A-2", "db", "db/disk", "repo/api#12", "ann@example.com", "s3://logs/a",
		digest, longest,
	}
	for _, want := range []string{
		"[A-1]",
		"see [A-1].",
		"([A-1])",
		"[A-1]: [A-2], and\n[A-1]...",
		"[A-1]/[A-2]",
		"#[A-1] @[A-2] other/[A-1]/other [A-1]./[A-2]",
		"[" + digest + "]/[A-1]",

		"see [repo/api#12].",
		"([ann@example.com])",
		"[s3://logs/a]",
		"[repo/api#12]/[ann@example.com]/[A-1]",
		"[db/disk] [db]/cpu [db] /disk",
		"x/x/[" + longest + "]",

		"A-10 XA-1 A-1.5 A-1-b éA-1 A-1é",
		"repo/api#123 repo/api joann@example.com",
	} {
		plain := strings.NewReplacer("[", "", "]", "").Replace(want)
		if got := bracketLinks(t, plain, ids...); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestProseLinksAnIDWithAnyPunctuationThatItMayHold(t *testing.T) {
	for _, r := range packspec.IDPunctuation {
		id := "a" + string(r) + "1"
		if got, want := bracketLinks(t, "see "+id+".", id), "see ["+id+"]."; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// A search that tried every run of these parts would not end before the test's deadline.
func TestProseTakesALongRunOfSeparators(t *testing.T) {
	s := strings.Repeat("a/", 200_000)
	if got := prose(s, map[string]string{"a/b": "#a"}); got != template.HTML(s) {
		t.Error("the text was changed")
	}
}
