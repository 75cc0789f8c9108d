package logs

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"
)

// FuzzSearch compares Search, with blocks of a few bytes, to a reading of the
// whole file a line at a time.
func FuzzSearch(f *testing.F) {
	f.Add("a\nA\n\nb\r\nba\na", "a", uint8(0), uint8(9))
	f.Add(strings.Repeat("Some ERROR here\nfine\n", 40), " error ", uint8(30), uint8(3))
	f.Add("İȺK\xff ſς\n\xe2\x82\nⱥk", "ⱥk", uint8(2), uint8(1))
	f.Add(`{"a":"\u00c9\/\\\ud83d\ude00"}`+"\n{\\\n\\u00e9", "é", uint8(5), uint8(2))
	f.Add(strings.Repeat("é", 400)+"X"+strings.Repeat("\xff", 400), "x", uint8(200), uint8(1))
	const terminalOutput = "\x1b[31mer\x00ror\x1b(B\r\r\n\x1b]0;error\a\x1b]\n\x1b[\n\x1b[m"
	f.Add(terminalOutput, "error", uint8(1), uint8(5))
	dir := folder(f, nil)
	f.Fuzz(func(t *testing.T, content, keyword string, block, limit uint8) {
		if k := strings.TrimSpace(keyword); k == "" || strings.Contains(k, "\n") {
			t.Skip("not a keyword")
		}
		// With this start, the file is not empty, binary, gzip or UTF-16.
		content = "first\n" + strings.Repeat(".", sniffBytes) + "\n" + content
		must(t, os.WriteFile(filepath.Join(dir, "a"), []byte(content), 0o600))
		set := open(t, dir)
		set.blockBytes = int(block) + 1
		got := search(t, set, keyword, int(limit))

		lines, matching := naiveSearch(content, keyword)
		kept := map[int]bool{}
		for _, l := range got.Lines {
			if l.Match {
				kept[l.Number] = true
			}
			if l.Match && !matching[l.Number] || !utf8.ValidString(l.Text) || len(l.Text) > 512 {
				t.Errorf("bad line %+v", l)
			}
		}
		equal(t, len(kept), min(len(matching), int(limit)))
		equal(t, []int{got.Matches, got.LeftOut}, []int{len(matching), len(matching) - len(kept)})

		var want Result
		needle, _ := newNeedle(keyword)
		for i, text := range lines {
			n := i + 1
			if len(text) > textBytes {
				text = excerpt([]byte(text+"\r"), needle)
			}
			if kept[n-1] || kept[n] || kept[n+1] {
				line := Line{File: "a", Number: n, Text: text, Match: kept[n]}
				want.Lines = append(want.Lines, line)
			}
		}
		equal(t, listing(got), listing(want))
	})
}

var terminalCode = regexp.MustCompile(`\x1b([\[(][ -?]*[@-~]|\][^\a\x1b\n]*(\a|\x1b\\)|[78=>])`)

func naiveSearch(content, keyword string) (lines []string, matching map[int]bool) {
	lower := func(s string) string { return strings.ToLower(strings.ToUpper(string([]rune(s)))) }
	matching = map[int]bool{}
	content = terminalCode.ReplaceAllString(strings.ReplaceAll(content, "\x00", ""), "")
	for line := range strings.Lines(content) {
		line = string([]rune(string(appendReadable(nil, []byte(line)))))
		line = strings.TrimRight(line, "\r\n")
		lines = append(lines, line)
		if strings.Contains(lower(line), lower(strings.TrimSpace(keyword))) {
			matching[len(lines)] = true
		}
	}
	return lines, matching
}
