//go:build linux

package faults_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/trace"
	pb "example.com/interlock/proto/interlock/v1"
	"example.com/interlock/server"
)

// A fundRace is one round on testdata/fund, with a principal, and so a budget, of its own.
type fundRace struct {
	*testing.T
	replicas        replicaSet
	ledger          server.Ledger
	agent, operator context.Context
	name            string
}

func raceOnFund(t *testing.T, round func(fundRace)) {
	onEachStore(t, func(t *testing.T, l server.Ledger) {
		start := func() *replica { return servePacks(t, l, "testdata/fund") }
		rs := replicaSet{nil, start(), start()}
		for i := range *rounds {
			rs = replicaSet{rs[1], rs[2], start()}
			ctx, cancel := context.WithTimeout(t.Context(), hangTimeout)
			round(fundRace{t, rs, l, ctx, asOperator(ctx, l), fmt.Sprint("round", i)})
			cancel()
		}
		audit(t, l, nil)
	})
}

// race has each caller make some calls, and kills the first replica once so many are answered.
// A caller who gets no answer makes its next call to another. It returns how many got none.
func (r fundRace) race(calls int, killAfter int64, call func(c *replica, caller, nth int) bool) int64 {
	var answered, lost atomic.Int64
	var racers sync.WaitGroup
	for caller := range callers {
		racers.Go(func() {
			c := r.replicas[caller%3]
			for nth := range calls {
				if !call(c, caller, nth) {
					if c != r.replicas[0] {
						r.Error("a replica that was not killed gave no answer")
					}
					lost.Add(1)
					c = r.replicas[1+caller%2]
					continue
				}
				answers := answered.Add(1)
				if answers == killAfter {
					r.replicas[0].kill()
				}
			}
		})
	}
	racers.Wait()
	return lost.Load()
}

func (r fundRace) principal() *structpb.Struct {
	return must(structpb.NewStruct(map[string]any{"id": r.name}))
}

func (r fundRace) startRun() string {
	req := &pb.StartRunRequest{Pack: "fund", Principal: r.principal()}
	return must(r.replicas[0].StartRun(r.agent, req)).RunId
}

func (r fundRace) authorize(c *replica, req *pb.AuthorizeRequest) (verdict string, err error) {
	resp, err := c.Authorize(r.agent, req)
	return pb.Word(resp.GetVerdict()), err
}

func TestABudgetIsNeverOverrunWhileAReplicaIsKilled(t *testing.T) { raceOnFund(t, fundRace.forBudget) }

// forBudget asks for about three times what there is, half of it in runs.
func (r fundRace) forBudget() {
	const largest = 3
	var runs [callers]string
	for i := range callers / 2 {
		runs[i] = r.startRun()
	}
	var h history
	lost := r.race(3, 1+rand.Int64N(fund/largest), func(c *replica, caller, nth int) bool {
		s := spend{call: fmt.Sprint(r.name, " ", caller, " ", nth), amount: 1 + rand.IntN(largest)}
		req := propose(runs[caller], "SPEND")
		arguments := map[string]any{"amount": s.amount, "call": s.call}
		req.GetProposal().Arguments = must(structpb.NewStruct(arguments))
		if req.RunId == "" {
			req.Pack, req.Principal = "fund", r.principal()
		}
		return h.record(r.T, s, func() (string, error) { return r.authorize(c, req) })
	})

	// This write queues behind any that the killed replica had sent.
	must(r.authorize(r.replicas[1], propose(runs[0], "CALL")))
	recorded, allowed := r.recordedSpends(), 0
	for i, op := range h.ops {
		s := op.Input.(spend)
		verdict, isRecorded := recorded[s.call]
		if !isRecorded {
			verdict = notRecorded
		}
		if op.Output != unanswered && op.Output != verdict {
			r.Fatalf("call %s was answered with %s, and the ledger has %s", s.call, op.Output, verdict)
		}
		if verdict == "allow" {
			allowed += s.amount
		}
		h.ops[i].Output = verdict // an unanswered call stays open-ended
	}
	if used := r.used(); allowed > fund || allowed <= fund-largest || used != strconv.Itoa(allowed) {
		r.Fatalf("of a budget of %d, the ledger allowed %d, and its tally has %s", fund, allowed, used)
	}
	h.check(r.T, budgetModel)
	r.Logf("%d of %d allowed in %d calls, %d of them unanswered", allowed, fund, len(h.ops), lost)
}

// recordedSpends returns the verdicts in the ledger, by the names of their calls.
func (r fundRace) recordedSpends() map[string]string {
	snapshot := snapshotOf(r.T, r.ledger)
	defer snapshot.Close()
	recorded := map[string]string{}
	ok(r.T, snapshot.Walk(r.agent, func(entry *pb.Entry, _ int64) {
		d := must(trace.Open(entry)).GetDecision()
		if d.GetProposal().GetAction() != "SPEND" {
			return
		}
		call := d.Proposal.Arguments.Fields["call"].GetStringValue()
		if recorded[call] != "" {
			r.Errorf("call %s was decided twice", call)
		}
		recorded[call] = pb.Word(d.Verdict)
	}))
	return recorded
}

func (r fundRace) used() string {
	for _, b := range must(r.replicas[2].ListBudgets(r.operator, new(pb.ListBudgetsRequest))).Budgets {
		if b.Per == r.name {
			return b.Used
		}
	}
	return "0"
}

func TestApprovalsAreLinearizableWhileAReplicaIsKilled(t *testing.T) {
	raceOnFund(t, fundRace.forApprovals)
}

// forApprovals has five callers on each approval, who try to give, refuse and spend it.
func (r fundRace) forApprovals() {
	var asked [callers / 5]*pb.AuthorizeResponse
	var histories [len(asked)]history
	for i := range asked {
		asked[i] = must(r.replicas[1].Authorize(r.agent, propose(r.startRun(), "PAY")))
	}
	lost := r.race(3, 1+rand.Int64N(callers), func(c *replica, caller, _ int) bool {
		approval, h := asked[caller/5], &histories[caller/5]
		input := []string{"approve", "approve", "reject", "spend", "spend", "spend"}[rand.IntN(6)]
		return h.record(r.T, input, func() (string, error) {
			if input != "spend" {
				return r.resolve(c, approval.ApprovalId, input == "approve")
			}
			req := propose(approval.RunId, "PAY")
			req.ApprovalId = approval.ApprovalId
			return r.authorize(c, req)
		})
	})
	for i := range histories {
		histories[i].check(r.T, approvalModel)
	}
	r.Logf("%d approvals, %d calls unanswered", len(asked), lost)
}

func (r fundRace) resolve(c *replica, id string, approve bool) (string, error) {
	_, err := c.ResolveApproval(r.operator, &pb.ResolveApprovalRequest{ApprovalId: id, Approve: approve})
	if pb.ErrorCode(err) == pb.CodeApprovalNotPending {
		return "not pending", nil
	}
	return "done", err
}
