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

// A replicaSet is the replicas of one ledger. A round kills the first.
type replicaSet [3]*replica

func TestReplicasSpendOnceWhileOneIsKilled(t *testing.T) { onEachStore(t, testReplicas) }

func TestReplicasBehindPgBouncer(t *testing.T) {
	store := pgtest.New(t).PgBouncer(t) + "&default_query_exec_mode=cache_describe"
	testReplicas(t, server.Ledger{DataDir: t.TempDir(), Store: store})
}

func testReplicas(t *testing.T, l server.Ledger) {
	rs := replicaSet{serve(t, l), serve(t, l), serve(t, l)}
	pool := newAgentPool()
	for range *rounds {
		rs.round(t, l, pool)
		rs = replicaSet{rs[1], rs[2], serve(t, l)}
	}
	t.Logf("%d rounds, %d decisions answered, %d calls moved to another replica",
		*rounds, pool.answers.Load(), pool.refusals.Load())
}

func (rs replicaSet) round(t *testing.T, l server.Ledger, pool *agentPool) {
	ctx, cancel := context.WithTimeout(t.Context(), hangTimeout)
	defer cancel()
	operator := asOperator(ctx, l)
	awaitEntries := rs.watch(operator, t)
	run := must(rs[0].StartRun(ctx, &pb.StartRunRequest{Pack: "till"})).RunId
	asked := must(rs[1].Authorize(ctx, propose(run, "PAY")))
	pool.noteAnswer(asked)
	rs.approve(ctx, operator, t, asked.ApprovalId)

	// The kill comes early, while the approval and the budget are being spent.
	var untilKill atomic.Int64
	untilKill.Store(1 + rand.Int64N(2*budget))
	var racers sync.WaitGroup
	for i := range callers {
		racers.Go(func() {
			spend := propose(run, "PAY")
			spend.ApprovalId = asked.ApprovalId
			requests := []*pb.AuthorizeRequest{spend, propose(run, "DRAW"), oneCall()}
			for j := range requests {
				req := requests[(i/3+j)%3]
				resp, err := rs[i%3].Authorize(ctx, req)
				if i%3 == 0 && status.Code(err) == codes.Unavailable {
					pool.refusals.Add(1)
					resp, err = rs[1+i%2].Authorize(ctx, req)
				}
				if err != nil {
					t.Error(err)
					return
				}
				pool.noteAnswer(resp)
				if req.RunId == "" {
					continue
				}
				remaining := untilKill.Add(-1)
				if remaining == 0 {
					rs[0].kill()
				}
			}
		})
	}
	racers.Wait()

	r := auditSettled(t, l, pool.verdicts())
	paid := r.allowed[use{run, "PAY"}]
	drawn := r.allowed[use{run, "DRAW"}]
	if paid != 1 || drawn != budget {
		t.Fatalf("one approval was spent %d times, and a budget of %d was drawn on %d times",
			paid, budget, drawn)
	}
	awaitEntries(r.entries)
}

// approve waits on one replica for an approval that another is given.
func (rs replicaSet) approve(agent, operator context.Context, t *testing.T, id string) {
	woken := make(chan *pb.AwaitApprovalResponse, 1)
	go func() {
		resp, _ := rs[0].AwaitApproval(agent, &pb.AwaitApprovalRequest{ApprovalId: id})
		woken <- resp
	}()
	// A round trip, for the wait to begin.
	must(rs[0].ListApprovals(operator, new(pb.ListApprovalsRequest)))
	must(rs[2].ResolveApproval(operator, &pb.ResolveApprovalRequest{ApprovalId: id, Approve: true}))
	resp := <-woken
	if resp.GetApproval().GetState() != pb.ApprovalState_APPROVAL_STATE_APPROVED {
		t.Fatalf("the waiter got %v", resp)
	}
}

// watch follows all runs on the replica that will be killed, and resumes on the
// next. What it returns waits until that many entries have come, each in its turn.
func (rs replicaSet) watch(operator context.Context, t *testing.T) (awaitEntries func(int)) {
	var seen atomic.Int64
	var watcher sync.WaitGroup
	t.Cleanup(watcher.Wait)
	watcher.Go(func() {
		req := new(pb.WatchTraceRequest)
		heads := map[string]uint32{}
		for _, r := range rs[:2] {
			stream, err := r.WatchTrace(operator, req)
			if err != nil {
				continue
			}
			for {
				resp, err := stream.Recv()
				if err != nil {
					break
				}
				e := resp.Entry
				heads[e.RunId]++
				if e.Sequence != heads[e.RunId] {
					t.Errorf("the watcher got event %d of run %s in place of event %d",
						e.Sequence, e.RunId, heads[e.RunId])
					return
				}
				req.Cursor = resp.Cursor
				seen.Add(1)
			}
		}
	})
	return func(entries int) {
		sawAll := func() bool { return seen.Load() == int64(entries) }
		await(t, "the watcher to see every entry", sawAll)
	}
}
