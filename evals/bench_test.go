package evals_test

import (
	"bufio"
	"crypto/ed25519"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"example.com/interlock/internal/trace"
	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
)

// BenchmarkGate loads a suite and plays it on a new server.
func BenchmarkGate(b *testing.B) {
	const format = "name: case %d\n    incident:\n      events: [%s]\n    %s\n" +
		"    expect: {verdict: allow}"
	pack := shop(b)
	for _, n := range []int{50, 500, 5000} {
		cases := make([]string, n)
		for i := range cases {
			cases[i] = fmt.Sprintf(format, i, fullDisk, drain)
		}
		folder := files{"suites/s.yaml": suite(cases...)}
		b.Run(fmt.Sprint("cases=", n), func(b *testing.B) {
			for b.Loop() {
				equal(b, "cases passed", run(b, newGate(b, pack, folder)).Suites[0].Passed, n)
			}
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*n), "µs/case")
		})
	}
}

// BenchmarkVerify streams exports. Its memory must not grow with them.
func BenchmarkVerify(b *testing.B) {
	publicKeys := func() ([]ed25519.PublicKey, error) {
		return []ed25519.PublicKey{signingKey.Public().(ed25519.PublicKey)}, nil
	}
	timeExports(b, "denied", func(b *testing.B, _ *policy.Pack, r io.Reader, events int) {
		last, _, err := trace.Verify("export", r, publicKeys)
		ok(b, err)
		equal(b, "events", int(last.Sequence), events)
	})
}

// BenchmarkReplay streams exports too. A denial adds nothing to a run's state,
// and an allowed decision adds a permit, so only the latter may cost memory.
func BenchmarkReplay(b *testing.B) {
	for _, decisions := range []string{"denied", "allowed"} {
		timeExports(b, decisions, func(b *testing.B, pack *policy.Pack, r io.Reader, events int) {
			replay := replayWith(pack)
			ok(b, replay.Add(trace.Whole("export", r)))
			if replay.Differences != nil || replay.Decisions < events/2 {
				b.Fatal(printed(replay))
			}
		})
	}
}

var signingKey = ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))

// timeExports times use on exports of growing length. It measures the heap in a pass
// of its own, since that takes collections.
func timeExports(
	b *testing.B,
	decisions string,
	use func(*testing.B, *policy.Pack, io.Reader, int),
) {
	pack := shop(b, "turns: 9, calls: 5, ", "")
	action := map[string]string{"denied": "drain", "allowed": "read"}[decisions]
	for _, n := range []int{1000, 10_000, 100_000} {
		b.Run(fmt.Sprintf("%s/events=%d", decisions, n), func(b *testing.B) {
			file, events := export(b, pack, action, n)
			info, err := file.Stat()
			ok(b, err)
			for b.Loop() {
				use(b, pack, io.NewSectionReader(file, 0, info.Size()), events)
			}
			before := liveHeap()
			watched := &heapWatcher{
				Reader: io.NewSectionReader(file, 0, info.Size()),
				every:  int(info.Size() / 10),
			}
			use(b, pack, watched, events)
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*events), "µs/event")
			b.ReportMetric(float64(max(watched.peak-before, 0)>>10), "peak-KiB")
			b.ReportMetric(float64(info.Size()>>10), "file-KiB")
		})
	}
}

// export writes a run that proposes one action until it has at least n events.
func export(b *testing.B, pack *policy.Pack, action string, n int) (*os.File, int) {
	file, err := os.Create(filepath.Join(b.TempDir(), "export.jsonl"))
	ok(b, err)
	b.Cleanup(func() { _ = file.Close() })
	w := bufio.NewWriter(file)
	run := policy.NewRun(pack, "run")
	chain := trace.Chain{RunID: "run"}
	now := time.Now()
	_, err = run.Start(new(pb.StartRunRequest), now)
	ok(b, err)
	for int(chain.Sequence) < n {
		_, err := run.Authorize(proposing(action), now)
		ok(b, err)
		events := run.Drain()
		for i, event := range events {
			entry, err := chain.Seal(event, now)
			ok(b, err)
			var signature []byte
			if int(chain.Sequence) >= n && i == len(events)-1 {
				signature = trace.Sign(signingKey, entry)
			}
			ok(b, trace.WriteLine(w, entry, signature))
		}
	}
	ok(b, w.Flush())
	return file, int(chain.Sequence)
}

// A heapWatcher samples the live heap as its reader is used up.
type heapWatcher struct {
	io.Reader
	every, unsampled int
	peak             int64
}

func (w *heapWatcher) Read(p []byte) (int, error) {
	n, err := w.Reader.Read(p)
	w.unsampled += n
	if w.unsampled >= w.every || err != nil {
		w.unsampled = 0
		w.peak = max(w.peak, liveHeap())
	}
	return n, err
}

func liveHeap() int64 {
	runtime.GC()
	runtime.GC() // the first only moves what pools hold
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}
