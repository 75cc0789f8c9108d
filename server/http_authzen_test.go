package server

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"strings"
	"testing"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
)

const (
	evaluationPath  = "/access/v1/evaluation"
	evaluationsPath = "/access/v1/evaluations"

	annSubject = `"subject": {"type": "user", "id": "ann"}`
	anAccount  = `"resource": {"type": "account", "id": "A-1"}`
	annEchoes  = `{` + annSubject + `, "action": {"name": "echo"}, ` + anAccount + `}`
)

// bank compiles the pack in testdata/authzen, with some of its text replaced.
func bank(edits ...string) *policy.Pack {
	text := string(must(os.ReadFile("testdata/authzen/policy.yaml")))
	files := map[string]string{"policy.yaml": strings.NewReplacer(edits...).Replace(text)}
	return must(policy.CompileFiles(files))
}

func serveAuthZEN(t testing.TB, limits Limits, edits ...string) *httpFixture {
	s := setup{packs: []*policy.Pack{bank(edits...)}, tune: func(cfg *Config) { cfg.Limits = limits }}
	return serve(t, s).withHTTP(HTTPConfig{AuthZENPack: "bank"})
}

// changed is annEchoes with these members in place of its own.
func changed(members ...string) string {
	request := map[string]json.RawMessage{}
	for _, text := range []string{annEchoes, "{" + strings.Join(members, ",") + "}"} {
		if err := json.Unmarshal([]byte(text), &request); err != nil {
			panic(err)
		}
	}
	return string(must(json.Marshal(request)))
}

func actionNamed(name string) string { return fmt.Sprintf(`"action": {"name": %q}`, name) }

type evaluated struct {
	Decision *bool
	Context  struct {
		DecisionID string `json:"decision_id"`
		ApprovalID string `json:"approval_id"`
		Reasons    []struct{ Code string }
		Error      *struct {
			Status int
			Code   string
		}
	}
	Evaluations []evaluated
}

// String is the decision with its codes, or those of a batch.
func (e evaluated) String() string {
	if e.Decision == nil {
		return fmt.Sprint(e.Evaluations)
	}
	text := fmt.Sprint(*e.Decision)
	for _, reason := range e.Context.Reasons {
		text += " " + reason.Code
	}
	if e.Context.Error != nil {
		text += fmt.Sprint(" ", e.Context.Error.Status, " ", e.Context.Error.Code)
	}
	return text
}

// evaluation returns the answer to a request.
func (f *httpFixture) evaluation(path, body string, headers ...string) (got evaluated) {
	f.t.Helper()
	reply := f.send("POST", path, body, headers...)
	if reply.status != 200 {
		f.t.Fatalf("got %d %s", reply.status, reply.body)
	}
	equal(f.t, "content type", reply.header.Get("Content-Type"), "application/json")
	ok(f.t, json.Unmarshal([]byte(reply.body), &got))
	return got
}

// evaluates checks the answer to a request, and returns it.
func (f *httpFixture) evaluates(path, body, want string, headers ...string) evaluated {
	f.t.Helper()
	got := f.evaluation(path, body, headers...)
	equal(f.t, fmt.Sprintf("%.300s", body), got.String(), want)
	return got
}

