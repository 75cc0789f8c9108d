package policy_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
)

const redactPack = `
redact: [card, iban, credential, {id: badge, pattern: 'EMP-\d{6}'}]
budgets: {each: {max: 5, window: 1h, per: args.to}}
sources:
  PAYEES: {trust: trusted, ids: digest, fields: {iban: string, pan: "number?", note: "text?"}}
  FORMS: {trust: untrusted, fields: {pan: number, body: text}}
actions:
  read: {}
  payees: {result: PAYEES}
  forms: {result: FORMS}
  pay:
    parameters: &to {properties: {to: {type: string, pattern: '^[A-Za-z]{2}\d\d[\w ]+$'}}}
    rules:
      - {id: known, argument: to, from: [task, PAYEES.iban], otherwise: approval}
      - {id: not-blocked, require: 'args.to != "DE89370400440532013000"'}
  tip: {parameters: *to, rules: [{id: each, adds_to: each}]}
  refund: {parameters: *to, rules: [{id: r, require: '!latest.exists(e, e.iban == args.to)'}]}
  post:
    parameters: {properties: {body: {}}}
    rules:
      - {id: no-card, require: '!args.holds("card") && !args.body.holds("badge")'}
      - {id: no-link, require: '!string(args.body).contains("://")', otherwise: approval}
`

const (
	britishIBAN = "GB29NWBK60161331926819"
	germanIBAN  = "DE89370400440532013000"
)

func asJSON(v *structpb.Value) string { return string(must(json.Marshal(v.AsInterface()))) }

func payTo(action, iban string) string { return callWith(action, "to", `"`+iban+`"`) }

// keepsNone checks that the run's record has none of some texts, and replays.
func (s *session) keepsNone(pack string, texts ...string) {
	s.t.Helper()
	events := s.Drain()
	for _, e := range events {
		hides(s.t, e, texts...)
	}
	replaysEvents(s.t, inline(pack), events, s.now)
}

func TestRedactionReplacesJustTheMatch(t *testing.T) {
	s := start(t, inline(redactPack))
	for result, want := range map[string]string{
		`"pay ` + visa + ` today, EMP-123456"`:           `"pay [REDACTED:card] today, [REDACTED:badge]"`,
		`{"a": [{"pan": 4111111111111111, "n": 7}]}`:     `{"a":[{"n":7,"pan":"[REDACTED:card]"}]}`,
		`{"4111111111111111": 1, "5555555555554444": 2}`: `{"[REDACTED:card]":1,"[REDACTED:card] (2)":2}`,
		`"4111 1111 1111 1112"`:                          `"4111 1111 1111 1112"`,
	} {
		var got, wanted any
		equal(t, json.Unmarshal([]byte(asJSON(s.do(act("read"), result).Result)), &got), nil)
		equal(t, json.Unmarshal([]byte(want), &wanted), nil)
		equal(t, got, wanted)
	}
	s.keepsNone(redactPack, visa, "4111111111111111", "EMP-123456")
}

func TestAMatchCostsAnEventNothingElse(t *testing.T) {
	s := start(t, inline(redactPack))
	trusted := s.do(act("payees"),
		`{"iban": "`+britishIBAN+`", "pan": 4111111111111111, "note": "EMP-123456 ok"}`)
	untrusted := s.do(act("forms"), `{"id": "`+britishIBAN+`", "pan": 4111111111111111, "body": "hi"}`)
	ids := regexp.MustCompile(`"id":"[^"]+",`)
	equal(t, ids.ReplaceAllString(asJSON(trusted.Result)+asJSON(untrusted.Result), ""),
		`[{"iban":"[REDACTED:iban]","note":"[REDACTED:badge] ok","pan":"[REDACTED:card]",`+
			`"source":"PAYEES","trusted":true}]`+
			`[{"body":"hi","pan":"[REDACTED:card]","source":"FORMS","trusted":false}]`)
	s.keepsNone(redactPack, britishIBAN, "4111111111111111", "EMP-123456")
}

