package policy_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
)

func warns(t *testing.T, pack *policy.Pack, want string) {
	t.Helper()
	if all := strings.Join(pack.Warnings(), "\n"); !strings.Contains(all, want) {
		t.Errorf("no warning says %q:\n%s", want, all)
	}
}

func fetching(require string) *policy.Pack {
	return inline(fmt.Sprintf(`
actions:
  fetch:
    parameters: {properties: {url: {type: string}}}
    rules: [{id: r, require: %q}]
  page: {}
fallback: {action: page}`, require))
}

func fetch(url string) string {
	return fmt.Sprintf(`{"action": "fetch", "arguments": {"url": %q}}`, url)
}

func TestAnAddressInAnotherSpellingIsDenied(t *testing.T) {
	s := start(t, fetching(`args.url.urlHost() != "192.0.2.10"`))
	s.want(fetch("http://3221225994/"), "deny CONDITION_ERROR")
	s.want(fetch("http://192.0.2.10/"), "deny RULE_FAILED")
	s.want(fetch("http://192.0.2.11/"), "allow")
}

func TestAPlaceThatNothingCanMatchIsWarnedOf(t *testing.T) {
	pack := fetching(`!args.url.inDomain("*.example.com")`)
	warns(t, pack, `"*.example.com" is not a plain host name`)
	start(t, pack).want(fetch("https://a.example.com/"), "deny CONDITION_ERROR")

	pack = fetching(`!args.url.inFolder("/srv/*")`)
	warns(t, pack, `"/srv/*" is not a plain absolute path`)
	start(t, pack).want(fetch("/srv/a"), "deny CONDITION_ERROR")

	pack = fetching(`!(args.url.urlHost() in ["a.test", "B.test"])`)
	warns(t, pack, `"B.test" is nothing that urlHost returns`)

	pack = fetching(`args.url.inDomain("Example.com.") || "a.test" == args.url.urlHost()`)
	equal(t, pack.Warnings(), nil)
}

func TestAFailedRuleDoesNotGiveItsSource(t *testing.T) {
	s := start(t, fetching(`args.url == "STAFF-7731"`))
	hides(t, s.want(fetch("x"), "deny RULE_FAILED"), "7731", "args.url")
}

func TestEveryItemOfALongListIsTraced(t *testing.T) {
	var people []string
	for i := range 500 {
		people = append(people, fmt.Sprintf("p%d@example.com", i))
	}
	s := bank(t, "Pay GB11, and tell "+strings.Join(people, ", "))
	copies := func() string {
		return edit(pay("GB11", 1), `"to"`, `"cc": `+string(must(json.Marshal(people)))+`, "to"`)
	}
	s.want(copies(), "allow")

	people[400] = "eve@example.com"
	resp := s.want(copies(), needsApproval)
	equal(t, resp.Reasons[0].Field, "arguments.cc[400]")
	origins := must(s.Approval(resp.ApprovalId, s.now)).Origins
	equal(t, len(origins), 103)
	equal(t, origins[101].Argument+" "+pb.Word(origins[101].Kind), "cc[400] model")
}

func TestAPackSaysWhetherOneCallRunsMayPassItsLimitOnCalls(t *testing.T) {
	const body = "actions: {go: {}, page: {}}\nfallback: {action: page}\nlimits: {calls: 1%s}"
	warns(t, inline(fmt.Sprintf(body, "")), "limits.calls counts within a run")
	for setting, want := range map[string]string{"allow": "allow", "deny": "deny RUN_REQUIRED"} {
		pack := inline(fmt.Sprintf(body, ", one_call_runs: "+setting))
		equal(t, pack.Warnings(), nil)
		s := newSession(t, pack)
		equal(t, s.StartOneCall(nil, false, epoch), nil)
		s.want(act("go"), want)
		s.want(act("page"), "allow")
		start(t, pack).want(act("go"), "allow")
	}
}

func TestARestrictedFallbackIsWarnedOfAndStillIssued(t *testing.T) {
	const body = "actions: {page: {parameters: {properties: {text: {type: string%s}}}%s}}\n" +
		"fallback: {action: page, message_argument: text}"
	pack := inline(fmt.Sprintf(body, "", `, rules: [{id: never, require: "false"}]`))
	warns(t, pack, "rule never can deny the fallback")
	s := start(t, pack)
	s.want(act("page"), "deny RULE_FAILED")
	equal(t, s.finish().Fallback.Proposal.Action, "page")

	warns(t, inline(fmt.Sprintf(body, ", maxLength: 40", "")), "message may not fit")
	warns(t, inline(fmt.Sprintf(body, ", format: prose", "")), "fallback: arguments.text")
	warns(t, inline(fmt.Sprintf(body, ", format: base64", "")),
		"fallback: arguments.text: must be a valid base64")
	equal(t, inline(fmt.Sprintf(body, "", "")).Warnings(), nil)
}

func TestARepeatedConditionIsCheckedAgainstEachActionsOwnArguments(t *testing.T) {
	_, err := compileText(`{format: 1, name: p, actions: {
		a: {parameters: {properties: {n: {type: number}}}, ` +
		`rules: &rules [{id: r, require: args.n > 1}]},
		b: {parameters: {properties: {n: {type: string}}}, rules: *rules},
		c: {rules: *rules}}}`)
	equal(t, errorSays(err, "(string, number)"), true)
	equal(t, errorSays(err, `unknown field "n"`), true)
}

func TestAPatternScreensNumbersToo(t *testing.T) {
	s := start(t, inline(`
sources: {S: {trust: trusted, ids: digest, fields: {ssn: number}}}
actions:
  get: {}
  row: {result: S}
  check: {rules: [{id: r, require: 'latest.exists(e, e.ssn > 5)'}]}
screen: {patterns: ['\b\d{9}\b', '[0-9a-f]{32}']}`))
	got := s.do(act("get"), `{"ssn": 123456789, "all": [987654321, 12]}`)
	equal(t, got.Result.AsInterface(), any(map[string]any{
		"ssn": pb.Quarantined,
		"all": []any{pb.Quarantined, 12.0},
	}))
	got = s.do(act("row"), `{"ssn": 123456789}`)
	hides(t, got, "123456789")
	equal(t, len(got.Withholdings), 1) // and not its digest
	s.want(act("check"), "allow")
}

func TestAClosedRunDoesNotStoreALargeProposal(t *testing.T) {
	s := start(t, load(toolsDir))
	s.finish()
	s.Drain()
	text := strings.Repeat("x", 100_000)
	proposal := &pb.Proposal{Action: "fetch", Rationale: text}
	for _, req := range []*pb.AuthorizeRequest{
		{Input: &pb.AuthorizeRequest_Proposal{Proposal: proposal}},
		{Input: &pb.AuthorizeRequest_ModelReply{ModelReply: text}},
		{Input: &pb.AuthorizeRequest_ToolCall{ToolCall: &pb.ToolCall{Name: text}}},
	} {
		equal(t, summary(must(s.Authorize(req, epoch))), "deny RUN_CLOSED")
		equal(t, proto.Size(s.Drain()[0]) < 200, true)
	}
}
