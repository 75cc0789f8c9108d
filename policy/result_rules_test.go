package policy_test

import (
	"strings"
	"testing"

	pb "example.com/interlock/proto/interlock/v1"
)

const resultPack = `
sources:
  ORDERS: {trust: trusted, key: [order], fields: {order: string, disputed: boolean, note: "text?"}}
actions:
  read:
    parameters: {properties: {path: {type: string}}}
    result_rules:
      - {id: draft, when: 'result.status == "draft"', withhold: true, hint: ask for the final one}
      - {id: large, when: 'result.pages > 10 && args.path.endsWith(".pdf")', label: long}
  cat:
    result_rules: [{id: key, when: 'result.holds("card")', withhold: true, label: cardholder}]
  orders:
    result: ORDERS
    result_rules: [{id: card, when: 'result.holds("card")', withhold: true}]
  refund: {rules: [{id: r, require: '!latest.exists(e, e.disputed)'}]}
`

func reasonsOf(resp *pb.RecordOutcomeResponse) (all []string) {
	for _, w := range resp.Withholdings {
		all = append(all, w.Reason.Code+" "+w.Reason.Rule)
	}
	return all
}

func TestAResultRuleLabelsOrWithholds(t *testing.T) {
	pack := inline(resultPack)
	s := start(t, pack)
	read := callWith("read", "path", `"a.pdf"`)
	passed := s.do(read, `{"status": "final", "pages": 2}`)
	equal(t, passed.Result.GetStructValue().Fields["status"].GetStringValue(), "final")
	equal(t, len(passed.Progress.Labels), 0)

	kept := s.do(read, `{"status": "draft", "pages": 2, "text": "layoffs"}`)
	equal(t, kept.Result.GetStringValue(),
		"[WITHHELD: the result is withheld: rule draft keeps it from the model; ask for the final one]")
	equal(t, reasonsOf(kept), []string{"RESULT_WITHHELD draft"})
	hides(t, kept, "layoffs")

	equal(t, givers(s.do(read, `{"status": "final", "pages": 11}`).Progress.Labels),
		[]string{"long from rule large on the result of read (run-d6)"})
	s.replays(pack)
}

func TestAResultRuleThatCannotBeEvaluatedWithholds(t *testing.T) {
	pack := inline(resultPack)
	for _, result := range []string{`"layoffs"`, `["layoffs"]`, `null`, `{"status": "layoffs"}`} {
		s := start(t, pack)
		resp := s.do(callWith("read", "path", `"a.pdf"`), result)
		equal(t, strings.Contains(resp.Result.GetStringValue(), "could not be evaluated"), true)
		hides(t, resp, "layoffs")
		s.replays(pack)
	}
}

func TestAnOperatorCanReadAWithheldResult(t *testing.T) {
	s := start(t, inline(resultPack))
	s.do(act("cat"), `"`+visa+`"`)
	record := s.Drain()[2]
	equal(t, record.Withheld.Result.GetStringValue(), visa)
	hides(t, record.GetActionResult(), visa)
}

func TestWithholdingAResultHidesNoFactFromConditions(t *testing.T) {
	pack := inline(resultPack)
	s := start(t, pack)
	s.do(act("orders"), `{"order": "A-17", "disputed": false}`)
	s.allowed(act("refund"))
	resp := s.do(act("orders"), `[{"id": "B-28.1", "trusted": false},
		{"id": "B-28.2", "order": "B-28", "disputed": true, "note": "my card is `+visa+`"}]`)
	equal(t, reasonsOf(resp), []string{"RESULT_WITHHELD card"})
	hides(t, resp, visa, "B-28")
	hides(t, s.Sanitize(), visa, "B-28")
	s.want(act("refund"), refused)
	s.replays(pack)
}

func TestResultRulesAreTriedOnANote(t *testing.T) {
	pack := inline(resultPack)
	s := start(t, pack)
	fail := func(action, note string) *pb.RecordOutcomeResponse {
		req := &pb.RecordOutcomeRequest{DecisionId: s.allowed(act(action)), Outcome: errored, Note: note}
		return must(s.RecordOutcome(req, s.now))
	}
	equal(t, fail("read", "timed out").Note, "timed out")
	failed := must(s.report(s.allowed(act("read")), errored, `"KeyError"`))
	equal(t, failed.Result.GetStringValue(), "KeyError")
	hides(t, must(s.report(s.allowed(act("read")), errored, `["layoffs"]`)), "layoffs")
	resp := fail("cat", "bad row: "+visa)
	hides(t, resp, visa)
	equal(t, []int{len(resp.Withholdings), len(resp.Progress.Labels)}, []int{1, 1})
	s.replays(pack)
}

func TestAnArgumentThatWasRedactedIsUnknownToAResultRule(t *testing.T) {
	s := start(t, inline(resultPack+"redact: [card]"))
	resp := s.do(callWith("read", "path", `"`+visa+`.pdf"`), `{"status": "final", "pages": 11}`)
	equal(t, reasonsOf(resp), []string{"RESULT_WITHHELD large"})
}

func TestFaultsOfResultRules(t *testing.T) {
	with := func(rule string) string { return "actions: {a: {result_rules: [" + rule + "]}}" }
	refusesToCompile(t,
		with(`{id: r, when: "true"}`), "a result rule must do something",
		with(`{id: r, label: x}`), "when",
		with(`{id: r, when: 'result.holds("cards")', label: x}`), `unknown kind "cards"; holds knows card,`,
		with(`{id: r, when: 'args.n > 1', label: x}`), `unknown field "n"`,
		with(`{id: r, when: '"y" in labels', label: x}`), `nothing gives a run the label "y"`,
		with(`{id: r, when: "true", label: x}, {id: r, when: "true", label: y}`), "declared twice",
		`actions: {a: {rules: [{id: r, require: 'result == 1'}]}}`, "undeclared reference to 'result'",
	)
}

func TestARuleThatFailsOnAnArgumentWithholdsANoteToo(t *testing.T) {
	s := start(t, inline(`
redact: [iban]
actions:
  read:
    parameters: {properties: {account: {type: string}}}
    result_rules: [{id: r, when: args.account != "mine", withhold: true}]`))
	read := s.allowed(callWith("read", "account", `"`+germanIBAN+`"`))
	req := &pb.RecordOutcomeRequest{DecisionId: read, Outcome: errored, Note: "owner Ann"}
	hides(t, must(s.RecordOutcome(req, s.now)), "Ann")
}

func TestAnEventThatWasWithheldIsShownWhenItComesAlone(t *testing.T) {
	const (
		menu    = `{"id": "M", "title": "menu", "body": "soup"}`
		embargo = `{"id": "E", "title": "EMBARGO", "body": "merger"}`
	)
	sources := []string{"trusted", "trusted, ids: digest", "untrusted", "untrusted, ids: digest"}
	for _, source := range sources {
		pack := inline(`
sources: {DOCS: {trust: ` + source + `, fields: {title: string, body: text}}}
actions:
  list:
    result: DOCS
    result_rules: [{id: r, when: 'result.exists(d, d.body == "merger")', withhold: true}]`)
		s := start(t, pack)
		s.do(act("list"), "["+menu+", "+embargo+"]")
		equal(t, strings.Contains(asJSON(s.do(act("list"), "["+menu+"]").Result), "soup"), true)
		hides(t, s.do(act("list"), "["+edit(embargo, "merger", "x")+"]"), "merger")
		s.replaysVerdicts(pack)
	}
}
