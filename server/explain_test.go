package server

import (
	"context"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/encoding/protojson"

	pb "example.com/interlock/proto/interlock/v1"
	"example.com/interlock/server/internal/ledger"
)

func (f *fixture) explain(decisionID string) (*pb.ExplainDecisionResponse, error) {
	return f.ExplainDecision(f.operator, &pb.ExplainDecisionRequest{DecisionId: decisionID})
}

func TestAnAuditorIsGivenAnExplanationAndNothingWithheld(t *testing.T) {
	f := serve(t, setup{})
	run := f.start(secrets()...)
	denied := f.decides(cool(run, "screened"), deny)
	f.addEvidence(run, reading("hot", 95))
	before := f.entries()

	// The run's revision comes from the ledger, since this server no longer has its pack.
	f = f.restart(testPacks()[1])
	auditor := f.as("audrey", pb.Role_ROLE_AUDITOR)
	x := must(f.ExplainDecision(auditor, &pb.ExplainDecisionRequest{DecisionId: denied.DecisionId}))
	equal(t, "decision", []string{x.Decision.Pack, x.Decision.RunId}, []string{"desk", run})
	equal(t, "result", x.Runbooks[0].Result, pb.CheckResult_CHECK_RESULT_FAILED)
	equal(t, "events then", x.Runbooks[0].Read.GetTrustedEvents(), 2)
	equal(t, "withheld text", strings.Contains(protojson.Format(x), secret), false)
	equal(t, "entries", f.entries(), before)
}

func TestAnExplanationHasItsApprovalAsItStandsNow(t *testing.T) {
	f := serve(t, setup{})
	run := f.start()
	asked := f.decides(pay(run, "rent", ""), needsApproval)
	unanswered := f.decides(pay(run, "yacht", ""), needsApproval)
	state := func(id string) string { return pb.Word(must(f.explain(id)).Approvals[0].State) }
	equal(t, "at first", state(asked.DecisionId), "pending")

	f.resolve(asked.ApprovalId, true)
	spent := f.decides(pay(run, "rent", asked.ApprovalId), allow)
	equal(t, "no outcome yet", must(f.explain(spent.DecisionId)).Outcome == nil, true)
	for range 300 { // so that the outcome is on a later page of the ledger
		f.decides(propose(run, "FLY"), deny)
	}
	f.executed(spent.DecisionId, nil)
	f.advance(lifetime)
	equal(t, "spent", state(asked.DecisionId), "spent")
	equal(t, "unanswered", state(unanswered.DecisionId), "expired")
	equal(t, "outcome", must(f.explain(spent.DecisionId)).Outcome.Outcome, pb.Outcome_OUTCOME_EXECUTED)
}

func TestWhatCannotBeExplained(t *testing.T) {
	f := serve(t, setup{})
	run := f.start()
	approval := f.ask(run, "rent")
	fallback := must(f.FinishRun(f.agent, &pb.FinishRunRequest{RunId: run})).Fallback
	for _, id := range []string{"", run, approval, fallback.DecisionId, "a\x00-d2"} {
		refused(t, errOf(f.explain(id)), codes.InvalidArgument, pb.CodeRequestInvalid)
	}
	for _, id := range []string{run + "-d1", run + "-d99", "other-d2"} {
		refused(t, errOf(f.explain(id)), codes.NotFound, pb.CodeDecisionUnknown)
	}
}

// alteredReads is a store whose pages of entries pass through a function.
type alteredReads struct {
	ledger.Store
	alter func(page []ledger.Record, after int64) []ledger.Record
}

func (s alteredReads) Read(ctx context.Context, runID string, after int64) ([]ledger.Record, error) {
	page, err := s.Store.Read(ctx, runID, after)
	return s.alter(page, after), err
}

func TestADamagedOrVanishingRunIsNotExplained(t *testing.T) {
	explainThrough := func(alter func([]ledger.Record, int64) []ledger.Record) error {
		f := serve(t, setup{})
		id := f.decides(propose(f.start(), "PING"), allow).DecisionId
		f.executed(id, nil)
		f.stop()
		wrap := func(store ledger.Store) ledger.Store { return alteredReads{store, alter} }
		return errOf(serve(t, setup{dir: f.dir, wrap: wrap}).explain(id))
	}

	err := explainThrough(func(page []ledger.Record, _ int64) []ledger.Record {
		for _, record := range page {
			record.Payload = strings.Replace(record.Payload, "OUTCOME_EXECUTED", "OUTCOME_SKIPPED", 1)
		}
		return page
	})
	refused(t, err, codes.DataLoss, pb.CodeChainBroken)

	err = explainThrough(func(page []ledger.Record, after int64) []ledger.Record {
		if after > 0 { // it is pruned once its decision has been read
			return nil
		}
		return page[:min(len(page), 2)]
	})
	refused(t, err, codes.NotFound, pb.CodeDecisionUnknown)
}