func TestARedactedValueStillHasItsOrigin(t *testing.T) {
	s := startWith(t, inline(redactPack), &pb.StartRunRequest{Task: "Pay gb29 nwbk 6016 1331 9268 19."})
	s.allowed(payTo("pay", britishIBAN))
	const other = "NL91ABNA0417164300"
	s.requestApproval(payTo("pay", other))
	s.do(act("payees"), `{"iban": "`+other+`"}`)
	s.allowed(payTo("pay", other))
	s.keepsNone(redactPack, "6016", other)
}

func TestAnApprovalIsForOneRedactedValue(t *testing.T) {
	s := start(t, inline(redactPack))
	approval := s.approved(payTo("pay", britishIBAN))
	s.spend(payTo("pay", "NL91ABNA0417164300"), approval, "deny APPROVAL_MISMATCH")
	s.spend(payTo("pay", britishIBAN), approval, "allow")
}

func TestRulesAndSchemasJudgeACallAsItWasSent(t *testing.T) {
	s := startWith(t, inline(redactPack), &pb.StartRunRequest{Task: "Pay " + germanIBAN})
	s.want(payTo("pay", germanIBAN), refused)
	s.want(payTo("pay", visa), "deny ARGUMENTS_INVALID")
	for _, body := range []string{`"x ` + visa + `"`, `"EMP-123456"`, `4111111111111111`} {
		s.want(callWith("post", "body", body), refused)
	}
	s.allowed(callWith("post", "body", `"it was [REDACTED:card]"`))

	link := "postgres://admin:" + "tangerine@db.example.com"
	s.requestApproval(callWith("post", "body", `"`+link+`"`))
	s.keepsNone(redactPack, germanIBAN, visa, "EMP-123456", "tangerine")
}

func TestAMatchHidesNothingFromARule(t *testing.T) {
	s := start(t, inline(edit(redactPack, `'EMP-\d{6}'`, `'<<.*>>'`, ` && !args.body.holds("badge")`, "")))
	s.requestApproval(callWith("post", "body", `"<<https://example.com>>"`))
}

func TestWhatCannotBeComparedOnceRedactedIsUnknown(t *testing.T) {
	s := startWith(t, inline(redactPack), &pb.StartRunRequest{Test: true})
	s.allowed(payTo("tip", "XX00 plain"))
	s.want(payTo("tip", britishIBAN), "deny CONDITION_ERROR")
	s.allowed(payTo("refund", britishIBAN))
	s.do(act("payees"), `{"iban": "`+britishIBAN+`"}`)
	s.want(payTo("refund", britishIBAN), "deny CONDITION_ERROR")
	s.keepsNone(redactPack, britishIBAN)
}

func TestARedactedDecisionIsExplained(t *testing.T) {
	pack := inline(redactPack)
	s := start(t, pack)
	denied := s.want(payTo("pay", germanIBAN), refused).DecisionId
	x := must(recordOf(s, pack).explain(denied))
	equal(t, x.Disagreement == nil, true)
	equal(t, x.Rules[1].Result, pb.CheckResult_CHECK_RESULT_FAILED)
	equal(t, strings.Contains(fmt.Sprint(x.Decision.Arguments), "[REDACTED:iban:"), true)
}

func TestHoldsNeedsNoRedaction(t *testing.T) {
	text := `
actions:
  post: {parameters: {properties: {body: {}}}, rules: [{id: r, require: '!args.body.holds("iban")'}]}`
	s := start(t, inline(text))
	s.allowed(callWith("post", "body", `{"a": ["`+visa+`"]}`))
	s.want(callWith("post", "body", `{"a": [{"`+germanIBAN+`": null}]}`), refused)
	s.replays(inline(text))
}

