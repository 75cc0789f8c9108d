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
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	a, b := serve(t, l), serve(t, l)
	operator, c := asOperator(ctx, l), newCrowd()

	run := must(a.StartRun(ctx, &pb.StartRunRequest{Pack: "till"})).RunId
	asked := must(a.Authorize(ctx, propose(run, "PAY")))
	c.hear(asked)
	stop := c.press(t, a)
	awaitMore(t, "decisions", &c.answers, 100)
	standby.Crash()
	stopCancelling := primary.EndStalls("pg_cancel_backend")
	answered := c.answers.Load()
	await(t, "more calls", func() bool { return c.answers.Load()+c.refusals.Load() > answered+100 })
	stop()

	allow := oneCall()
	approve := &pb.ResolveApprovalRequest{ApprovalId: asked.ApprovalId, Approve: true, RequestId: rand.Text()}
	for _, r := range []*replica{a, a, b} {
		for method, err := range map[string]error{
			"Authorize":       errOf(r.Authorize(ctx, allow)),
			"ResolveApproval": errOf(r.ResolveApproval(operator, approve)),
			"AwaitApproval":   errOf(r.AwaitApproval(ctx, &pb.AwaitApprovalRequest{ApprovalId: asked.ApprovalId})),
			"Retrieve":        errOf(r.Retrieve(ctx, &pb.RetrieveRequest{RunId: run})),
			"ListRuns":        errOf(r.ListRuns(operator, new(pb.ListRunsRequest))),
			"WatchTrace":      errOf(must(r.WatchTrace(operator, &pb.WatchTraceRequest{RunId: run})).Recv()),
			"ExportTrace":     errOf(must(r.ExportTrace(operator, &pb.ExportTraceRequest{RunId: run})).Recv()),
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
	if survived := len(audit(t, l, c.verdicts()).verdicts); survived >= onPrimary {
		t.Fatalf("the failover kept %d decisions of %d, so it shows nothing", survived, onPrimary)
	}
	// A pool finds that a connection is dead by using it.
	stop = c.press(t, b)
	awaitMore(t, "decisions", &c.answers, 100)
	stop()
	await(t, "the server to be ready", func() bool { return b.ready(t) })
	c.settle(t, b)
	decided := must(b.Authorize(ctx, allow))
	if c.hear(decided); decided.Replayed {
		t.Error("a decision that was lost is replayed")
	}
	if must(b.ResolveApproval(operator, approve)).Replayed {
		t.Error("an approval that was lost is replayed")
	}
	auditSettled(t, l, c.verdicts())
	t.Logf("%d decisions answered, %d calls refused", c.answers.Load(), c.refusals.Load())
}
