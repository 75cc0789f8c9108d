package logs

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"
)

const cleanLog = "14:01 INFO started\n\n14:02 ERROR card declined\n" +
	`{"level":"ERROR card","path":"\/caf\u00e9"}` + "\n14:03 INFO done\n"

func TestAnUntidyFileGivesTheResultsOfACleanOne(t *testing.T) {
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(cleanLog) }
	hole := strings.Repeat("\x00", 200_000)
	forms := map[string]string{
		"colours":         with("ERROR", "\x1b[1;31mERROR\x1b[0m"),
		"true colours":    with("ERROR", "\x1b[38:2::255:0:0mERROR\x1b[m"),
		"coloured lines":  "\x1b[32m" + with("\n", "\x1b[0m\n\x1b[32m"),
		"from grep":       with("RR", "\x1b[01;31m\x1b[KRR\x1b[m\x1b[K"),
		"from tput":       with("ERROR", "\x1b[31mERROR\x1b(B\x1b[m"),
		"cursor moves":    with("14:", "\x1b[?25l\x1b7\x1b[2K14:"),
		"links":           with("card", "\x1b]8;;https://a.example\x1b\\card\x1b]8;;\x1b\\"),
		"a window title":  "\x1b]0;build\a" + cleanLog,
		"colours in JSON": with(`"ERROR`, `"\u001b[31mERROR\u001B[0m`),
		"a leading hole":  hole + cleanLog,
		"a hole inside":   with("14:02", hole+"14:02"),
		"padding":         cleanLog + hole,
		"a NUL in a word": with("ERROR", "ERR\x00OR"),
		"a NUL a line":    with("\n", "\n\x00"),
		"CR":              with("\n", "\r"),
		"CR, last one LF": strings.TrimSuffix(with("\n", "\r"), "\r") + "\n",
		"CR, last CRLF":   with("\n", "\r") + "\n",
		"CRLF made twice": with("\n", "\r\r\n"),
		"all three":       hole + with("\n", "\x1b[0m\r\x00", "ERROR", "\x1b[3\x001mERROR"),
		"all three, gzip": gzipped(t, hole+with("\n", "\r", "ERROR", "\x1b[31mERROR\x1b[0m")),
		"colour after CR": with("\n", "\r\x1b[0m\n"),
		"colour, no end":  strings.TrimSuffix(cleanLog, "\n") + "\x1b[0m",
	}
	results := func(t *testing.T, content string, blockBytes int) []Result {
		set := open(t, folder(t, tree{"a": content}))
		set.blockBytes = blockBytes
		head, err := set.Head(t.Context(), 10)
		must(t, err)
		return []Result{head, search(t, set, "error card", 5), search(t, set, "31m", 5)}
	}
	want := results(t, cleanLog, 1<<10)
	equal(t, []int{want[0].Matches, want[1].Matches, want[2].Matches}, []int{5, 2, 0})
	for name, content := range forms {
		t.Run(name, func(t *testing.T) {
			equal(t, results(t, content, 1<<10), want)
			equal(t, results(t, content, 3), want)
		})
	}
}

func TestABrokenEscapeSequenceHidesNoText(t *testing.T) {
	for _, line := range []string{
		"error \x1b", "\x1berror", "error \x1b[31", "\x1b]0;error with no end", "\x1b[é error",
		`{"error":"\u001b[31","b":"\u001b","c":"\u001b[\"m"}`, `error \u001b[31m outside JSON`,
	} {
		set := open(t, folder(t, tree{"a": line + "\nmore\a\n"}))
		equal(t, listing(search(t, set, "error", 1)), []string{"a:1:" + line, "a-2-more\a"})
	}
}

func TestAProgressBarLeavesLinesNumberedAsGrepDoes(t *testing.T) {
	set := open(t, folder(t, tree{"a": "10%\r100%\nerror\n"}))
	equal(t, listing(search(t, set, "error", 1)), []string{"a-1-10%\r100%", "a:2:error"})
}

func TestALargeFileWithCRLineEnds(t *testing.T) {
	set := open(t, folder(t, tree{"a": strings.Repeat("fine\r", 100_000) + "one\r\nerror\ntwo\r"}))
	want := []string{"a-100001-one", "a:100002:error", "a-100003-two"}
	equal(t, listing(search(t, set, "error", 1)), want)
}

func TestACRLFSplitBetweenReadsIsOneLineEnd(t *testing.T) {
	source := iotest.OneByteReader(strings.NewReader("a\r\nb\r\rc\n\n"))
	text, err := io.ReadAll(&crToLF{r: source})
	must(t, err)
	equal(t, string(text), "a\nb\n\nc\n\n")
}

func TestWhatIsNotTextIsNamed(t *testing.T) {
	unmarked := func(order unicode.Endianness) string {
		text, err := unicode.UTF16(order, unicode.IgnoreBOM).NewEncoder().String(cleanLog)
		must(t, err)
		return text
	}
	for _, c := range []struct {
		content string
		want    error
	}{
		{"\x7fELF\x02\x01\x01\x00\x00\x00\x00\x03\x00>\x00\x01\nerror\n", errBinary},
		{strings.Repeat("\x00", 20_000) + "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR", errBinary},
		{strings.Repeat("\x00", 20_000), errOnlyNULs},
		{unmarked(unicode.LittleEndian), errUnmarked},
		{unmarked(unicode.BigEndian), errUnmarked},
	} {
		set := open(t, folder(t, tree{"bad": c.content, "good": "text"}))
		equal(t, set.Problems(), []Problem{{"bad", c.want.Error()}})
	}
}

// endlessNULs is a sparse file, such as /var/log/lastlog, which can have terabytes.
type endlessNULs struct{ onRead func() }

func (e endlessNULs) Read(p []byte) (int, error) {
	e.onRead()
	clear(p)
	return len(p), nil
}

func TestAnEndlessHoleHoldsNothingUp(t *testing.T) {
	if err := checkText(endlessNULs{func() {}}); !errors.Is(err, errOnlyNULs) {
		t.Errorf("the check: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := io.ReadAll(normalized(ctx, endlessNULs{cancel}))
	if !errors.Is(err, context.Canceled) {
		t.Errorf("the search: %v", err)
	}
}
