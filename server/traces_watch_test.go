package server

import (
	"strings"
	"testing"

	"google.golang.org/grpc/codes"

	"example.com/interlock/internal/trace"
	pb "example.com/interlock/proto/interlock/v1"
)

// follow checks that what a watcher saw is each run's chain from its start,
// and returns the length of each.
func follow(t *testing.T, seen []*pb.WatchTraceResponse) map[string]uint32 {
	t.Helper()
	chains := map[string]*trace.Chain{}
	lengths := map[string]uint32{}
	for _, resp := range seen {
		id := resp.Entry.RunId
		if chains[id] == nil {
			chains[id] = &trace.Chain{RunID: id}
		}
		ok(t, chains[id].Follow(resp.Entry))
		lengths[id]++
	}
	return lengths
}

// fill adds many times more to a run than a stream's window holds.
func (f *fixture) fill(runID string) (entries int) {
	req := propose(runID, "PING")
	req.GetProposal().Rationale = strings.Repeat("x", 64<<10)
	for ; entries < 10; entries++ {
		f.decides(req, allow)
	}
	return entries
}

func TestWatchersMissAndRepeatNothing(t *testing.T) {
	onOneAndTwoServers(t, func(t *testing.T, servers [2]*fixture) {
		const writers, each = 6, 10
		const length = 1 + writers*each/2
		f := servers[0]
		runs := []string{f.start(), f.start()}
		all := must(f.WatchTrace(f.operator, new(pb.WatchTraceRequest)))
		one := must(f.WatchTrace(f.agent, &pb.WatchTraceRequest{RunId: runs[1]}))
		race(t, writers, func(i int) (resp *pb.AuthorizeResponse, err error) {
			for n := 0; n < each && err == nil; n++ {
				resp, err = servers[i%2].Authorize(f.agent, propose(runs[n%2], "PING"))
			}
			return resp, err
		})
		f.decides(propose(runs[1], "PING"), allow) // a repeat of the last would come before this
		want := map[string]uint32{runs[0]: length, runs[1]: length + 1}
		equal(t, "across runs", follow(t, take(t, all, 2*length+1)), want)
		want = map[string]uint32{runs[1]: length + 1}
		equal(t, "one run", follow(t, take(t, one, length+1)), want)
	})
}

func TestAWatchResumesFromEachCursorAfterARestart(t *testing.T) {
	f := serve(t, setup{})
	f.start()
	run := f.start()
	f.ask(run, "rent")
	seen := map[string][]*pb.WatchTraceResponse{}
	for id, n := range map[string]int{"": 4, run: 3} {
		seen[id] = take(t, must(f.WatchTrace(f.operator, &pb.WatchTraceRequest{RunId: id})), n)
	}
	f = f.restart()
	for id, all := range seen {
		for i, resp := range all[:len(all)-1] {
			req := &pb.WatchTraceRequest{RunId: id, Cursor: resp.Cursor, OnlyNew: true}
			resumed := must(f.WatchTrace(f.operator, req))
			equal(t, "after "+resp.Cursor, take(t, resumed, len(all)-i-1), all[i+1:])
		}
	}
	foreign := []string{"junk", "1", seen[""][0].Cursor, run + "@-1", run + "@4", run + "@"}
	for _, cursor := range foreign {
		watch := must(f.WatchTrace(f.agent, &pb.WatchTraceRequest{RunId: run, Cursor: cursor}))
		refused(t, errOf(watch.Recv()), codes.InvalidArgument, pb.CodeRequestInvalid)
	}
}

func TestOnlyNew(t *testing.T) {
	f := serve(t, setup{})
	run := f.start()
	for _, id := range []string{"", run} {
		watch := must(f.WatchTrace(f.operator, &pb.WatchTraceRequest{RunId: id, OnlyNew: true}))
		start := must(watch.Header()).Get(pb.CursorHeader)[0]
		decision := f.decides(propose(run, "PING"), allow).DecisionId
		first := take(t, watch, 1)
		event := must(trace.Open(first[0].Entry))
		equal(t, "the first entry", event.GetDecision().GetDecisionId(), decision)
		resumed := must(f.WatchTrace(f.operator, &pb.WatchTraceRequest{RunId: id, Cursor: start}))
		equal(t, "from the header's cursor", take(t, resumed, 1), first)
	}
}

func TestAWatcherThatDoesNotReadHoldsUpNothing(t *testing.T) {
	t.Parallel()
	f := serve(t, setup{})
	run := f.start()
	entries := 1 + f.fill(run)
	watch := must(f.WatchTrace(f.agent, &pb.WatchTraceRequest{RunId: run}))
	must(watch.Header())
	entries += f.fill(run)
	seen := follow(t, take(t, watch, entries))
	equal(t, "seen in the end", seen, map[string]uint32{run: uint32(entries)})
}
