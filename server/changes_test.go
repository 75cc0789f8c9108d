package server

import (
	"context"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/grpc/codes"

	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
	"example.com/interlock/server/internal/ledger"
)

func (f *fixture) await(approvalID string) func() (*pb.AwaitApprovalResponse, error) {
	return background(func() (*pb.AwaitApprovalResponse, error) {
		return f.AwaitApproval(f.agent, &pb.AwaitApprovalRequest{ApprovalId: approvalID})
	})
}

// woken returns the names of the waiters that a poll wakes.
func woken(ctx context.Context, c *changes, waiters map[string]*waiter) (names []string) {
	c.poll(ctx)
	for name, w := range waiters {
		if len(w.woken) > 0 {
			<-w.woken
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func TestAPollWakesWhoeverWaitsForARequestThatIsReplaced(t *testing.T) {
	const text = `{format: 1, name: p, actions: {go: {
		needs: [approval], rules: [{id: r, once_untrusted: true, otherwise: approval}]}}}`
	s := limited(Limits{PendingApprovals: 1})
	s.packs = []*policy.Pack{must(policy.CompileFiles(map[string]string{"policy.yaml": text}))}
	f := serve(t, s)
	run := must(f.StartRun(f.agent, &pb.StartRunRequest{Pack: "p"})).RunId
	first := f.decides(propose(run, "go"), needsApproval).ApprovalId
	c := newChanges(f.server.service.store, f.server.service.now, nil)
	waiters := map[string]*waiter{"first": c.subscribe(run, first)}
	woken(f.agent, c, waiters)
	f.addEvidence(run, object(map[string]any{"id": "note"}))
	f.decides(propose(run, "go"), needsApproval)
	equal(t, "woken", woken(f.agent, c, waiters), []string{"first"})
	equal(t, "its state", f.awaited(first).State, pb.ApprovalState_APPROVAL_STATE_CANCELLED)
}

func TestAPollWakesOnlyThoseConcerned(t *testing.T) {
	f := serve(t, setup{})
	run, other := f.start(), f.start()
	rent, tax := f.ask(run, "rent"), f.ask(run, "tax")
	c := newChanges(f.server.service.store, f.server.service.now, nil)
	waiters := map[string]*waiter{
		"all":   c.subscribe("", ""),
		"other": c.subscribe(other, ""),
		"rent":  c.subscribe(run, rent),
		"run":   c.subscribe(run, ""),
		"tax":   c.subscribe(run, tax),
	}
	wakes := func(what string, want ...string) {
		t.Helper()
		equal(t, what, woken(f.agent, c, waiters), want)
	}
	wakes("the first poll, which cannot tell what they missed",
		"all", "other", "rent", "run", "tax")
	wakes("no change")
	f.decides(propose(other, "PING"), allow)
	wakes("a decision in another run", "all", "other")
	f.decides(propose(run, "PING"), allow)
	wakes("a decision in the run", "all", "run")
	f.resolve(rent, true)
	wakes("an answer", "all", "rent", "run")

	waiters["tax"].until = c.now().Add(lifetime)
	f.advance(lifetime - 1)
	wakes("just before expiry")
	f.advance(1)
	wakes("expiry", "tax")
	waiters["tax"].until = time.Time{}

	for range 2 {
		f.fill(other)
	}
	must(f.CancelRun(f.operator, &pb.CancelRunRequest{RunId: run}))
	wakes("the run's end, past a page of entries", "all", "other", "rent", "run", "tax")

	for _, w := range waiters {
		w.close()
	}
	equal(t, "runs with waiters", len(c.waiters), 0)
}

func TestWaitersDoNotReadWhileOtherRunsChange(t *testing.T) {
	store := new(countingStore)
	f := serve(t, setup{wrap: store.wrap})
	writer := serve(t, setup{dir: f.dir})
	quiet, busy := writer.start(), writer.start()
	approval := writer.ask(quiet, "rent")
	waited := f.await(approval)
	quietWatch := must(f.WatchTrace(f.operator, &pb.WatchTraceRequest{RunId: quiet, OnlyNew: true}))
	busyWatch := must(f.WatchTrace(f.operator, &pb.WatchTraceRequest{RunId: busy}))
	for range 10 {
		take(t, busyWatch, 1)
		writer.decides(propose(busy, "PING"), allow)
	}
	reads, _ := store.of(quiet)
	atMost(t, "reads to start with, and after the first poll", reads, 5)

	writer.resolve(approval, true)
	equal(t, "state", must(waited()).Approval.State, pb.ApprovalState_APPROVAL_STATE_APPROVED)
	equal(t, "event", take(t, quietWatch, 1)[0].Entry.Event, "approval_resolved")
}

// An unreadableStore fails its reads while down is set.
type unreadableStore struct {
	ledger.Store
	down atomic.Bool
}

func (u *unreadableStore) Head(ctx context.Context, runID string) (int64, error) {
	if u.down.Load() {
		return 0, errDisk
	}
	return u.Store.Head(ctx, runID)
}

func (u *unreadableStore) Read(
	ctx context.Context, runID string, after int64,
) ([]ledger.Record, error) {
	if u.down.Load() {
		return nil, errDisk
	}
	return u.Store.Read(ctx, runID, after)
}

func TestAWaiterHearsThatTheLedgerIsDown(t *testing.T) {
	store := new(unreadableStore)
	f := serve(t, setup{wrap: func(s ledger.Store) ledger.Store {
		store.Store = s
		return store
	}})
	run := f.start()
	watch := must(f.WatchTrace(f.agent, &pb.WatchTraceRequest{RunId: run}))
	take(t, watch, 1)
	store.down.Store(true)
	refused(t, errOf(watch.Recv()), codes.Unavailable, pb.CodeLedgerUnavailable)
}
