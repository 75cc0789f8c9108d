package document

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
)

// lines repeats a format, with THIS for the count so far and LAST for the one before.
func lines(n int, format string) string {
	var b strings.Builder
	for i := 1; i <= n; i++ {
		counts := strings.NewReplacer("THIS", fmt.Sprint(i), "LAST", fmt.Sprint(i-1))
		b.WriteString(counts.Replace(format))
	}
	return b.String()
}

func TestASmallFileCannotCostMuch(t *testing.T) {
	long := strings.Repeat("x", 1000)
	tenfold := lines(5, "aTHIS: &aTHIS ["+strings.Repeat("*aLAST, ", 9)+"*aLAST]\n")
	many := "[" + strings.Repeat("0,", 5000) + "0]\n"
	longKey := strings.Repeat(long, 50)
	doublingMerges := lines(30, "aTHIS: &aTHIS {l: {<<: *aLAST}, r: {<<: *aLAST}}\n")
	deepAlias := strings.Repeat("[", 100) + "*aLAST" + strings.Repeat("]", 100)
	deepAliases := lines(3, "aTHIS: &aTHIS "+deepAlias+"\n")
	var deepBlocks strings.Builder
	for i := range 300 {
		deepBlocks.WriteString(strings.Repeat(" ", i) + "a:\n")
	}
	for name, c := range map[string]struct{ text, want string }{
		"long text": {
			"a0: &a0 " + long + "\n" + tenfold,
			"f:5:10: with *a3, aliases expand the file by more than the limit of 2 MiB",
		},
		"long literal": {"a0: &a0 |\n  " + long + "\n" + tenfold, "aliases expand"},
		"long key":     {"a0: &a0 {" + long + ": 1}\n" + tenfold, "aliases expand"},
		"empty lists":  {"a0: &a0 []\n" + tenfold, "aliases expand"},
		"merges":       {"a0: &a0 {k: " + long + "}\n" + doublingMerges, "aliases expand"},
		"deep aliases": {"a0: &a0 0\n" + deepAliases, "f:4:109: nested more than 256"},
		"deep blocks":  {deepBlocks.String(), "f:257:258: nested more than 256"},
		"deep keys":    {strings.Repeat("? ", 5000) + "a", "nested more than"},
		"deep pairs":   {"[" + strings.Repeat("a: ", 5000) + "a]", "nested more than"},
		"wide mapping": {
			lines(maxKeys+1, "kTHIS:\n"),
			"f:10001:7: a mapping has more than 10000 keys",
		},
		"paths":        {longKey + ": " + many, "keys this long"},
		"flow paths":   {"{" + longKey + ": " + many + "}", "keys this long"},
		"marked paths": {"? " + longKey + "\n: " + many, "keys this long"},
		"anchored key": {"? &a " + longKey + "\n: " + many, "keys this long"},
		"list paths":   {longKey + ":\n" + lines(5000, "- 0\n"), "keys this long"},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := Parse("f", c.text)
		runtime.ReadMemStats(&after)
		got := fmt.Sprint(err)
		if err == nil || !strings.Contains(got, c.want) || strings.Count(got, "hint:") != 1 {
			t.Errorf("%s: got %.300v, want %q alone", name, err, c.want)
		}
		if spent := after.TotalAlloc - before.TotalAlloc; spent > 32<<20 {
			t.Errorf("%s took %d MiB", name, spent>>20)
		}
	}
}

func TestOrdinaryFilesAreWithinTheLimits(t *testing.T) {
	for name, text := range map[string]string{
		"shared incident": "a: &a\n" +
			lines(10, "- {id: ETHIS, source: GAUGE, metric: load, value: 1}\n") +
			"b:\n" + lines(500, "- {events: *a}\n"),
		"shared defaults": "a: &a {needs: [approval], max_per_run: 1}\n" +
			lines(2000, "kTHIS:\n  <<: *a\n  description: text\n"),
		"long list": lines(maxKeys+1, "- a: 1\n"),
		"literals":  lines(1000, "kTHIS:\n  a: |\n    text\n  b: one\n    two\n  c: 'x' # y\n"),
		"wide JSON": "{" + lines(maxKeys+1, `"kTHIS": 1,`+"\n") + `"z": 0}`,
		"deepest":   strings.Repeat(`{"a": `, maxNesting) + "1" + strings.Repeat("}", maxNesting),
	} {
		if _, err := Parse("f", text); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}
