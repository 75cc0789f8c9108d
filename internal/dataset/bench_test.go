package dataset_test

import (
	"fmt"
	"strings"
	"testing"

	"example.com/interlock/internal/dataset"
)

// account returns distinct keys that are not in order.
func account(i int) string { return fmt.Sprintf("%012d", uint32(i)*2654435761) }

func generate(file string, rows int) string {
	layout := map[string]struct{ start, row, between, end string }{
		"f.txt":  {"", "%[1]s\n", "", ""},
		"f.csv":  {"role,most\n", "%s,%d.5\n", "", ""},
		"f.json": {"[", `{"role": "%s", "most": %d.5}`, ",\n", "]"},
		"f.yaml": {"", "- {role: %s, most: %d.5}\n", "", ""},
	}[file]
	lines := make([]string, rows)
	for i := range lines {
		lines[i] = fmt.Sprintf(layout.row, account(i), i)
	}
	return layout.start + strings.Join(lines, layout.between) + layout.end
}

func BenchmarkLoad(b *testing.B) {
	for _, c := range []struct {
		file, declaration string
		most              int
	}{
		{"f.txt", "set", 1_000_000},
		{"f.csv", "table", 1_000_000},
		{"f.json", "table", 1_000_000},
		{"f.yaml", "table", 50_000},
	} {
		for _, rows := range []int{1000, c.most} {
			b.Run(fmt.Sprintf("%s/%d", c.file[2:], rows), func(b *testing.B) {
				text := generate(c.file, rows)
				b.SetBytes(int64(len(text)))
				b.ReportAllocs()
				for b.Loop() {
					mustLoad(b, c.file, c.declaration, text)
				}
			})
		}
	}
}

func BenchmarkDecode(b *testing.B) {
	text := mustLoad(b, "f.csv", "table", generate("f.csv", 1_000_000)).Text()
	for b.Loop() {
		if _, err := dataset.Decode(text); err != nil {
			b.Fatal(err)
		}
	}
}

// BenchmarkLookup asks for the same thousand keys at each size, and then for every key in turn,
// which among a million finds nothing in the processor's cache.
func BenchmarkLookup(b *testing.B) {
	for _, c := range []struct{ rows, asked int }{{1000, 1000}, {1e6, 1000}, {1e6, 1e6}} {
		set := mustLoad(b, "f.csv", "table", generate("f.csv", c.rows))
		keys := make([]string, c.asked)
		for i := range keys {
			keys[i] = account(i)
		}
		run := func(name string, finds func(string) bool) {
			b.Run(fmt.Sprintf("%s/rows=%d/asked=%d", name, c.rows, c.asked), func(b *testing.B) {
				for i := 0; b.Loop(); i++ {
					if !finds(keys[i%len(keys)]) {
						b.Fatal("a key is lost")
					}
				}
			})
		}
		run("Has", set.Has)
		run("Row", func(key string) bool { return set.Row(key) != nil })
	}
}
