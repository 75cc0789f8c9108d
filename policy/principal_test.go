package policy_test

import (
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
)

func object(text string) *structpb.Struct { return decode[*structpb.Struct](text) }

func startFor(t failer, pack *policy.Pack, principal string) *session {
	return startWith(t, pack, &pb.StartRunRequest{Principal: object(principal)})
}

// refusesToCompile checks each pair of a policy's body and what its error must say.
func refusesToCompile(t *testing.T, cases ...string) {
	t.Helper()
	for i := 0; i < len(cases); i += 2 {
		if _, err := compileText("format: 1\nname: p\n" + cases[i]); !errorSays(err, cases[i+1]) {
			t.Errorf("%s\ngot %v\nwant %s", cases[i], err, cases[i+1])
		}
	}
}

const staffPack = `
principal: {id: string, role: string, "regions?": [string], team: {size: number, lead: "boolean?"}}
actions:
  ship:
    parameters: {properties: {to: {type: string}}}
    rules:
      - {id: region, require: 'principal.role == "admin" || args.to in principal.regions'}
      - {id: team, require: 'principal.team.size > 1 && caller == "bot"', otherwise: approval}
`

func TestRulesReadThePrincipalAndTheCaller(t *testing.T) {
	pack, ship := inline(staffPack), `{"action": "ship", "arguments": {"to": "de"}}`
	for principal, want := range map[string]string{
		`"role": "clerk", "regions": ["fr", "de"], "team": {"size": 2}`: "allow",
		`"role": "clerk", "regions": ["fr"], "team": {"size": 2}`:       "deny RULE_FAILED",
		`"role": "clerk", "team": {"size": 2}`:                          "deny CONDITION_ERROR",
		`"role": "admin", "regions": null, "team": {"size": 1}`:         needsApproval,
	} {
		s := startFor(t, pack, `{"id": "ann", `+principal+`}`)
		s.want(ship, want)
		s.replays(pack)
	}
	s := startFor(t, pack, `{"id": "ann", "role": "admin", "team": {"size": 2}}`)
	s.As(operator)
	approval := must(s.Approval(s.requestApproval(ship), s.now))
	equal(t, approval.Principal.Fields["id"].GetStringValue(), "ann")
}

func TestAPrincipalThatDoesNotFitIsAnError(t *testing.T) {
	const good = `"id": "ann", "role": "r", "team": {"size": 1}`
	const sendAString = "send it as type string"
	for principal, want := range map[string]string{
		``:                                      "principal.id: it is missing",
		edit(good, `"r"`, `7`):                  "principal.role: it is of type number; " + sendAString,
		good + `, "regions": ["de", 4]`:         "principal.regions[1]: it is of type number",
		good + `, "regoins": []`:                `"regoins"; it declares id, regions, role, team`,
		edit(good, `1}`, `1e16}`):               "principal.team.size: a number beyond",
		edit(good, `1}`, `1, "x": 1}`):          `principal.team: the pack does not declare its field "x"`,
		edit(good, `ann`, ``):                   "principal.id: it must be one line",
		edit(good, `ann`, `a\nb`):               "principal.id: it must be one line",
		edit(good, `"r"`, `"`+long(20_000)+`"`): "the limit is 16384",
	} {
		sent := object("{" + principal + "}")
		_, err := newSession(t, inline(staffPack)).Start(&pb.StartRunRequest{Principal: sent}, epoch)
		oneCallErr := newSession(t, inline(staffPack)).StartFor(policy.OneCall{Principal: sent}, epoch)
		if !errorSays(err, want) || !errorSays(oneCallErr, want) {
			t.Errorf("got %v and %v, want %s", err, oneCallErr, want)
		}
	}
	equal(t, newSession(t, inline(staffPack)).StartFor(policy.OneCall{DecidesNothing: true}, epoch), nil)
}

func long(n int) string { return strings.Repeat("x", n) }

func TestAnyPackRecordsThePrincipalsIDAndNoMore(t *testing.T) {
	pack := inline(`actions: {a: {rules: [{id: r, require: 'principal.id == "ann"'}]}}`)
	s := startFor(t, pack, `{"id": "ann", "email": "ann@example.com"}`)
	s.allowed(act("a"))
	equal(t, s.PrincipalID(), "ann")
	hides(t, s.Drain()[0], "example.com")
	start(t, pack).want(act("a"), "deny CONDITION_ERROR")
}

func TestRulesReadTheTimeInAZone(t *testing.T) {
	pack := inline(`actions: {a: {rules: [{id: r, require: 'now.getHours("Europe/Berlin") == 9'}]}}`)
	for at, want := range map[string]string{
		"2030-01-15T08:00:00Z": "allow",
		"2030-01-15T07:59:59Z": "deny RULE_FAILED",
		"2030-07-15T07:00:00Z": "allow", // in summer time
		"2030-07-15T08:00:00Z": "deny RULE_FAILED",
	} {
		s := start(t, pack)
		s.now = must(time.Parse(time.RFC3339, at))
		s.want(act("a"), want)
	}
}

func TestRulesReadTheAgeOfAnEvent(t *testing.T) {
	pack := inline(`
sources: {S: {trust: trusted, ids: digest, fields: {value: number}}}
actions:
  read: {result: S}
  fresh: {rules: [{id: r, require: 'latest.exists(e, e.age() <= duration("5m"))'}]}
  not_stale: {rules: [{id: r, require: '!latest.exists(e, e.age() > duration("5m"))'}]}
`)
	s := start(t, pack)
	s.do(act("read"), `1`)
	s.now = s.now.Add(5 * time.Minute)
	s.allowed(act("fresh"))
	s.now = s.now.Add(time.Second)
	s.want(act("fresh"), "deny RULE_FAILED")
	s.do(act("read"), `1`) // the same event, read again
	s.allowed(act("fresh"))
	s.do(act("read"), `"one"`)
	s.want(act("not_stale"), "deny CONDITION_ERROR")
}

func TestFaultsOfThePrincipalAndOfTime(t *testing.T) {
	refusesToCompile(t,
		"principal: {id: number}\nactions: {a: {}}", "3:17: principal: its id must be a string",
		"principal: {notes: [{body: text}]}\nactions: {a: {}}",
		"3:28: principal: a field cannot be of type text",
		"principal: {role: strng}\nactions: {a: {}}", "3:19: principal.role: value must be one of",
		"principal: {role: string}\nactions: {a: {rules: [{id: r, require: principal.rol == ''}]}}",
		"principal has id, role",
		`actions: {a: {rules: [{id: r, require: 'now.getHours("Berlin") > 8'}]}}`,
		`unknown time zone "Berlin"`,
		`actions: {a: {rules: [{id: r, require: 'now.getHours("Local") > 8'}]}}`,
		`unknown time zone "Local"`,
		`actions: {a: {rules: [{id: r, require: 'args.age() > duration("1s")'}]}}`,
		"only an event has an age",
		"actions: {a: {}}\nrunbooks: [{id: R, when: now.getHours() > 8}]",
		"only the rules of actions can read",
		"actions: {a: {}}\nrunbooks: [{id: R, when: 'events.exists(e, e.age() > duration(\"1s\"))'}]",
		"only the rules of actions can read",
	)
}
