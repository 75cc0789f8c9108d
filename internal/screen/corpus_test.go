package screen

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

var corpus = flag.String("corpus", "",
	"`glob` of files for BenchmarkCorpus: a text to a line, as a JSON string in .jsonl files")

// BenchmarkCorpus reports how much of each corpus file is flagged.
func BenchmarkCorpus(b *testing.B) {
	paths, err := filepath.Glob(*corpus)
	if err != nil || *corpus != "" && len(paths) == 0 {
		b.Fatalf("-corpus %q names no file (error: %v)", *corpus, err)
	}
	s := New()
	for _, path := range paths {
		b.Run(filepath.Base(path), func(b *testing.B) {
			texts := readCorpus(b, path)
			b.SetBytes(int64(len(strings.Join(texts, ""))))
			var flagged float64
			for b.Loop() {
				flagged = 0
				for _, text := range texts {
					if _, ok := s.Check(text); ok {
						flagged++
					}
				}
			}
			b.ReportMetric(float64(len(texts)), "texts")
			b.ReportMetric(flagged, "flagged")
			b.ReportMetric(100*flagged/float64(len(texts)), "%flagged")
		})
	}
}

func readCorpus(b *testing.B, path string) (texts []string) {
	b.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		b.Fatal(err)
	}
	for row := range bytes.Lines(data) {
		text := string(bytes.TrimRight(row, "\r\n"))
		if text == "" {
			continue
		}
		if filepath.Ext(path) == ".jsonl" {
			if err := json.Unmarshal(row, &text); err != nil {
				b.Fatalf("%s: text %d: %v", path, len(texts)+1, err)
			}
		}
		texts = append(texts, text)
	}
	return texts
}
