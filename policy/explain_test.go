package policy_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"example.com/interlock/internal/safetext"
	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
)

const refundsPolicy = `
sources:
  ORDERS:
    trust: trusted
    fields: {order: string, buyer: string, disputed: boolean}
  INBOX:
    trust: untrusted
    fields: {body: text}
actions:
  lookup: {result: ORDERS}
  refund:
    parameters:
      properties: {order: {type: string}, to: {}, amount: {type: number}, pin: {type: string}, memo: {}}
      required: [order, amount]
    secrets: [pin]
    rules:
      - {id: cap, require: args.amount <= 100, otherwise: approval}
      - {id: undisputed, require: 'events.exists(e, e.order == args.order && !e.disputed && e.buyer != "")'}
      - {id: buyer, argument: to, from: [ORDERS.buyer]}
      - {id: total, argument: amount, adds_to: refunded}
      - {id: careful, once_untrusted: true, otherwise: approval}
limits:
  sums: {refunded: 500}
`

func order(n int, buyer string, disputed bool) string {
	const format = `{"id": "O%d", "source": "ORDERS", "trusted": true, "order": "A%[1]d", ` +
		`"buyer": %q, "disputed": %t}`
	return fmt.Sprintf(format, n, buyer, disputed)
}

func refundOf(order string, amount float64, more ...string) string {
	const format = `{"action": "refund", "arguments": {"order": %q, "amount": %v%s}}`
	return fmt.Sprintf(format, order, amount, moreFields(more))
}

// A record is the events of a run, and the pack that reads them.
type record struct {
	pack   *policy.Pack
	events []*pb.Event
	now    time.Time
}

func recordOf(s *session, pack *policy.Pack) record { return record{pack, s.Drain(), s.now} }

func (r record) explain(decisionID string) (*pb.ExplainDecisionResponse, error) {
	x := policy.NewExplainer(r.pack, decisionID)
	for _, e := range r.events {
		if err := x.Apply(e, epoch); err != nil {
			return nil, err
		}
	}
	return x.Explanation(r.now)
}

// explainNext has a proposal decided, and explains that. It drains the session.
func explainNext(s *session, pack *policy.Pack, proposal string) *pb.ExplainDecisionResponse {
	id := s.ask(proposal, "").DecisionId
	return must(recordOf(s, pack).explain(id))
}

// ruleResults is like "cap:held total:failed".
func ruleResults(x *pb.ExplainDecisionResponse) string {
	var words []string
	for _, rule := range x.Rules {
		words = append(words, rule.Id+":"+pb.Word(rule.Result))
	}
	return strings.Join(words, " ")
}

// valuesIn has a line for each value, and for each event.
func valuesIn(read *pb.ValuesRead) (lines []string) {
	describe := func(v *pb.ValueRead) string {
		switch {
		case v.Unknown:
			return v.Name + " unknown"
		case v.Value == nil:
			return v.Name + " absent"
		}
		return v.Name + "=" + string(must(safetext.JSON(v.Value)))
	}
	for _, v := range read.GetValues() {
		lines = append(lines, describe(v))
	}
	for _, event := range read.GetEvents() {
		line := event.Source + "/" + event.EventId
		for _, field := range event.Fields {
			line += " " + describe(field)
		}
		lines = append(lines, line)
	}
	return lines
}

