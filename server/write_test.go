package server

import (
	"fmt"
	"sync/atomic"
	"testing"

	"google.golang.org/grpc/codes"

	"example.com/interlock/internal/datadir"
	pb "example.com/interlock/proto/interlock/v1"
	"example.com/interlock/server/internal/ledger/ledgertest"
	"example.com/interlock/server/internal/ledger/stored"
)

func TestANewCallInACachedRunReadsNothing(t *testing.T) {
	var reads atomic.Int64
	count := func() { reads.Add(1) }
	f := serve(t, setup{wrap: (&hookedStore{read: count, answer: count}).wrap})
	run := f.start()
	f.decides(propose(run, "PING"), allow)
	reads.Store(0)
	for i := range 3 {
		req := propose(run, "PING")
		req.RequestId = fmt.Sprint(i)
		f.executed(f.decides(req, allow).DecisionId, nil)
	}
	equal(t, "reads", reads.Load(), 0)
}

// Each of these would come out otherwise, were it judged on the state that the server has cached.
func TestAStaleCacheSettlesNoCall(t *testing.T) {
	f := serve(t, setup{})
	other := serve(t, setup{dir: f.dir})
	cached := func() string {
		run := f.start()
		f.decides(propose(run, "PING"), allow)
		return run
	}

	run := cached()
	other.decides(propose(run, "ONCE"), allow)
	f.decides(propose(run, "ONCE"), deny)

	f.executed(other.decides(propose(cached(), "PING"), allow).DecisionId, nil)
	f.resolve(other.ask(cached(), "rent"), true)

	// A second withdrawal records nothing, so no conflict would show that the run has ended.
	withdraw := &pb.WithdrawActionRequest{RunId: cached(), Action: "COOL"}
	must(f.WithdrawAction(f.agent, withdraw))
	must(other.FinishRun(other.agent, &pb.FinishRunRequest{RunId: withdraw.RunId}))
	refused(t, errOf(f.WithdrawAction(f.agent, withdraw)), codes.FailedPrecondition, pb.CodeRunClosed)
}

func TestAChangedAnswerIsNotReplayed(t *testing.T) {
	f := serve(t, setup{})
	req := propose(f.start(), "UNKNOWN")
	req.RequestId = "r"
	f.decides(req, deny)
	ok(t, ledgertest.Tamper(datadir.Dir(f.dir).Ledger(), func(c *stored.Call) {
		if c.Answer != nil {
			c.Answer.Plain[1] = byte(allow) // the verdict is the first field
		}
	}))
	refused(t, errOf(f.Authorize(f.agent, req)), codes.Unavailable, pb.CodeLedgerUnavailable)
}