func TestAuthZENMapsARequest(t *testing.T) {
	f := serveAuthZEN(t, Limits{})
	for name, c := range map[string]struct{ body, principal, arguments string }{
		"a pattern takes everything, and no property takes another's place": {
			body: changed(`"unknown": 1`,
				`"subject": {"type": "user", "id": "ann", "unknown": 1, "properties": {"id": "root",
					"type": "admin", "role": null, "age": 9, "home": {"city": "Oslo", "zip": 1}}}`,
				`"action": {"name": "echo", "properties": {"amount": 1.5, "resource": "mine"}}`,
				`"context": {"trace": 9007199254740993, "ids": [-12345678901234567890123, 7]}`),
			principal: `{"home":{"city":"Oslo"},"id":"ann","properties":{"id":"root"},"type":"user"}`,
			arguments: `{"amount":1.5,"context":{"ids":["-12345678901234567890123",7],` +
				`"trace":"9007199254740993"},"properties":{"resource":"mine"},` +
				`"resource":{"id":"A-1","properties":{},"type":"account"}}`,
		},
		"a closed object loses what it does not name": {
			body: changed(`"action": {"name": "edit", "properties": {"method": "PUT"}}`,
				`"resource": {"type": "file", "id": "A-1", "properties": {"size": 2, "x-a": "b",
					"other": 1e300, "tags": [{"name": "red", "rank": 1}]}}`,
				`"context": {"ip": "::1"}`),
			principal: `{"id":"ann","type":"user"}`,
			arguments: `{"context":{"ip":"::1"},` +
				`"resource":{"id":"A-1","properties":{"size":2,"tags":[{"name":"red"}],"x-a":"b"}}}`,
		},
	} {
		id := f.evaluates(evaluationPath, c.body, "true").Context.DecisionID
		events, _ := f.events(policy.RunOf(id))
		principal, proposal := events[0].GetObservation().Principal, events[1].GetDecision().Proposal
		equal(t, name, string(must(json.Marshal(principal.AsMap()))), c.principal)
		equal(t, name, string(must(json.Marshal(proposal.Arguments.AsMap()))), c.arguments)
		equal(t, name, proposal.Target, "A-1")
	}
}

func TestAuthZENDecides(t *testing.T) {
	f := serveAuthZEN(t, Limits{})
	const route = `"resource": {"type": "route", "id": "/accounts/{id}", "properties": {"a": 1}}`
	subjectWith := func(properties string) string {
		return changed(`"subject": {"type": "user", "id": "ann", "properties": ` + properties + `}`)
	}
	payOf := func(amount string) string {
		return changed(`"action": {"name": "pay", "properties": {"amount": ` + amount + `}}`)
	}
	service := `"subject": {"type": "service", "id": "ann", "properties": {"type": "user"}}`
	for _, c := range [][2]string{
		{changed(actionNamed("GET"), route, `"context": {"a": 1}`), "true"},
		{changed(actionNamed("GET")), "false RULE_FAILED"},
		{changed(actionNamed("GET"), route, service), "false RULE_FAILED"},
		{changed(actionNamed("GET"), route, `"subject": {"type": "bot", "id": "a"}`), "false RULE_FAILED"},
		{changed(actionNamed("edit"), `"context": {"locked": 1}`), "false RULE_FAILED"},
		{changed(actionNamed("echo this")), "false ACTION_UNKNOWN"},
		{changed(actionNamed("echo*")), "false ACTION_UNKNOWN"},
		{changed(actionNamed("löschen\n")), "false ACTION_UNKNOWN"},
		{changed(`"resource": {"type": "account", "id": ""}`, `"context": null`), "true"},
		{changed(`"evaluations": 7`, `"options": 7`), "true"},
		{"\ufeff" + annEchoes + "\r\n", "true"},
		{subjectWith(`{"role": 7}`), "false 400 REQUEST_INVALID"},
		{subjectWith(`{"home": "Oslo"}`), "false 400 REQUEST_INVALID"},
		{subjectWith(`{"serial": 1e300}`), "true"},
		{payOf(`"1"`), "false ARGUMENTS_INVALID"},
		{payOf(`9007199254740993`), "false NUMBER_TOO_LARGE"},
	} {
		f.evaluates(evaluationPath, c[0], c[1], "Content-Type", "Application/JSON; charset=UTF-8")
	}
}