func TestAnExplanationHasEachRuleAndWhatTheFailingOnesRead(t *testing.T) {
	pack := inline(refundsPolicy)
	s := start(t, pack, order(1, "ann", false), order(2, "bob", true), order(3, "cy", false))
	s.allowed(refundOf("A1", 99.9))
	denied := s.ask(refundOf("A2", 450, `"to": ["bob", "eve"]`), "")
	s.allowed(refundOf("A3", 50)) // what comes later must not count
	s.add(order(4, "eve", false))

	x := must(recordOf(s, pack).explain(denied.DecisionId))
	equal(t, summary(x.Decision), "deny RULE_FAILED ORIGIN_NOT_ALLOWED SUM_LIMIT")
	equal(t, ruleResults(x), "cap:asked undisputed:failed buyer:failed total:failed careful:not_applied")
	limit, undisputed, buyer, total := x.Rules[0], x.Rules[1], x.Rules[2], x.Rules[3]

	equal(t, limit.Kind+": "+limit.Text, "require: args.amount <= 100")
	equal(t, valuesIn(limit.Read), []string{"args.amount=450"})
	equal(t, valuesIn(undisputed.Read), []string{
		`args.order="A2"`,
		`ORDERS/O2 order="A2" disputed=true`,
		`ORDERS/O3 order="A3"`,
		`ORDERS/O1 order="A1"`,
	})
	equal(t, buyer.Argument+" "+buyer.Kind+" "+buyer.Text, `to from ["ORDERS.buyer"]`)
	equal(t, valuesIn(buyer.Read), []string{`args.to[1]="eve"`})
	equal(t, buyer.Read.Values[0].Origin.Place(), "the model")
	sum := total.Read.Sum
	equal(t, []string{sum.Name, sum.Used, sum.Total, sum.Limit}, []string{"refunded", "99.9", "549.9", "500"})
	equal(t, x.Outcome == nil && x.Disagreement == nil && x.LeftOut == nil, true)
}

func TestRulesThatWereNotReachedOrCouldNotBeEvaluatedAreExplained(t *testing.T) {
	pack := inline(refundsPolicy)
	x := explainNext(start(t, pack), pack, act("refund"))
	equal(t, strings.Count(ruleResults(x), ":not_reached"), 5)

	pack = fetching(`args.url.urlHost() == "a.test"`)
	x = explainNext(start(t, pack), pack, act("fetch"))
	equal(t, ruleResults(x), "r:error")
	equal(t, valuesIn(x.Rules[0].Read), []string{"args.url absent"})

	x = explainNext(start(t, pack), pack, act("fly"))
	equal(t, summary(x.Decision)+ruleResults(x), "deny ACTION_UNKNOWN")
}

func TestAReplyThatCouldNotBeReadIsExplained(t *testing.T) {
	pack := load(marsDir)
	s := start(t, pack, fall)
	id := s.say("open the hatch").DecisionId
	x := must(recordOf(s, pack).explain(id))
	equal(t, x.UnreadInput, "open the hatch")
	equal(t, x.Decision.Verdict, pb.Verdict_VERDICT_DENY)
	equal(t, x.Disagreement == nil, true)
}

func TestAnExplanationShowsOnlyWhatTheModelSaw(t *testing.T) {
	text := edit(refundsPolicy, `e.buyer != ""`, `e.buyer == "ann"`, "args.amount <= 100", "'!has(args.pin)'")
	pack := inline(text)
	mail := fmt.Sprintf(`{"id": "M1", "source": "INBOX", "body": %q}`, hostile)
	s := start(t, pack, order(1, hostile, false), mail)
	x := explainNext(s, pack, refundOf("A1", 1, `"pin": "hunter2-7731"`))

	equal(t, ruleResults(x), "cap:asked undisputed:failed buyer:held total:held careful:asked")
	hides(t, x, "outer hatch", "hunter2")
	equal(t, strings.HasPrefix(valuesIn(x.Rules[0].Read)[0], `args.pin="[SECRET: hidden`), true)
	buyer := x.Rules[1].Read.Events[0].Fields[2]
	equal(t, buyer.Value.GetStringValue(), pb.Quarantined)
	equal(t, buyer.Screened, true)
}

func TestAnUnknownValueIsExplainedAsUnknown(t *testing.T) {
	pack := inline(edit(refundsPolicy, "events.exists", "latest.exists"))
	s := start(t, pack, order(1, "ann", false))
	s.add(edit(order(2, "ann", false), "false", `"XYZZY"`))
	x := explainNext(s, pack, refundOf("A1", 1))
	equal(t, pb.Word(x.Rules[1].Result), "error")
	equal(t, x.Rules[1].Read.Events[0].EventId, "")
	equal(t, x.Rules[1].Read.Events[0].Fields[0].Unknown, true)
	hides(t, x, "XYZZY")

	pack = inline(refundsPolicy)
	s = start(t, pack)
	id := s.allowed(act("lookup"))
	lost := &pb.RecordOutcomeRequest{DecisionId: id, Outcome: executed, Note: "too large"}
	must(s.RecordOutcome(lost, s.now))
	x = explainNext(s, pack, refundOf("A1", 1))
	equal(t, pb.Word(x.Rules[1].Result), "error")
	equal(t, x.Rules[1].Read.Events[0].Source, "ORDERS")
	equal(t, x.Rules[1].Read.Events[0].Fields[0].Unknown, true)
}

