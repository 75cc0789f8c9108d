package server

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"example.com/interlock/policy"
)

func serveGateway(t *testing.T, more string) *httpFixture {
	text := string(must(os.ReadFile("testdata/authzen/gateway.yaml"))) + more
	pack := must(policy.CompileFiles(map[string]string{"policy.yaml": text}))
	return serve(t, setup{packs: []*policy.Pack{pack}}).withHTTP(HTTPConfig{AuthZENPack: "gateway"})
}

func actionWith(name, properties string) string {
	return `"action": {"name": "` + name + `", "properties": {` + properties + `}}`
}

func accountWith(properties string) string {
	return `"resource": {"type": "account", "id": "A-1", "properties": {` + properties + `}}`
}

func TestAuthZENIgnoresNothingThatThePackTests(t *testing.T) {
	f := serveGateway(t, "")
	const refused = "false ARGUMENTS_INVALID"
	for _, c := range []struct{ action, properties, context, want string }{
		{"GET", `"force": true, "trial": 1`, `"ip": "a", "locked": 1`, "true"},
		{"GET", ``, `"tor": true`, refused},
		{"PUT", `"other": true`, ``, "true"},
		{"PUT", `"force": true`, ``, refused},
		{"closed", ``, `"other": 1`, "true"},
		{"closed", ``, `"locked": 1`, refused},
		{"counted", ``, `"ip": "a"`, refused},
		{"either", ``, ``, "true"},
		{"either", ``, `"other": 1`, "false RULE_FAILED"},
		{"pair", `"list": [{"other": 1}]`, ``, "false RULE_FAILED"},
		{"never", `"other": true`, ``, "true"},
		{"never", `"force": true`, ``, refused + " ARGUMENTS_INVALID"},
		{"only-if", `"force": true`, ``, refused + " ARGUMENTS_INVALID"},
		{"along", `"force": true`, ``, refused + " ARGUMENTS_INVALID"},
		{"xy", `"c": 1e300`, ``, "true"},
		{"xy", `"a": 1e300, "b": 10e299`, ``, "false NUMBER_TOO_LARGE"},
	} {
		t.Run(c.action, func(t *testing.T) {
			f.t = t
			request := changed(actionWith(c.action, c.properties), `"context": {`+c.context+`}`)
			f.evaluates(evaluationPath, request, c.want)
		})
	}
}

func TestAuthZENRecordsNoMoreThanItMust(t *testing.T) {
	f := serveGateway(t, "")
	for _, c := range []struct{ action, context, want string }{
		{actionNamed("HEAD"), `"cookie": "a"`, `{}`},
		{actionNamed("GET"), `"cookie": "a", "tor": true`, `{"context":{"tor":true}}`},
		{actionWith("PUT", `"a": 1`), ``, `{}`},
		{actionWith("DELETE", `"pin": "12"`), ``, `{}The pack ignores these properties: {"pin":"[SECRET]"}`},
	} {
		id := f.evaluation(evaluationPath, changed(c.action, `"context": {`+c.context+`}`)).Context.DecisionID
		events, _ := f.events(policy.RunOf(id))
		proposal := events[1].GetDecision().Proposal
		equal(t, c.action, string(must(json.Marshal(proposal.Arguments.AsMap())))+proposal.Rationale, c.want)
	}
}

func TestAuthZENApprovalCoversWhatThePackIgnores(t *testing.T) {
	f := serveGateway(t, "")
	const card = `"card": "4111 1111 1111 1111"`
	for action, taken := range map[string]string{"DELETE": "", "POST": `"amount": 500, "pin": "42", `} {
		request := func(properties, resource string, more ...string) string {
			return changed(append(more, actionWith(action, taken+properties), accountWith(resource))...)
		}
		first := request(`"all": false`, card, `"context": {"cookie": "a"}`)
		asked := f.evaluates(evaluationPath, first, "false APPROVAL_REQUIRED")
		shown := f.allPending()[0].Proposal.Rationale
		const want = `The pack ignores these properties: ` +
			`{"all":false,"resource":{"properties":{"card":"[REDACTED:card`
		if !strings.HasPrefix(shown, want) || strings.Contains(shown, "cookie") {
			t.Errorf("the approver is shown %q", shown)
		}
		f.resolve(asked.Context.ApprovalID, true)

		const mismatch = "false 400 APPROVAL_MISMATCH"
		again := withApproval(asked, `"cookie": "b",`)
		f.evaluates(evaluationPath, request(`"all": true`, card, again), mismatch)
		f.evaluates(evaluationPath, request(`"all": false`, `"card": "5555 5555 5555 4444"`, again), mismatch)
		f.evaluates(evaluationPath, request(`"all": false`, card+`, "tenant": "b"`, again), mismatch)
		f.evaluates(evaluationPath, request(`"all": false`, card, again), "true")
	}
}

func TestAuthZENGivesNoRationaleThatAPackRequires(t *testing.T) {
	f := serveGateway(t, "proposals: {rationale: required}\n")
	f.evaluates(evaluationPath, changed(actionWith("POST", `"amount": 1, "a": 1`)), "false RATIONALE_MISSING")
}

func TestAuthZENApprovalExcusesOnlyATimeThatNothingReads(t *testing.T) {
	f := serveGateway(t, "")
	for _, c := range []struct{ action, later, want string }{
		{"wire", `"17:05"`, "true"},
		{"wire", `{"amount": 5}`, "false APPROVAL_MISMATCH"},
		{"night", `"16:55"`, "true"},
		{"night", `"17:05"`, "false RULE_FAILED APPROVAL_MISMATCH"},
	} {
		first := changed(actionNamed(c.action), `"context": {"time": "16:55"}`)
		asked := f.evaluates(evaluationPath, first, "false APPROVAL_REQUIRED")
		f.resolve(asked.Context.ApprovalID, true)
		again := withApproval(asked, `"time": `+c.later+`,`)
		f.evaluates(evaluationPath, changed(actionNamed(c.action), again), c.want)
	}
}