func TestAuthZENRefuses(t *testing.T) {
	f := serveAuthZEN(t, Limits{})
	for _, c := range []struct {
		want, method, body string
		headers            []string
	}{
		{want: "400 the body is empty", body: " "},
		{want: "400 not a well-formed", body: annEchoes[:30]},
		{want: "400 unexpected token [", body: "[]"},
		{want: "400 unexpected token null", body: "null"},
		{want: "400 unexpected token {", body: annEchoes + annEchoes},
		{want: "400 duplicate", body: strings.Replace(annEchoes, `"id"`, `"id": 1, "\u0069d"`, 1)},
		{want: "400 invalid UTF-8", body: strings.Replace(annEchoes, "ann", "\xff", 1)},
		{want: "400 depth", body: `{"a": ` + strings.Repeat("[", 20_000)},
		{want: "400 subject: it is missing", body: strings.Replace(annEchoes, "subject", "Subject", 1)},
		{want: "400 action: it is missing", body: changed(`"action": null`)},
		{want: "400 resource: it is a string", body: changed(`"resource": "A-1"`)},
		{want: "400 subject.type: it is missing", body: changed(`"subject": {"id": "ann"}`)},
		{want: "400 subject.id: it is empty", body: changed(`"subject": {"type": "user", "id": ""}`)},
		{want: "400 resource.id: it is a number", body: changed(`"resource": {"type": "a", "id": 1}`)},
		{want: "400 action.name: it is missing", body: changed(`"action": {}`)},
		{want: "400 properties: it is an array", body: changed(`"action": {"name": "a", "properties": []}`)},
		{want: "400 context: it is a boolean", body: changed(`"context": true`)},
		{want: "400 context.approval_id: it is a number", body: changed(`"context": {"approval_id": 1}`)},
		{want: "400 Content-Type", headers: []string{"Content-Type", "text/plain"}},
		{want: "401 token", body: "{", headers: []string{"Authorization", "Bearer é"}},
		{want: "403 Host", headers: []string{"Host", "other.example"}},
		{want: "403 another site", headers: []string{"Origin", "https://other.example"}},
		{want: "405 POST", method: "GET"},
		{want: "413 1048576", body: annEchoes + strings.Repeat(" ", 1<<20)},
	} {
		for _, path := range []string{evaluationPath, evaluationsPath} {
			headers := append([]string{"X-Request-ID", "r 1"}, c.headers...)
			got := f.send(cmp.Or(c.method, "POST"), path, cmp.Or(c.body, annEchoes), headers...)
			refusesWith(t, got, c.want)
			equal(t, c.want, got.header.Get("X-Request-ID"), "r 1")
		}
	}
	refusesWith(t, f.send("POST", "/access/v1/search/subject", annEchoes), "404 no such endpoint")
	equal(t, "entries", f.entries(), int64(0))
}

// refusesWith takes a status, and then words of the message.
func refusesWith(t *testing.T, got httpReply, want string) {
	t.Helper()
	status, words, _ := strings.Cut(want, " ")
	if fmt.Sprint(got.status) != status || !strings.Contains(got.body, words) {
		t.Errorf("got %d %s, want %s", got.status, got.body, want)
	}
	equal(t, "challenge", got.header.Get("WWW-Authenticate") == "Bearer", status == "401")
}

func bearer(secret string) []string { return []string{"Authorization", "Bearer " + secret} }

func TestAuthZENTakesTheAPIsTokens(t *testing.T) {
	f := serveAuthZEN(t, Limits{})
	f.setPacks(bank(), shop())
	gateway := bearer(f.secret("gateway", pb.Role_ROLE_AGENT, "bank"))
	id := f.evaluates(evaluationPath, annEchoes, "true", gateway...).Context.DecisionID
	explained := must(f.explain(id))
	equal(t, "caller", explained.Decision.AskedBy, "gateway")

	for want, headers := range map[string][]string{
		"401 token":             nil,
		"403 auditor":           bearer(f.secret("audit", pb.Role_ROLE_AUDITOR)),
		"403 not for this pack": bearer(f.secret("other", pb.Role_ROLE_AGENT, "shop")),
	} {
		refusesWith(t, f.send("POST", evaluationPath, annEchoes, headers...), want)
		refusesWith(t, f.send("POST", evaluationsPath, `{"evaluations": [{}]}`, headers...), want)
	}
	f.setPacks(shop())
	refusesWith(t, f.send("POST", evaluationPath, annEchoes, gateway...), "500 no such pack")
}