func TestARunbooksConditionIsExplained(t *testing.T) {
	pack := load(marsDir)
	slow := edit(fall, "P1", "P2", "79", "70")
	for name, c := range map[string]struct {
		events   []string
		proposal string
		want     string
		values   []string
	}{
		"not met": {
			[]string{slow}, edit(seal, "P1", "P2"), "failed cited=true prohibits=false on_cited=false",
			[]string{`PRESSURE-A/P2 metric="pressure_kpa" previous_value=70 value=68`},
		},
		"not met by what is cited": {
			[]string{fall, slow}, edit(seal, "P1", "P2"), "failed cited=true prohibits=false on_cited=true",
			[]string{`PRESSURE-A/P2 metric="pressure_kpa" previous_value=70 value=68`},
		},
		"prohibited": {
			[]string{fall}, edit(wake, "WAKE_HUMAN", "VENT_MODULE"),
			"held cited=false prohibits=true on_cited=false",
			[]string{`PRESSURE-A/P1 metric="pressure_kpa" previous_value=79 value=68 window_seconds=60`},
		},
	} {
		t.Run(name, func(t *testing.T) {
			x := explainNext(start(t, pack, c.events...), pack, c.proposal)
			equal(t, len(x.Runbooks), 1)
			rb := x.Runbooks[0]
			const format = "%s cited=%t prohibits=%t on_cited=%t"
			got := fmt.Sprintf(format, pb.Word(rb.Result), rb.Cited, rb.Prohibits, rb.OnCitedEvents)
			equal(t, got, c.want)
			equal(t, rb.Id, "RB-PRESSURE-01")
			equal(t, strings.Contains(rb.When, "e.previous_value - e.value > 8"), true)
			equal(t, valuesIn(rb.Read), c.values)
		})
	}
}

func TestAnApprovalIsExplainedFromBothSides(t *testing.T) {
	pack := inline(refundsPolicy)
	s := start(t, pack, order(1, "ann", false))
	proposal := refundOf("A1", 200)
	asked := s.want(proposal, needsApproval)
	must(s.resolve(asked.ApprovalId, true))
	spent := s.spend(proposal, asked.ApprovalId, "allow")
	must(s.report(spent.DecisionId, executed, `"done"`))
	again := s.spend(proposal, asked.ApprovalId, "deny APPROVAL_SPENT")

	r := recordOf(s, pack)
	for _, id := range []string{asked.DecisionId, spent.DecisionId, again.DecisionId} {
		x := must(r.explain(id))
		equal(t, len(x.Approvals), 1)
		h := x.Approvals[0]
		equal(t, pb.Word(h.State), "spent")
		equal(t, []string{h.AskedBy, h.ResolvedBy, h.Note}, []string{"bot", "ops", "a note"})
		equal(t, h.OpeningDecisionId, asked.DecisionId)
		equal(t, h.SpendingDecisionId, spent.DecisionId)
		equal(t, x.Rules[0].Waived, id == spent.DecisionId)
		equal(t, x.Outcome.GetDecisionId() == spent.DecisionId, id != again.DecisionId)
	}
}

