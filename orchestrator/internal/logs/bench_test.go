package logs

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

// BenchmarkSearch times Search and grep -ciF in turn on the same file. Between
// the sizes, ns/byte and B/op should stay level, and x-grep should stay under 5.
func BenchmarkSearch(b *testing.B) {
	for _, megabytes := range []int{100, 1000} {
		b.Run(fmt.Sprint(megabytes, "MB"), func(b *testing.B) {
			if megabytes > 100 && testing.Short() {
				b.Skip("writes a large file")
			}
			size := megabytes * 1e6
			path := generateLog(b, size)
			b.Run("rare", func(b *testing.B) { compareWithGrep(b, path, size, "Pool Exhausted") })
			b.Run("common", func(b *testing.B) { compareWithGrep(b, path, size, "Checkout") })
		})
	}
}

func compareWithGrep(b *testing.B, path string, size int, keyword string) {
	set := open(b, path)
	var grepTime time.Duration
	b.ReportAllocs()
	for b.Loop() {
		result := search(b, set, keyword, 20)

		b.StopTimer()
		start := time.Now()
		count := grep(b, path, keyword)
		grepTime += time.Since(start)
		equal(b, result.Matches, count)
		b.StartTimer()
	}
	b.ReportMetric(float64(b.Elapsed())/float64(grepTime), "x-grep")
	b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(size), "ns/byte")
}

// grep counts matching lines. Its output goes to a pipe, because it stops at the
// first match when writing to /dev/null, and it gets the locale where it is fastest.
func grep(b *testing.B, path, keyword string) int {
	cmd := exec.CommandContext(b.Context(), "grep", "-ciF", keyword, path)
	cmd.Env = append(cmd.Environ(), "LC_ALL=C")
	out, err := cmd.Output()
	must(b, err)
	count, err := strconv.Atoi(strings.TrimSpace(string(out)))
	must(b, err)
	return count
}

// generateLog writes a mix of plain and JSON lines, some with escapes or accents.
func generateLog(b *testing.B, size int) string {
	path := filepath.Join(b.TempDir(), "app.log")
	file, err := os.Create(path)
	must(b, err)
	w := bufio.NewWriter(file)
	random := rand.New(rand.NewPCG(1, 2))
	services := []string{"checkout", "payments", "inventory", "gateway"}
	at := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	for n, written := 1, 0; written < size; n++ {
		format := "%s INFO service=%s request=%016x POST /api/v2/orders completed in %d ms\n"
		switch {
		case n%50_000 == 0:
			format = "%s ERROR service=%s request=%016x connection pool exhausted after %d ms\n"
		case n%101 == 0:
			format = "%s WARN service=%s request=%016x paiement refusé après %d ms\n"
		case n%103 == 0:
			format = `{"time":"%s","service":"%s","request":"%016x",` +
				`"path":"\/caf\u00e9","ms":%d}` + "\n"
		case n%3 == 0:
			format = `{"time":"%s","level":"info","service":"%s","request":"%016x","ms":%d}` + "\n"
		}
		at = at.Add(7 * time.Millisecond)
		service := services[random.IntN(len(services))]
		request := random.Uint64()
		millis := random.IntN(900)
		length, err := fmt.Fprintf(w, format, at.Format(time.RFC3339Nano), service, request, millis)
		must(b, err)
		written += length
	}
	must(b, w.Flush())
	must(b, file.Close())
	return path
}