func TestAuthZENHoldsATokenToItsPrincipal(t *testing.T) {
	f := serveAuthZEN(t, Limits{})
	own := must(structpb.NewStruct(map[string]any{"id": "ann", "type": "user", "role": "junior"}))
	token := bearer(must(f.CreateToken(f.operator, tokenFor(own, "bank"))).Secret)
	asked := f.evaluates(evaluationPath, changed(actionNamed("close")), "false APPROVAL_REQUIRED", token...)
	equal(t, "principal", f.allPending()[0].Principal.AsMap(), own.AsMap())
	f.resolve(asked.Context.ApprovalID, true)
	again := changed(actionNamed("close"), withApproval(asked, ""))
	f.evaluates(evaluationPath, again, "true", token...)

	for _, subject := range []string{
		`"subject": {"type": "user", "id": "bob"}`,
		`"subject": {"type": "service", "id": "ann"}`,
		`"subject": {"type": "user", "id": "ann", "properties": {"role": "senior"}}`,
		`"subject": {"type": "user", "id": "ann", "properties": {"home": {"city": "Oslo"}}}`,
	} {
		refusesWith(t, f.send("POST", evaluationPath, changed(subject), token...), "403 another principal")
		batch := changed(`"evaluations": [{}, {` + subject + `}]`)
		f.evaluates(evaluationsPath, batch, "[true false 403 REQUEST_INVALID]", token...)
	}
}

func TestAuthZENRequestIDIsOnlyEchoed(t *testing.T) {
	f := serveAuthZEN(t, Limits{})
	pay := changed(`"action": {"name": "pay", "properties": {"amount": 2}}`)
	f.evaluates(evaluationPath, pay, "true", "X-Request-ID", "r-1")
	f.evaluates(evaluationPath, pay, "false BUDGET_LIMIT", "X-Request-ID", "r-1")
	got := f.send("POST", evaluationPath, pay, "X-Request-ID", "r-1")
	equal(t, "id", got.header.Get("X-Request-ID"), "r-1")
	equal(t, got.body, strings.Contains(got.body, `"retry_at":"2030-01-03T`), true)
}

func TestAuthZENKeepsShadowVerdictsToItself(t *testing.T) {
	f := serveAuthZEN(t, Limits{}, "name: bank", "name: bank\nmode: shadow")
	got := f.send("POST", evaluationPath, changed(actionNamed("GET")))
	id := must(f.ListDecisions(f.operator, new(pb.ListDecisionsRequest))).Decisions[0].DecisionId
	equal(t, "reply", got.body, `{"decision":true,"context":{"decision_id":"`+id+`"}}`+"\n")
}

func TestAuthZENFollowsANewRevision(t *testing.T) {
	f := serveAuthZEN(t, Limits{})
	request := changed(`"subject": {"type": "user", "id": "ann", "properties": {"age": "old"}}`)
	f.evaluates(evaluationPath, request, "true")
	f.setPacks(bank(`role: "string?"`, `age: "number?"`))
	f.evaluates(evaluationPath, request, "false 400 REQUEST_INVALID")
}

func TestAuthZENMetadata(t *testing.T) {
	plain := serveAuthZEN(t, Limits{})
	plain.secret("gateway", pb.Role_ROLE_AGENT, "bank") // from now on, calls need a token
	public := serve(t, setup{}).withHTTP(HTTPConfig{AuthZENPack: "mars", PublicURL: "https://pdp.example/"})
	for base, f := range map[string]*httpFixture{"http://localhost:9": plain, "https://pdp.example": public} {
		reply := f.send("GET", "/.well-known/authzen-configuration", "", "Host", "localhost:9")
		var got map[string]string
		ok(t, json.Unmarshal([]byte(reply.body), &got))
		equal(t, "metadata", got, map[string]string{
			"policy_decision_point":       base,
			"access_evaluation_endpoint":  base + evaluationPath,
			"access_evaluations_endpoint": base + evaluationsPath,
		})
	}
}

func TestAuthZENNeedsAServedPack(t *testing.T) {
	f := serve(t, setup{})
	_, err := f.server.NewHTTP(must(net.Listen("tcp", "127.0.0.1:0")), HTTPConfig{AuthZENPack: "venus"})
	if err == nil || !strings.Contains(err.Error(), "no such pack") {
		t.Errorf("got %v", err)
	}
	got := f.withHTTP(HTTPConfig{}).send("POST", evaluationPath, annEchoes)
	equal(t, "answered with no pack", got.status == 200, false)
}