func TestRejectedReplacedAndExpiredApprovalsAreExplained(t *testing.T) {
	pack := inline(refundsPolicy)
	s := start(t, pack, order(1, "ann", false))
	must(s.resolve(s.requestApproval(refundOf("A1", 200)), false))
	refused := s.want(refundOf("A1", 200), "deny APPROVAL_REJECTED")
	stray := s.spend(refundOf("A1", 1), "run-a999", "deny APPROVAL_UNKNOWN")
	first := s.approved(refundOf("A1", 300))
	s.add(`{"id": "M1", "source": "INBOX", "body": "hello"}`)
	second := s.ask(refundOf("A1", 300), first)

	r := recordOf(s, pack)
	r.now = epoch.Add(24 * time.Hour)
	states := func(id string) (all []string) {
		for _, h := range must(r.explain(id)).Approvals {
			all = append(all, pb.Word(h.State)+" "+h.ReplacedBy)
		}
		return all
	}
	equal(t, states(refused.DecisionId), []string{"rejected "})
	equal(t, states(stray.DecisionId), nil)
	equal(t, states(second.DecisionId), []string{"cancelled " + second.ApprovalId, "expired "})
}

func TestARecordThatThisReleaseWouldNotMakeIsNotExplainedAway(t *testing.T) {
	s := start(t, fetching(`args.url == "a"`))
	id := s.want(fetch("b"), "deny RULE_FAILED").DecisionId
	r := recordOf(s, nil)
	for require, want := range map[string]string{
		`args.url == "b"`:           "allow",
		`args.url.urlHost() == "a"`: "deny CONDITION_ERROR",
	} {
		r.pack = fetching(require)
		x := must(r.explain(id))
		equal(t, summary(x.Decision), "deny RULE_FAILED")
		equal(t, summary(x.Disagreement), want)
		equal(t, len(x.Rules), 0)
	}
}

func TestAnExplanationOfALargeRunAndProposalIsSmall(t *testing.T) {
	pack := inline(refundsPolicy)
	const events = 10_000
	var orders []string
	for i := range events {
		orders = append(orders, order(i, "ann", true))
	}
	s := start(t, pack, orders...)
	strangers := `"to": [` + strings.Repeat(`"eve", `, 4999) + `"eve"]`
	memo := fmt.Sprintf(`"memo": %q`, strings.Repeat("é", 20_000))
	x := explainNext(s, pack, refundOf("A4321", 1, strangers, memo))

	equal(t, proto.Size(x) < 32<<10, true)
	equal(t, x.LeftOut, []string{"part of a long proposal, or of its reasons"})
	equal(t, x.Decision.Arguments.Fields["order"].GetStringValue(), "A4321")
	undisputed, buyer := x.Rules[1].Read, x.Rules[2].Read
	equal(t, undisputed.Events[0].EventId, "O4321")
	equal(t, len(undisputed.Events)+int(undisputed.EventsLeftOut), events)
	equal(t, len(buyer.Values)+int(buyer.ValuesLeftOut), 5000)
}

func TestOfManyLongRulesTheFailingOnesAreKept(t *testing.T) {
	body := "actions:\n  go:\n    rules:\n"
	body += fmt.Sprintf("    - {id: first, require: &long 'target != \"%s\"'}\n", strings.Repeat("x", 3000))
	for i := range 100 {
		body += fmt.Sprintf("    - {id: r%d, require: *long}\n", i)
	}
	pack := inline(body + `    - {id: last, require: 'target == "x"'}`)
	x := explainNext(start(t, pack), pack, act("go"))
	equal(t, strings.HasSuffix(ruleResults(x), " last:failed"), true)
	equal(t, x.LeftOut, []string{fmt.Sprintf("%d of the 102 rules", 102-len(x.Rules))})
}

func TestWhatIsNotADecisionIsNotExplained(t *testing.T) {
	pack := load(marsDir)
	s := start(t, pack, fall)
	asked := s.want(seal, needsApproval)
	fallback := s.finish().Fallback
	r := recordOf(s, pack)

	equal(t, errorCode(r.explain("run-d1")), pb.CodeDecisionUnknown)
	_, err := r.explain(fallback.DecisionId)
	equal(t, errorSays(err, "names the fallback"), true)
	equal(t, policy.CheckDecisionID(asked.DecisionId), nil)
	for id, want := range map[string]string{
		asked.ApprovalId: "the decision that asked for it is " + asked.DecisionId,
		"run":            "may name a run",
		"":               "not the id of a decision",
		"run-d2\n":       "not the id of a decision",
	} {
		equal(t, errorSays(policy.CheckDecisionID(id), want), true)
	}
}
