package logs

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestEveryFormOfAFileGivesTheSameResult(t *testing.T) {
	const clean = "échec one\nok\nÉCHEC two\n"
	utf16 := func(order unicode.Endianness) string {
		text, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(clean)
		must(t, err)
		return text
	}
	want := search(t, open(t, folder(t, tree{"a": clean})), "échec", 5)
	equal(t, want.Matches, 2)
	for name, content := range map[string]string{
		"mark":           "\uFEFF" + clean,
		"CRLF":           strings.ReplaceAll(clean, "\n", "\r\n"),
		"no last LF":     strings.TrimSuffix(clean, "\n"),
		"UTF-16LE":       utf16(unicode.LittleEndian),
		"UTF-16BE":       utf16(unicode.BigEndian),
		"gzip":           gzipped(t, clean),
		"two members":    gzipped(t, clean[:7]) + gzipped(t, clean[7:]),
		"gzipped UTF-16": gzipped(t, utf16(unicode.LittleEndian)),
	} {
		t.Run(name, func(t *testing.T) {
			equal(t, search(t, open(t, folder(t, tree{"a": content})), "échec", 5), want)
		})
	}
}

func TestUnusableFilesAreNamed(t *testing.T) {
	files := tree{"core": "ELF\x00", "empty": "", "empty.gz": gzipped(t, ""), "stub.gz": gzipMagic}
	want := []Problem{
		{"core", "a binary file (it holds NUL bytes)"},
		{"empty", "an empty file"},
		{"empty.gz", "an empty file"},
		{"stub.gz", "a truncated gzip"},
	}
	_, err := Open(folder(t, files), "no-such-folder")
	parts := []string{want[0].String(), want[3].String(), "no-such-folder: unreadable"}
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("%v lacks %q", err, part)
		}
	}
	files["good"] = "text"
	equal(t, open(t, folder(t, files)).Problems(), want)
}

func TestATruncatedGzipGivesWhatItHas(t *testing.T) {
	whole := gzipped(t, "one\ntwo\n")
	result := search(t, open(t, folder(t, tree{"a.gz": whole[:len(whole)-4]})), "two", 5)
	equal(t, listing(result), []string{"a.gz-1-one", "a.gz:2:two"})
	equal(t, result.Problems, []Problem{{"a.gz", "a truncated gzip; read as far as line 2"}})
}

func TestAFileThatBecomesUnreadableIsNamed(t *testing.T) {
	dir := folder(t, tree{"a": "x", "b": "x"})
	set := open(t, dir)
	must(t, os.Remove(filepath.Join(dir, "a")))
	result := search(t, set, "x", 5)
	equal(t, listing(result), []string{"b:1:x"})
	if got := fmt.Sprint(result.Problems); !strings.HasPrefix(got, "[a: unreadable: ") {
		t.Errorf("problems: %s", got)
	}
}

func TestAnIDDependsOnlyOnPathAndLine(t *testing.T) {
	alone := folder(t, tree{"app.log": "\nx"})
	withOther := folder(t, tree{"a": "other", "app.log": "\nx"})
	for _, path := range []string{alone, filepath.Join(alone, "app.log"), withOther} {
		equal(t, search(t, open(t, path), "x", 1).Lines[1].ID, "LOG-eb032c-2")
	}
}

func TestNoTwoFilesShareAnID(t *testing.T) {
	const a, b = "11019.log", "7902.log" // their digests start alike
	ids := func(paths ...string) (ids []string) {
		for _, l := range search(t, open(t, paths...), "x", 9).Lines {
			ids = append(ids, l.ID)
		}
		return ids
	}
	first, second := folder(t, tree{a: "x"}), folder(t, tree{a: "x"})
	equal(t, ids(folder(t, tree{b: "x"})), ids(first))
	equal(t, ids(first, first, filepath.Join(first, a)), ids(first))
	for _, both := range [][]string{ids(folder(t, tree{a: "x", b: "x"})), ids(first, second)} {
		if len(both) != 2 || both[0] != ids(first)[0] || both[1] == both[0] {
			t.Errorf("ids: %q", both)
		}
	}
	result := search(t, open(t, first, second), "x", 9)
	equal(t, result.Lines[1].File, filepath.ToSlash(filepath.Join(second, a)))
}
