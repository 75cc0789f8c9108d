//go:build linux

package faults_test

import (
	"context"
	"crypto/rand"
	"testing"

	pb "example.com/interlock/proto/interlock/v1"
	"example.com/interlock/server/internal/pgtest"
)

func errOf[T any](_ T, err error) error { return err }

// TestNobodyHearsWhatAFailoverLoses ends each wait for an absent standby, which
// leaves the commit visible on the primary alone.
func TestNobodyHearsWhatAFailoverLoses(t *testing.T) {
	primary := pgtest.New(t)
	l := onPostgres(t, primary)
	standby := primary.Standby()
	l.Store = primary.OrStandby(l.Store, standby)
	ctx, cancel := context.WithTimeout(t.Context(), hangTimeout)
	defer cancel()
	a, b := serve(t, l), serve(t, l)
	operator := asOperator(ctx, l)
	pool := newAgentPool()

	run := must(a.StartRun(ctx, &pb.StartRunRequest{Pack: "till"})).RunId
	asked := must(a.Authorize(ctx, propose(run, "PAY")))
	pool.noteAnswer(asked)
	stop := pool.start(t, a)
	awaitMore(t, "decisions", &pool.answers, 100)
	standby.Crash()
	stopCancelling := primary.EndStalls("pg_cancel_backend")
	answered := pool.answers.Load()
	await(t, "more calls", func() bool {
		return pool.answers.Load()+pool.refusals.Load() > answered+100
	})
	stop()

	allow := oneCall()
	approve := &pb.ResolveApprovalRequest{
		ApprovalId: asked.ApprovalId,
		Approve:    true,
		RequestId:  rand.Text(),
	}
	wait := &pb.AwaitApprovalRequest{ApprovalId: asked.ApprovalId}
	watch := &pb.WatchTraceRequest{RunId: run}
	export := &pb.ExportTraceRequest{RunId: run}
	for _, r := range []*replica{a, a, b} {
		for method, err := range map[string]error{
			"Authorize":       errOf(r.Authorize(ctx, allow)),
			"ResolveApproval": errOf(r.ResolveApproval(operator, approve)),
			"AwaitApproval":   errOf(r.AwaitApproval(ctx, wait)),
			"Retrieve":        errOf(r.Retrieve(ctx, &pb.RetrieveRequest{RunId: run})),
			"ListRuns":        errOf(r.ListRuns(operator, new(pb.ListRunsRequest))),
			"WatchTrace":      errOf(must(r.WatchTrace(operator, watch)).Recv()),
			"ExportTrace":     errOf(must(r.ExportTrace(operator, export)).Recv()),
		} {
			if pb.ErrorCode(err) != pb.CodeLedgerUnavailable {
				t.Errorf("%s: got %v, want LEDGER_UNAVAILABLE", method, err)
			}
		}
		await(t, "the server to be unready", func() bool { return !r.ready(t) })
	}
	onPrimary := len(read(t, l).verdicts)

	stopCancelling()
	primary.Crash()
	standby.Start()
	standby.Promote()
	survived := len(audit(t, l, pool.verdicts()).verdicts)
	if survived >= onPrimary {
		t.Fatalf("the failover kept %d decisions of %d, so it shows nothing", survived, onPrimary)
	}
	// A pool finds that a connection is dead by using it.
	stop = pool.start(t, b)
	awaitMore(t, "decisions", &pool.answers, 100)
	stop()
	await(t, "the server to be ready", func() bool { return b.ready(t) })
	pool.settle(t, b)
	decided := must(b.Authorize(ctx, allow))
	pool.noteAnswer(decided)
	if decided.Replayed {
		t.Error("a decision that was lost is replayed")
	}
	resolved := must(b.ResolveApproval(operator, approve))
	if resolved.Replayed {
		t.Error("an approval that was lost is replayed")
	}
	auditSettled(t, l, pool.verdicts())
	t.Logf("%d decisions answered, %d calls refused", pool.answers.Load(), pool.refusals.Load())
}
