package policy_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
)

const dataPack = `
format: 1
name: p
data:
  blocked: {file: blocked.txt}
  limits: {file: limits.csv, key: role, fields: {most: number}}
actions:
  "send*": {rules: [{id: not-blocked, require: '!(args.to in data.blocked)'}]}
  spend:
    parameters: {properties: {role: {type: string}, amount: {type: number}}}
    rules: [{id: by-role, require: 'args.amount <= data.limits[args.role].most'}]
  search:
    parameters: {properties: {role: {type: string}}}
    rules: [{id: r, require: '![args.role].exists(r, data.limits[r].most < 5)'}]
  scan:
    parameters: {properties: {to: {type: string}}}
    rules: [{id: r, require: 'size(data.blocked) == 2 && !data.blocked.exists(p, args.to.startsWith(p))'}]
`

func compileWithData(text, blocked string) (*policy.Pack, error) {
	return policy.Compile("p", fstest.MapFS{
		"policy.yaml": {Data: []byte(text)},
		"blocked.txt": {Data: []byte(blocked)},
		"limits.csv":  {Data: []byte("role,most\njunior,100\n")},
	})
}

func send(to string) string { return `{"action": "send", "arguments": {"to": ` + to + `}}` }

func TestRulesReadData(t *testing.T) {
	pack := must(compileWithData(dataPack, "007\n1234\n"))
	s := start(t, pack)
	s.want(send(`"007"`), "deny RULE_FAILED")
	s.want(send(`"7"`), "allow")
	s.want(send(`1234`), "deny CONDITION_ERROR")
	s.want(send(`["1234"]`), "deny CONDITION_ERROR")
	s.want(`{"action": "spend", "arguments": {"role": "junior", "amount": 100}}`, "allow")
	s.want(`{"action": "spend", "arguments": {"role": "junior", "amount": 101}}`, "deny RULE_FAILED")
	missing := s.want(`{"action": "spend", "arguments": {"role": "ghost", "amount": 1}}`,
		"deny CONDITION_ERROR")
	equal(t, strings.HasSuffix(missing.Reasons[0].Message, "a key that the data does not have"), true)
	s.want(`{"action": "search", "arguments": {"role": "ghost"}}`, "deny CONDITION_ERROR")
	s.want(`{"action": "scan", "arguments": {"to": "0071"}}`, "deny RULE_FAILED")
	s.want(`{"action": "scan", "arguments": {"to": "0081"}}`, "allow")
	s.replays(pack)
}

func TestDataIsVersionedApartFromTheRevision(t *testing.T) {
	before, after := must(compileWithData(dataPack, "1\n")), must(compileWithData(dataPack, "1\n2\n"))
	equal(t, before.Info().Revision, after.Info().Revision)

	s := start(t, before)
	s.allowed(send(`"2"`))
	s.UseData(after.Data())
	s.want(send(`"2"`), "deny RULE_FAILED")
	s.UseData(policy.Data{"limits": after.Data()["blocked"]}) // one is gone, and one lacks its column
	s.want(send(`"3"`), "deny CONDITION_ERROR")
	s.want(`{"action": "spend", "arguments": {"role": "1", "amount": 1}}`, "deny CONDITION_ERROR")

	var versions []string
	for _, e := range s.Drain() {
		for _, v := range e.GetDecision().GetData() {
			versions = append(versions, v.Name+" "+v.Digest)
		}
	}
	equal(t, versions, []string{
		"blocked " + before.Data()["blocked"].Digest(),
		"blocked " + after.Data()["blocked"].Digest(),
		"blocked ", "limits ",
	})
}

func TestARunDoesNotReadATableThatALaterRevisionKeysByAnotherColumn(t *testing.T) {
	text := edit(dataPack, "{file: blocked.txt}", "{file: limits.csv, key: role}")
	s := start(t, must(compileWithData(text, "")))
	s.UseDataOf(must(compileWithData(text+"description: the same key", "")))
	s.want(send(`"junior"`), "deny RULE_FAILED")
	s.UseDataOf(must(compileWithData(edit(text, "key: role}", "key: most}"), "")))
	s.want(send(`"junior"`), "deny CONDITION_ERROR")
}

func TestSampleDataStandsInForNoOtherRevisions(t *testing.T) {
	s := start(t, must(compileWithData(dataPack+"description: our own", "1\n")))
	files := fstest.MapFS{
		"policy.yaml": {Data: []byte(dataPack)},
		"blocked.txt": {Data: []byte("2\n")},
		"limits.csv":  {Data: []byte("role,most\n")},
	}
	s.UseDataOf(must(policy.Loader{Folder: files, SampleData: true}.Compile()))
	s.want(send(`"1"`), "deny CONDITION_ERROR")
}

func TestATestSetsDataTimeAndCaller(t *testing.T) {
	text := dataPack + `  who: {rules: [{id: r, require: 'caller == "cron" && now.getFullYear() == 1999'}]}`
	pack := must(compileWithData(text, "1\n"))
	s := startWith(t, pack, decode[*pb.StartRunRequest](`{"test": true,
		"setup": {"now": "1999-12-31T23:59:59Z", "caller": "cron", "data": {"blocked": ["2"]}}}`))
	s.allowed(send(`"1"`))
	s.want(send(`"2"`), "deny RULE_FAILED")
	s.allowed(act("who"))
	s.replays(pack.WithData(nil))
	s.now = s.now.Add(1e9)
	s.want(act("who"), "deny RULE_FAILED")
}

func TestFaultsOfData(t *testing.T) {
	for _, tc := range []struct{ old, new, want string }{
		{"blocked.txt", "absent.txt", "5:19: data blocked: p/absent.txt: file does not exist"},
		{"most: number", "most: boolean", "p/limits.csv:2:"},
		{"].most'", "].mots'", "a row of data.limits has most"},
		{"in data.blocked", "in data.blokked", "data has blocked, limits"},
		{"  blocked: {", "  block-list: {", `"block-list" cannot name a data set`},
		{"[args.role].most", "[args.amount].most", "no matching overload"},
	} {
		if _, err := compileWithData(edit(dataPack, tc.old, tc.new), ""); !errorSays(err, tc.want) {
			t.Errorf("with %s: got %v, want %s", tc.new, err, tc.want)
		}
	}
}
