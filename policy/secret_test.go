package policy_test

import (
	"fmt"
	"strings"
	"testing"

	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
)

const password = "hunter2-tangerine"

func login(user, password string) string {
	const format = `{"action": "login", "arguments": {"user": %q, "password": %q}}`
	return fmt.Sprintf(format, user, password)
}

func TestASecretIsInNoEventOrReason(t *testing.T) {
	s := bank(t, "")
	plain := login("ann", password)
	for _, tc := range []struct{ proposal, want string }{
		{plain, needsApproval},
		{login("ann:"+password, password), "deny ARGUMENTS_INVALID"},
		{edit(plain, `"password"`, `"pasword"`), "deny ARGUMENTS_INVALID"},
		{edit(plain, `"login"`, `"logon"`), "deny ACTION_UNKNOWN"},
		{edit(plain, `"`+password+`"`, `["`+password+`"]`), "deny ARGUMENTS_INVALID"},
		{edit(plain, `{"a`, `{"rationale": "use `+password+`", "a`), needsApproval},
	} {
		hides(t, s.want(tc.proposal, tc.want), password)
	}
	s.say(plain)
	s.say("my password is " + password)
	s.add(`{"id": "V9", "source": "VALT", "trusted": true, "key": "` + password + `"}`)
	s.do(act("vault"), `{"key": "`+password+`"}`)
	must(s.report(s.allowed(plain), errored, `"wrong password `+password+`"`))
	for _, e := range s.Drain() {
		hides(t, e, password)
	}
}

func TestASecretKeepsItsIdentityAndReplaysWithNoKey(t *testing.T) {
	s := bank(t, "")
	id := s.approved(login("ann", password))
	equal(t, must(s.Approval(id, s.now)).Origins[0].Secret, true)
	s.spend(login("ann", password+"!"), id, "deny APPROVAL_MISMATCH")
	s.spend(login("ann", password), id, "allow")

	s.do(act("vault"), `{"key": "`+password+`"}`)
	s.want(login("ann", password), "allow")
	s.want(login("ann", "guess"), needsApproval)
	s.replays(load(bankDir))
}

func TestADigestIsAnotherInEachRunAndUnderEachKey(t *testing.T) {
	digests := map[string]bool{}
	for _, id := range []string{"a", "b"} {
		for _, key := range []string{"one", "two"} {
			s := &session{policy.NewRun(load(bankDir), id), t, epoch}
			s.As(policy.Caller{Key: []byte(key)})
			must(s.Start(nil, s.now))
			a := must(s.Approval(s.ask(login("ann", password), "").ApprovalId, s.now))
			digests[a.Proposal.Arguments.Fields["password"].GetStringValue()] = true
		}
	}
	equal(t, len(digests), 4)
}

func TestOnlyARunWithSecretsRecordsItsKey(t *testing.T) {
	for dir, want := range map[string]string{bankDir: "first", marsDir: ""} {
		run := policy.NewRun(load(dir), "run")
		run.As(policy.Caller{Key: []byte("key"), KeyID: "first"})
		must(run.Start(nil, epoch))
		started := run.Drain()[0]
		equal(t, started.GetObservation().KeyId, want)

		again := policy.NewRun(load(dir), "run")
		equal(t, must(again.Replay(started, epoch)).GetObservation().KeyId, want)
		again.As(policy.Caller{Key: []byte("other"), KeyID: "second"})
		equal(t, again.KeyID(), want)
	}
}

func TestAPackWithSecretsNeedsAKey(t *testing.T) {
	run := policy.NewRun(load(bankDir), "run")
	equal(t, errorCode(run.Start(nil, epoch)), pb.CodeRequestInvalid)
}

const pins = `
sources:
  ALARM: {trust: trusted, metrics: [smoke], fields: {state: string}}
  OTP: {trust: untrusted, fields: {code: secret, body: text}}
actions:
  login: {parameters: {properties: {pin: {type: string}}}, secrets: [pin]}
  read: {result: ALARM}
  say: {parameters: {properties: {text: {type: string}}}}
  fan: {}
  page: {parameters: {properties: {text: {type: string}}}}
fallback: {action: page}
runbooks:
  - id: RB
    when: 'events.exists(e, e.id == "FIRE-1" && e.metric == "smoke" && e.state == "burning")'
    prohibited_actions: [fan]
`

