package policy_test

import (
	"fmt"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	amounts "example.com/interlock/internal/tally"
	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
)

const budgetPack = `
principal: {id: string}
budgets:
  daily: {max: 100, window: 24h, per: principal.id}
  calls: {max: 3, window: 1h}
actions:
  pay:
    parameters: {properties: {amount: {type: number}, fee: {type: number}}}
    rules:
      - {id: amount, argument: amount, adds_to: daily}
      - {id: fee, argument: fee, adds_to: daily}
  ping: {rules: [{id: rate, adds_to: calls, otherwise: approval}]}
`

func payOf(amount float64) string {
	return fmt.Sprintf(`{"action": "pay", "arguments": {"amount": %v}}`, amount)
}

// books keep budgets as a server does.
type books map[policy.BudgetShare]amounts.Tally

// read is what a server gives a run.
type read = map[policy.BudgetShare]policy.Tally

func (b books) ask(s *session, proposal, approvalID string) *pb.AuthorizeResponse {
	input := &pb.AuthorizeRequest_Proposal{Proposal: decode[*pb.Proposal](proposal)}
	req := &pb.AuthorizeRequest{Input: input}
	tallies := read{}
	for _, share := range s.BudgetsToRead(req, s.now) {
		tallies[share] = b[share]
	}
	s.UseBudgets(tallies)
	resp := s.ask(proposal, approvalID)
	for _, e := range s.Drain() {
		for _, use := range e.GetDecision().GetBudgets() {
			share := policy.BudgetShare{Budget: use.Budget, Per: use.Per}
			if amount, _ := amounts.Parse(use.Amount); resp.Verdict == pb.Verdict_VERDICT_ALLOW {
				b[share] = b[share].Plus(amount, s.now, use.Window.AsDuration())
			}
		}
	}
	return resp
}

func TestABudgetSpansRunsAndSlides(t *testing.T) {
	pack, b := inline(budgetPack), books{}
	ask := func(who string, after time.Duration, proposal, want string) *pb.AuthorizeResponse {
		t.Helper()
		s := newSession(t, pack)
		s.now = epoch.Add(after)
		equal(t, s.StartFor(policy.OneCall{Principal: object(`{"id": "` + who + `"}`)}, s.now), nil)
		resp := b.ask(s, proposal, "")
		equal(t, summary(resp), want)
		return resp
	}
	ask("ann", 0, payOf(0.1), "allow")
	ask("ann", time.Hour, payOf(99.7), "allow")
	ask("ann", 2*time.Hour, payOf(0.2), "allow") // exactly 100, which binary fractions are not
	ask("bob", 2*time.Hour, payOf(100), "allow")

	refusal := ask("ann", 3*time.Hour, payOf(50), "deny BUDGET_LIMIT").Reasons[0]
	equal(t, refusal.Message, "amount would take budget daily past 100 in 24h, of which 100 is used; "+
		"there is room again at 2030-01-02T01:00:00Z")
	equal(t, refusal.RetryAt.AsTime(), epoch.Add(25*time.Hour))
	ask("ann", 25*time.Hour-time.Microsecond, payOf(50), "deny BUDGET_LIMIT")
	ask("ann", 25*time.Hour, payOf(50), "allow")

	equal(t, ask("cy", 0, payOf(101), "deny BUDGET_LIMIT").Reasons[0].RetryAt == nil, true)
	ask("cy", 0, payOf(-1), "deny ARGUMENTS_INVALID")
	both := ask("cy", 0, `{"action": "pay", "arguments": {"amount": 60, "fee": 60}}`,
		"deny BUDGET_LIMIT BUDGET_LIMIT")
	equal(t, both.Reasons[0].Message, "amount plus fee would take budget daily past 100 in 24h, "+
		"of which 0 is used; it will not fit by waiting")
}

func TestAnApprovedCallCountsPastTheBudget(t *testing.T) {
	s, b := startFor(t, inline(budgetPack), `{"id": "ann"}`), books{}
	for range 3 {
		equal(t, summary(b.ask(s, act("ping"), "")), "allow")
	}
	asked := b.ask(s, act("ping"), "")
	equal(t, asked.Reasons[0].RetryAt.AsTime(), epoch.Add(time.Hour))
	must(s.resolve(asked.ApprovalId, true))
	equal(t, summary(b.ask(s, act("ping"), asked.ApprovalId)), "allow")
	equal(t, b[policy.BudgetShare{Budget: "calls"}].Used(epoch, time.Hour).RatString(), "4")
}

func TestABudgetThatWasNotReadDenies(t *testing.T) {
	s := startFor(t, inline(budgetPack), `{"id": "ann"}`)
	equal(t, summary(books{}.ask(s, payOf(1), "")), "allow")
	s.want(payOf(1), "deny CONDITION_ERROR") // what was read for the last decision is gone
}

