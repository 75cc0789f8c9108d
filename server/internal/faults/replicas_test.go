//go:build linux

package faults_test

import (
	"context"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "example.com/interlock/proto/interlock/v1"
	"example.com/interlock/server"
	"example.com/interlock/server/internal/pgtest"
)

const callers = 100

// A fleet is the replicas of one ledger. A round kills the first.
type fleet [3]*replica

func TestReplicasSpendOnceWhileOneIsKilled(t *testing.T) { onEachStore(t, testReplicas) }

func TestReplicasBehindPgBouncer(t *testing.T) {
	store := pgtest.New(t).PgBouncer(t) + "&default_query_exec_mode=cache_describe"
	testReplicas(t, server.Ledger{DataDir: t.TempDir(), Store: store})
}

func testReplicas(t *testing.T, l server.Ledger) {
	f, c := fleet{serve(t, l), serve(t, l), serve(t, l)}, newCrowd()
	for range *rounds {
		f.round(t, l, c)
		f = fleet{f[1], f[2], serve(t, l)}
	}
	t.Logf("%d rounds, %d decisions answered, %d calls moved to another replica", *rounds, c.answers.Load(), c.refusals.Load())
}

func (f fleet) round(t *testing.T, l server.Ledger, c *crowd) {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	operator := asOperator(ctx, l)
	watched := f.watch(operator, t)
	run := must(f[0].StartRun(ctx, &pb.StartRunRequest{Pack: "till"})).RunId
	asked := must(f[1].Authorize(ctx, propose(run, "PAY")))
	c.hear(asked)
	f.approve(ctx, operator, t, asked.ApprovalId)

	// The kill comes early, while the approval and the budget are being spent.
	var left atomic.Int64
	left.Store(1 + rand.Int64N(2*budget))
	var racers sync.WaitGroup
	for i := range callers {
		racers.Go(func() {
			spend := propose(run, "PAY")
			spend.ApprovalId = asked.ApprovalId
			requests := []*pb.AuthorizeRequest{spend, propose(run, "DRAW"), oneCall()}
			for j := range requests {
				req := requests[(i/3+j)%3]
				resp, err := f[i%3].Authorize(ctx, req)
				if i%3 == 0 && status.Code(err) == codes.Unavailable {
					c.refusals.Add(1)
					resp, err = f[1+i%2].Authorize(ctx, req)
				}
				if err != nil {
					t.Error(err)
					return
				}
				if c.hear(resp); req.RunId != "" && left.Add(-1) == 0 {
					f[0].kill()
				}
			}
		})
	}
	racers.Wait()

	r := auditSettled(t, l, c.verdicts())
	if paid, drawn := r.allowed[use{run, "PAY"}], r.allowed[use{run, "DRAW"}]; paid != 1 || drawn != budget {
		t.Fatalf("one approval was spent %d times, and a budget of %d was drawn on %d times", paid, budget, drawn)
	}
	watched(r.entries)
}

// approve waits on one replica for an approval that another is given.
func (f fleet) approve(agent, operator context.Context, t *testing.T, id string) {
	woken := make(chan *pb.AwaitApprovalResponse, 1)
	go func() {
		resp, _ := f[0].AwaitApproval(agent, &pb.AwaitApprovalRequest{ApprovalId: id})
		woken <- resp
	}()
	must(f[0].ListApprovals(operator, new(pb.ListApprovalsRequest))) // a round trip, for the wait to begin
	must(f[2].ResolveApproval(operator, &pb.ResolveApprovalRequest{ApprovalId: id, Approve: true}))
	if resp := <-woken; resp.GetApproval().GetState() != pb.ApprovalState_APPROVAL_STATE_APPROVED {
		t.Fatalf("the waiter got %v", resp)
	}
}

// watch follows all runs on the replica that will be killed, and resumes on the
// next. What it returns waits until that many entries have come, each in its turn.
func (f fleet) watch(operator context.Context, t *testing.T) (awaitEntries func(int)) {
	var seen atomic.Int64
	var watcher sync.WaitGroup
	t.Cleanup(watcher.Wait)
	watcher.Go(func() {
		req, heads := new(pb.WatchTraceRequest), map[string]uint32{}
		for _, r := range f[:2] {
			stream, err := r.WatchTrace(operator, req)
			for err == nil {
				var resp *pb.WatchTraceResponse
				if resp, err = stream.Recv(); err != nil {
					break
				}
				e := resp.Entry
				if heads[e.RunId]++; e.Sequence != heads[e.RunId] {
					t.Errorf("the watcher got event %d of run %s in place of event %d", e.Sequence, e.RunId, heads[e.RunId])
					return
				}
				req.Cursor = resp.Cursor
				seen.Add(1)
			}
		}
	})
	return func(entries int) {
		await(t, "the watcher to see every entry", func() bool { return seen.Load() == int64(entries) })
	}
}