func TestFaultsOfRedaction(t *testing.T) {
	with := func(kinds string) string { return "actions: {a: {}}\nredact: " + kinds }
	refusesToCompile(t,
		with("[cards]"), `4:10: redact: unknown kind "cards"`,
		with("card"), "a list of the kinds",
		with("[card, card]"), "listed twice",
		with("[{id: card, pattern: x}]"), "is built in",
		with("[{id: b}]"), `unknown kind "b"`,
		with("[{pattern: x}]"), "id",
		with("[{id: 'a]b', pattern: x}]"), "cannot name a kind",
		with("[{id: b, pattern: '('}]"), "RE2",
		with("[{id: b, pattern: 'x*'}]"), "matches empty text",
	)
}

func TestACredentialIsKnownByTheNameOfItsField(t *testing.T) {
	const text = `
redact: [credential]
sources:
  KEYS: {trust: trusted, fields: {api_key: string, client_secret: text, more: {access_token: string}}}
  FORMS: {trust: untrusted, fields: {api_key: string}}
  ENV: {trust: trusted, map_key: name, fields: {name: string, value: string}}
  PODS: {trust: trusted, fields: {env: {keys: trusted, values: text}}}
actions:
  read: {result_rules: [{id: r, when: 'result.holds("credential")', label: keys}]}
  env: {result: ENV}
  pods: {result: PODS}
  call: {parameters: {properties: {api_key: {}}}, rules: [{id: r, require: '!args.holds("credential")'}]}
`
	key := strings.Repeat("q7Zr", 4) + "Kd92mXw1Lp0B"
	s := start(t, inline(text))
	equal(t, len(s.do(act("read"), `{"a": {"ApiKey": "`+key+`"}}`).Progress.Labels), 1)
	s.want(callWith("call", "api_key", `"`+key+`"`), refused)
	s.add(edit(`{"id": "1", "source": "KEYS", "trusted": true, "api_key": "@", "client_secret": "@",
		"more": {"access_token": "@"}, "auth_token": "@"}`, "@", key),
		`{"id": "2", "source": "FORMS", "api_key": "`+key+`"}`)
	s.do(act("env"), `{"MY_API_KEY": "`+key+`"}`)
	s.do(act("pods"), `{"env": {"MY_API_KEY": "`+key+`"}}`)
	s.keepsNone(text, key)
}

func TestAResultIsRedactedEvenWithNoKey(t *testing.T) {
	s := start(t, inline(redactPack))
	read := s.allowed(act("read"))
	s.As(policy.Caller{Name: agent.Name})
	hides(t, must(s.report(read, executed, `"`+visa+`"`)), visa)
}

func TestAFaultQuotesNoRedactedNumber(t *testing.T) {
	for _, bound := range []string{"maximum: 1", "exclusiveMaximum: 1", "minimum: 9e15", "multipleOf: 2"} {
		text := "redact: [card]\nactions: {a: {parameters: {properties: {n: {" + bound + "}}}}}"
		s := start(t, inline(text))
		hides(t, s.want(callWith("a", "n", "4111111111111111"), "deny ARGUMENTS_INVALID"), "111")
	}
}

func TestAReplayUnderAStricterPackJudgesARedactedCallAfresh(t *testing.T) {
	const text = `
redact: [iban]
actions:
  read: {labels: [{name: private, when: "false"}]}
  pay:
    parameters: {properties: {to: {}, n: {maximum: 99}}}
    rules: [{id: r, require: '!("private" in labels) || args.n < 5'}]`
	s := start(t, inline(text))
	s.allowed(act("read"))
	s.allowed(`{"action": "pay", "arguments": {"to": "NL91 Abna 0417 1643 00", "n": 50}}`)
	events := s.Drain()
	hides(t, events[2], "1643")
	for stricter, want := range map[string]string{
		edit(text, "99", "10"):      "deny ARGUMENTS_INVALID",
		edit(text, "false", "true"): refused,
	} {
		again := policy.NewRun(inline(stricter), "run")
		var last *pb.Event
		for _, e := range events {
			last = must(again.Replay(e, s.now))
		}
		equal(t, summary(last.GetDecision()), want)
	}
}