func TestADecisionReplaysWithItsBudgetAsItWas(t *testing.T) {
	pack := inline(budgetPack)
	s := startFor(t, pack, `{"id": "ann"}`)
	ninety, _ := amounts.Parse("90")
	used := amounts.Tally{}.Plus(ninety, epoch.Add(-time.Hour), 24*time.Hour)
	for amount, want := range map[float64]string{10: "allow", 11: "deny BUDGET_LIMIT"} {
		s.UseBudgets(read{{Budget: "daily", Per: "ann"}: used})
		s.spend(payOf(amount), "", want)
	}
	s.replays(pack)
}

func TestAnExplanationFindsTheBudgetAsItWas(t *testing.T) {
	pack := inline(budgetPack)
	s := startFor(t, pack, `{"id": "ann"}`)
	ninety, _ := amounts.Parse("90")
	s.UseBudgets(read{{Budget: "daily", Per: "ann"}: amounts.Tally{}.Plus(ninety, epoch, 24*time.Hour)})
	explainer := policy.NewExplainer(pack, s.spend(payOf(50), "", "deny BUDGET_LIMIT").DecisionId)
	for _, e := range s.Drain() {
		equal(t, explainer.Apply(e, epoch), nil)
	}
	rule := must(explainer.Explanation(epoch)).Rules[0]
	equal(t, rule.Result, pb.CheckResult_CHECK_RESULT_FAILED)
	equal(t, rule.Read.Budget.Used, "90")
	equal(t, rule.Read.Budget.RoomAt.AsTime(), epoch.Add(24*time.Hour))
}

func TestATestRunHasBudgetsOfItsOwn(t *testing.T) {
	pack := inline(budgetPack)
	s := startWith(t, pack, &pb.StartRunRequest{
		Test:      true,
		Principal: object(`{"id": "ann"}`),
		Setup: &pb.TestSetup{Budgets: []*pb.BudgetUsed{
			{Budget: "daily", Used: 30},
			{Budget: "daily", Used: 40, Per: "ann", Ago: durationpb.New(23*time.Hour + 50*time.Minute)},
			{Budget: "daily", Used: 99, Per: "bob"},
		}},
	})
	s.allowed(payOf(20))
	s.want(payOf(11), "deny BUDGET_LIMIT")
	s.now = s.now.Add(10 * time.Minute)
	s.allowed(payOf(50))
	s.want(payOf(1), "deny BUDGET_LIMIT")

	for setup, want := range map[string]string{
		`{"setup": {}}`: "only a test run",
		`{"test": true, "setup": {"budgets": [{"budget": "dayly"}]}}`:             "has calls, daily",
		`{"test": true, "setup": {"budgets": [{"budget": "daily", "used": -1}]}}`: "used must be",
		`{"test": true, "setup": {"data": {"list": []}}}`:                         `no data set "list"`,
	} {
		req := decode[*pb.StartRunRequest](setup)
		req.Principal = object(`{"id": "ann"}`)
		if _, err := newSession(t, pack).Start(req, epoch); !errorSays(err, want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestASumCountsCalls(t *testing.T) {
	s := start(t, inline(`
limits: {sums: {calls: 2}}
actions: {a: {}, b: {}}
rules: [{id: r, adds_to: calls}]
`))
	s.allowed(act("a"))
	s.allowed(act("b"))
	s.want(act("a"), "deny SUM_LIMIT")
}

func TestAShareThatCannotBeNamedDenies(t *testing.T) {
	pack := inline(`
budgets: {b: {max: 1, window: 1h, per: args.to}}
actions: {'*': {rules: [{id: r, adds_to: b}]}}
`)
	for to, want := range map[string]string{
		`"x"`: "allow", `7`: "deny CONDITION_ERROR", `"` + long(257) + `"`: "deny CONDITION_ERROR",
	} {
		proposal := `{"action": "a", "arguments": {"to": ` + to + `}}`
		equal(t, summary(books{}.ask(start(t, pack), proposal, "")), want)
	}
}

func TestFaultsOfBudgets(t *testing.T) {
	const uses = "\nactions: {a: {rules: [{id: r, adds_to: b}]}}"
	refusesToCompile(t,
		"budgets: {b: {max: 1, window: 1 day}}"+uses, `3:31: budget b: "1 day" is not a window`,
		"budgets: {b: {max: 1, window: 0s}}"+uses, "is not a window",
		"budgets: {b: {max: 1, window: 367d}}"+uses, "is not a window",
		"budgets: {b: {max: 1, window: 1h}}\nrules: [{id: s, adds_to: b, mode: shadow}]"+uses,
		"only one of them is in shadow mode",
		"budgets: {b: {max: 1}}"+uses, `missing key "window"`,
		"budgets: {b: {max: 1, window: 1h, per: now}}"+uses, "it must be a string",
		"budgets: {b: {max: 1, window: 1h, per: args.to}}"+uses, `budget b, in rule r: unknown field "to"`,
		"budgets: {b: {max: 1, window: 1h}}\nlimits: {sums: {b: 1}}"+uses,
		"both a budget and one of limits.sums",
		"budgets: {b: {max: 1, window: 1h}}\nfallback: {action: a}"+uses, "must be allowed with no evidence",
	)
}
