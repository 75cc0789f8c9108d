package server

import (
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/types/known/structpb"

	pb "example.com/interlock/proto/interlock/v1"
	"example.com/interlock/server/internal/ledger/stored"
)

func withCallID(id string, req *pb.AuthorizeRequest) *pb.AuthorizeRequest {
	req.CallId = id
	return req
}

func TestRacersUnderOneCallIDGetOneAllow(t *testing.T) {
	f := serveShop(t, setup{})
	pair := [2]*fixture{f, serveShop(t, setup{dir: f.dir})}
	run := f.starts(chat("ann"))
	replies := race(t, 20, func(i int) (*pb.AuthorizeResponse, error) {
		return pair[i%2].Authorize(f.agent, withCallID("a", propose(run, "get_time")))
	})
	answers := map[string]int{}
	for _, resp := range replies {
		answers[pb.Word(resp.Verdict)]++
		if resp.Verdict == allow {
			f.executed(resp.DecisionId, structpb.NewStringValue("noon"))
		}
	}
	equal(t, "answers", answers, map[string]int{"allow": 1, "deny": 19})

	// Whichever server is behind must not say that the outcome is unknown.
	before := f.entries()
	for _, server := range pair {
		again := server.decides(withCallID("a", propose(run, "get_time")), deny, pb.CodeCallRepeated)
		equal(t, "result", again.Earlier.Result.GetStringValue(), "noon")
	}
	equal(t, "entries", f.entries(), before)
}

func TestAResultOutlivesItsRunUntilThatIsPruned(t *testing.T) {
	f := serveShop(t, setup{})
	ask := func() *pb.AuthorizeRequest { return withCallID("a", propose(f.starts(chat("ann")), "get_time")) }
	allowed := f.decides(ask(), allow)
	f.executed(allowed.DecisionId, structpb.NewStringValue("noon"))
	want := &pb.EarlierCall{
		DecisionId: allowed.DecisionId,
		Outcome:    pb.Outcome_OUTCOME_EXECUTED,
		Result:     structpb.NewStringValue("noon"),
	}

	f.setPacks(revisedShop())
	equal(t, "after an edit", f.decides(ask(), deny, pb.CodeCallRepeated).Earlier, want)
	f.advance(2 * time.Hour)
	last := ask()
	equal(t, "after expiry", f.decides(last, deny, pb.CodeCallRepeated).Earlier, want)
	equal(t, "pruned", f.prune(), 2)
	want.Result, want.ResultGone = nil, true
	equal(t, "after pruning", f.decides(last, deny, pb.CodeCallRepeated).Earlier, want)
}

func TestAResultThatWasChangedIsNotGivenBack(t *testing.T) {
	f := serveShop(t, setup{})
	req := withCallID("a", propose(f.starts(chat("ann")), "get_time"))
	f.executed(f.decides(req, allow).DecisionId, structpb.NewStringValue("noon"))
	f.tamperEntries(func(e *stored.Entry) { e.Payload = strings.ReplaceAll(e.Payload, "noon", "late") })
	f = f.restart(shop())
	refused(t, errOf(f.Authorize(f.agent, req)), codes.DataLoss, pb.CodeChainBroken)
}

func TestAPausedCallTakesFromABudgetOnce(t *testing.T) {
	f := serveShop(t, setup{})
	req := withCallID("a", refund(f.starts(chat("ann")), "bob", 60))
	for range 3 {
		paused := &pb.RecordOutcomeRequest{
			DecisionId: f.decides(req, allow).DecisionId,
			Outcome:    pb.Outcome_OUTCOME_PAUSED,
		}
		must(f.RecordOutcome(f.agent, paused))
	}
	budgets := must(f.ListBudgets(f.operator, new(pb.ListBudgetsRequest))).Budgets
	equal(t, "used", budgets[0].Used, "60")
	equal(t, "faults", f.faults(), "")
}