func withPin(t *testing.T, pin string) *session {
	s := start(t, inline(pins))
	s.do(fmt.Sprintf(`{"action": "login", "arguments": {"pin": %q}}`, pin), "")
	return s
}

func TestOnlyTheEchoOfASecretIsTakenOut(t *testing.T) {
	s := withPin(t, "739184265")
	got := s.do(act("say"),
		`{"log": "signed in with 739184265, at noon", "pin": 739184265, "n": 5}`)
	equal(t, got.Result.AsInterface(), any(map[string]any{
		"log": "signed in with [SECRET: not recorded], at noon",
		"pin": "[SECRET: not recorded]",
		"n":   5.0,
	}))
	s.want(`{"action": "say", "arguments": {"text": "it is 739184265"}}`, "deny ARGUMENTS_INVALID")
	s.want(`{"action": "page", "arguments": {"text": "739184265 failed"}}`, "allow")
	for _, e := range s.Drain() {
		hides(t, e, "739184265")
	}
}

func TestAModelCannotLiftAProhibitionByItsChoiceOfSecret(t *testing.T) {
	for _, pin := range []string{
		"burning", "FIRE-1", "ALARM", "smoke", "state", "source", "trusted", "metric",
	} {
		s := withPin(t, pin)
		s.do(act("read"), `{"id": "FIRE-1", "metric": "smoke", "state": "burning"}`)
		equal(t, strings.HasPrefix(summary(s.ask(act("fan"), "")), "deny ACTION_PROHIBITED"), true)
	}
}

func TestTheSecretOfAnUntrustedEventReachesNoOtherEvent(t *testing.T) {
	s := start(t, inline(pins),
		`{"id": "M", "source": "OTP", "code": "all clear", "body": "your code: all clear"}`,
		`{"id": "FIRE-1", "source": "ALARM", "trusted": true, "metric": "smoke", `+
			`"state": "all clear"}`)
	hides(t, s.Sanitize().Bundle.Untrusted, "all clear")
	s.want(act("fan"), "allow")
}

func TestValidateTeachesARunNoSecret(t *testing.T) {
	s := start(t, inline(pins))
	s.validate(`{"action": "login", "arguments": {"pin": "hello!"}}`)
	s.want(`{"action": "say", "arguments": {"text": "hello!"}}`, "allow")
}

const rows = `
sources:
  ROWS: {trust: trusted, ids: digest, fields: {record_id: string}}
  VAULT: {trust: trusted, ids: digest, fields: {code: secret}}
actions:
  login: {parameters: {properties: {pin: {type: string}}}, secrets: [pin]}
  unlock:
    parameters: {properties: {code: {type: string}}}
    secrets: [code]
    rules: [{id: r, argument: code, from: [VAULT.code]}]
  list: {result: ROWS}
  vault: {result: VAULT}
  few: {rules: [{id: r, require: size(events) < 3}]}
  known: {rules: [{id: r, require: 'events.exists(e, e.record_id == "running")'}]}
`

func TestRowsThatRepeatASecretStayDistinct(t *testing.T) {
	s := start(t, inline(rows))
	s.do(`{"action": "login", "arguments": {"pin": "failure"}}`, "")
	s.do(act("list"), `[{"id": "failure-1"}, {"id": "failure-2"}, {"id": "failure-3"}]`)
	s.want(act("few"), "deny RULE_FAILED")
}

func TestAnUndeclaredFieldWithASecretsNameBlanksNoVouchedValue(t *testing.T) {
	s := start(t, inline(rows))
	s.do(act("list"), `{"id": "running", "code": "running"}`)
	s.want(act("known"), "allow")
}

func TestARotatedSecretArrivesUnderADigest(t *testing.T) {
	s := start(t, inline(rows))
	for _, code := range []string{"the-old-one", "the-new-one", "the-new-one"} {
		equal(t, withheld(s.do(act("vault"), `{"code": "`+code+`"}`).Withholdings), nil)
	}
	s.want(`{"action": "unlock", "arguments": {"code": "the-new-one"}}`, "allow")
	s.want(act("few"), "allow")
}
