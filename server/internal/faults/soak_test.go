//go:build linux

package faults_test

import (
	"context"
	"flag"
	"fmt"
	"net"
	"os"
	"runtime"
	"runtime/debug"
	"testing"
	"time"

	"go.uber.org/goleak"

	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
	"example.com/interlock/server"
)

var soak = flag.Int64("soak", 0,
	"how many decisions TestSoak makes on each store; it needs 100000 or more to fill the caches")

// usage is what the process holds. SQLite's memory is resident, but not heap.
type usage struct{ heapMiB, residentMiB, goroutines float64 }

func measure(t *testing.T) usage {
	debug.FreeOSMemory()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	var size, resident, shared int
	pages := must(os.ReadFile("/proc/self/statm"))
	_, err := fmt.Sscan(string(pages), &size, &resident, &shared)
	ok(t, err)
	return usage{
		heapMiB:     float64(stats.HeapAlloc) / (1 << 20),
		residentMiB: float64((resident-shared)*os.Getpagesize()) / (1 << 20),
		goroutines:  float64(runtime.NumGoroutine()),
	}
}

// grewFrom reports whether any figure is more than a quarter above an earlier one.
func (u usage) grewFrom(earlier usage) bool {
	const slack = 1.25
	return u.heapMiB > slack*earlier.heapMiB ||
		u.residentMiB > slack*earlier.residentMiB ||
		u.goroutines > slack*earlier.goroutines
}

// TestSoak runs the server in this process, where it can be measured. It compares
// the end with the point, three tenths in, by which every cache is full.
func TestSoak(t *testing.T) {
	if *soak == 0 {
		t.Skip("opt in with -soak=1000000")
	}
	onEachStore(t, func(t *testing.T, l server.Ledger) {
		before := goleak.IgnoreCurrent()
		t.Cleanup(func() { goleak.VerifyNone(t, before) })
		client := serveInProcess(t, l)
		pool := new(agentPool)
		var warm, now usage
		for tenth := int64(1); tenth <= 10; tenth++ {
			stop := pool.start(t, client)
			for pool.answers.Load() < *soak*tenth/10 && !t.Failed() {
				abandonWaits(asOperator(t.Context(), l), t, client)
			}
			stop()
			now = measure(t)
			if tenth == 3 {
				warm = now
			}
			t.Logf("%8d decisions: heap %.1f MiB, resident %.1f MiB, %.0f goroutines",
				pool.answers.Load(), now.heapMiB, now.residentMiB, now.goroutines)
		}
		if now.grewFrom(warm) || pool.refusals.Load() > 0 {
			t.Errorf("usage went from %+v to %+v, and %d calls were refused",
				warm, now, pool.refusals.Load())
		}
	})
}

func serveInProcess(t *testing.T, l server.Ledger) pb.PolicyServiceClient {
	pack := must(policy.Compile("till", os.DirFS("testdata/till")))
	config := server.Config{DataDir: l.DataDir, Store: l.Store, Packs: []*policy.Pack{pack}}
	s := must(server.New(t.Context(), config))
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	go func() { _ = s.Serve(listener) }() // it ends at Stop
	t.Cleanup(func() { ok(t, s.Stop(context.Background())) })
	return pb.NewPolicyServiceClient(dial(t, listener.Addr().String()))
}

// abandonWaits walks away from a watch and from an approval, as callers do.
func abandonWaits(operator context.Context, t *testing.T, client pb.PolicyServiceClient) {
	req := oneCall()
	req.GetProposal().Action = "PAY"
	approval := must(client.Authorize(t.Context(), req)).ApprovalId
	brief, cancel := context.WithTimeout(operator, 100*time.Millisecond)
	defer cancel()
	_, _ = client.WatchTrace(brief, &pb.WatchTraceRequest{OnlyNew: true})
	_, _ = client.AwaitApproval(brief, &pb.AwaitApprovalRequest{ApprovalId: approval})
}
