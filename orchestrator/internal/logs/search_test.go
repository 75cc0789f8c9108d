package logs

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"
)

func TestMatchesComeWithTheirNeighbours(t *testing.T) {
	set := open(t, folder(t, tree{
		"api.log":   "Timeout\ntimeout, TIMEOUT\nok\ntimeout\nok\nfar\nnear\ntimeout",
		"db/pg.log": "start\ntimeout\n",
	}))
	result := search(t, set, "  timeOUT\n", math.MaxInt)
	equal(t, listing(result), []string{
		"api.log:1:Timeout", "api.log:2:timeout, TIMEOUT", "api.log-3-ok",
		"api.log:4:timeout", "api.log-5-ok", "api.log-7-near", "api.log:8:timeout",
		"db/pg.log-1-start", "db/pg.log:2:timeout",
	})
	equal(t, []int{result.Matches, result.LeftOut}, []int{5, 0})
}

func TestWhatAKeywordMatches(t *testing.T) {
	for _, c := range []struct{ line, keyword, shown string }{
		{"paiement ÉCHOUÉ", "échoué", "paiement ÉCHOUÉ"},
		{"ΟΔΟΣ", "οδος", "ΟΔΟΣ"},
		{"a.c [x]", "[X]", "a.c [x]"},
		{"abc", "a.c", ""},
		{"`{", "@[", ""},
		{"bad \xff\xfe byte", "BYTE", "bad \uFFFD\uFFFD byte"},
		{`{"m":"caf\u00E9 \/pay \ud83d\ude00"}`, "CAFÉ /pay", `{"m":"café /pay 😀"}`},
		{
			line:    `{"m":"\\u00e9 \" \u0022 \n \u000a \ud83d \uZZZZ"}`,
			keyword: `"m"`,
			shown:   `{"m":"\\u00e9 \" \u0022 \n \u000a \ud83d \uZZZZ"}`,
		},
		{`C:\u00e9`, "é", ""},
	} {
		var want []string
		if c.shown != "" {
			want = []string{"a:1:" + c.shown}
		}
		set := open(t, folder(t, tree{"a": c.line}))
		equal(t, listing(search(t, set, c.keyword, 1)), want)
	}
}

func TestUnusableKeywords(t *testing.T) {
	set := open(t, folder(t, tree{"a": "a\nb\n"}))
	for _, keyword := range []string{"", " \t", "a\nb"} {
		if _, err := set.Search(t.Context(), keyword, 1); err == nil {
			t.Errorf("%q was accepted", keyword)
		}
	}
}

func TestNeitherANoisyFileNorAnEarlyHourHidesTheRest(t *testing.T) {
	set := open(t, folder(t, tree{"noisy": strings.Repeat("error\n", 100_000), "quiet": "error\n"}))
	result := search(t, set, "error", 6)
	equal(t, []int{result.Matches, result.LeftOut}, []int{100_001, 99_995})
	var kept []string
	for _, l := range result.Lines {
		if l.Match {
			kept = append(kept, fmt.Sprint(l.File, ":", l.Number))
		}
	}
	equal(t, kept, []string{
		"noisy:1", "noisy:16385", "noisy:49153", "noisy:65537", "noisy:98305", "quiet:1",
	})
}

func TestMoreFilesThanTheLimit(t *testing.T) {
	files := tree{}
	for hour := range 25 {
		files[fmt.Sprintf("%02d", hour)] = "error"
	}
	set := open(t, folder(t, files))
	want := []string{"00:1:error", "08:1:error", "24:1:error"}
	equal(t, listing(search(t, set, "error", 3)), want)
	equal(t, search(t, set, "error", 0), Result{Matches: 25, LeftOut: 25})
}

func TestALongLineIsCutAroundTheMatch(t *testing.T) {
	side := strings.Repeat("Ⱥ", 2_500_000) // two bytes, whose lower case has three
	set := open(t, folder(t, tree{"a": side + "NEEDLE" + side + "\n" + strings.Repeat("x", 1000)}))
	result := search(t, set, "needle", 1)
	equal(t, listing(result), []string{
		"a:1:[4999774 bytes cut]" + side[:226] + "NEEDLE" + side[:226] + "[4999774 bytes cut]",
		"a-2-" + strings.Repeat("x", textBytes) + "[540 bytes cut]",
	})
	equal(t, result.Problems, nil)
}

func TestALineTooLongToHoldIsReported(t *testing.T) {
	set := open(t, folder(t, tree{"a": "0123456789 needle\n0123needle\n"}))
	set.blockBytes, set.lineBytes = 4, 10
	result := search(t, set, "needle", 5)
	equal(t, listing(result), []string{"a-1-0123456789", "a:2:0123needle"})
	equal(t, result.Problems, []Problem{
		{"a", "only the first 10 bytes of a line are searched; lines longer than that: 1"},
	})
}

func TestHead(t *testing.T) {
	result, err := open(t, folder(t, tree{"a": "1\r\n\r\n", "b": "3\n4\n5"})).Head(t.Context(), 3)
	must(t, err)
	equal(t, listing(result), []string{"a-1-1", "a-2-", "b-1-3"})
	equal(t, []int{result.Matches, result.LeftOut}, []int{5, 2})
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	set := open(t, folder(t, tree{"a": "x"}))
	if _, err := set.Search(ctx, "x", 1); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
