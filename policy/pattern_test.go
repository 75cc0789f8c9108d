package policy_test

import (
	"strings"
	"testing"

	pb "example.com/interlock/proto/interlock/v1"
)

const patternPack = `
actions:
  get_key: {needs: [approval]}
  "get_*": {}
  "get_all_*": {max_per_run: 1, parameters: {properties: {page: {type: number}}}}
  "*": {needs: [approval]}
  pay: {parameters: {properties: {amount: {type: number}}}}
  call_human: {}
rules:
  - {id: no-secrets, actions: ["get_secret*", wipe], require: "false"}
  - {id: small, require: '!has(args.amount) || args.amount < 10'}
  - {id: not-old, actions: ["*"], require: '!action.endsWith("_old") && action != "call_human"'}
fallback: {action: call_human}
`

func TestAnExactNameWinsAndThenTheLongestPattern(t *testing.T) {
	pack := inline(patternPack)
	s := start(t, pack)
	s.want(act("get_key"), needsApproval)
	s.want(`{"action": "get_order", "arguments": {"any": [{"thing": 1}]}}`, "allow")
	s.want(`{"action": "get_all_orders", "arguments": {"any": 1}}`, "deny ARGUMENTS_INVALID")
	s.allowed(act("get_all_orders"))
	s.want(act("get_all_users"), "deny ACTION_LIMIT") // a pattern's names share its limit
	asked := s.want(act("forgotten"), needsApproval)
	equal(t, asked.Reasons[0].Message, "human approval required for forgotten")
	for _, name := range []string{"get_*", "*", "", "get_a b", "get_\u202e", "get_" + long(125)} {
		s.want(act(name), "deny ACTION_UNKNOWN")
	}
	s.do(act("get_user"), `"ann"`)
	equal(t, s.ListsAction("get_key") && !s.ListsAction("get_user") && !s.ListsAction("get_*"), true)
	s.replays(pack)

	var patterns []string
	for _, a := range pack.Info().ActionPatterns {
		patterns = append(patterns, a.Name)
	}
	equal(t, patterns, []string{"get_all_*", "get_*", "*"})
}

func TestAnOutcomeAndAWithdrawalNameTheToolNotItsPattern(t *testing.T) {
	s := start(t, inline(patternPack))
	s.do(act("get_user"), "")
	events := s.Drain()
	equal(t, events[len(events)-1].GetActionResult().Action, "get_user")
	must(s.Withdraw(&pb.WithdrawActionRequest{Action: "get_user"}, s.now))
	s.want(act("get_user"), "deny ACTION_UNAVAILABLE")
	s.allowed(act("get_order"))
}

func TestSharedRules(t *testing.T) {
	s := start(t, inline(patternPack))
	s.want(act("get_secrets"), "deny RULE_FAILED")
	s.want(act("wipe"), "deny RULE_FAILED")
	s.want(act("get_orders_old"), "deny RULE_FAILED")
	s.allowed(payOf(9))
	s.want(payOf(10), "deny RULE_FAILED")
	s.want(`{"action": "get_x", "arguments": {"amount": 10}}`, "deny RULE_FAILED")
	s.want(`{"action": "get_x", "arguments": {"amount": "1"}}`, "deny CONDITION_ERROR")
	s.allowed(act("call_human"))
}

func TestASharedRuleSeesAnArgumentThatTheSchemaOnlyTolerates(t *testing.T) {
	s := start(t, inline(`
actions:
  pay: {parameters: {properties: {amount: {type: number}}}}
  tip: {parameters: {additionalProperties: true}}
rules: [{id: small, require: '!has(args.amount) || args.amount < 10'}]
`))
	s.want(`{"action": "tip", "arguments": {"amount": 10}}`, "deny RULE_FAILED")
}

func TestAMisspeltArgumentDeniesEvenInALoop(t *testing.T) {
	s := start(t, inline(`
actions:
  "run_*": {rules: [{id: own, require: '!["rm"].exists(c, args.comand.startsWith(c))'}]}
  sh: {parameters: {properties: {command: {type: string}}}}
  ls: {}
rules: [{id: shared, actions: [sh, ls], require: 'action == "" || !["rm"].exists(c, args.command == c)'}]
`))
	s.want(`{"action": "run_x", "arguments": {"command": "rm x"}}`, "deny CONDITION_ERROR")
	s.want(act("ls"), "deny CONDITION_ERROR")
}

func TestANameThatOnlyAPatternTakesGetsAWarning(t *testing.T) {
	equal(t, strings.Contains(inline(patternPack).Warnings()[0], "no action is called wipe"), true)
}

func TestAnActionsOwnRulesDoNotSeeTheArgumentsThatItOnlyTolerates(t *testing.T) {
	s := start(t, inline(`
actions:
  a: {parameters: {additionalProperties: true}, rules: [{id: r, require: 'size(dyn(args)) == 0'}]}
`))
	s.allowed(`{"action": "a", "arguments": {"b": 20}}`)
}

func TestAPackCannotFreeItsBasesActionByMakingItTheFallback(t *testing.T) {
	refusesToCompile(t, "extends: files\nfallback: {action: read_file, arguments: {path: /a}}",
		"4:20: as the fallback, read_file would do without the base's rule in-folder")
}

func TestASecretCannotLeaveInANameThatAPatternTakes(t *testing.T) {
	s := start(t, inline(`
actions:
  login: {parameters: {properties: {pin: {type: string}}}, secrets: [pin]}
  "*": {}
`))
	s.allowed(`{"action": "login", "arguments": {"pin": "hunter2hunter2"}}`)
	s.want(act("post_hunter2hunter2"), "deny ACTION_UNKNOWN")
	for _, e := range s.Drain() {
		hides(t, e, "hunter2")
	}
}

func TestFaultsOfPatternsAndSharedRules(t *testing.T) {
	const two = "actions: {a: {parameters: {properties: {n: {type: number}}}}, b: {}}\n"
	refusesToCompile(t,
		`actions: {"get_*": {}, "*_all": {}}`, "the patterns *_all and get_* can match one name",
		`actions: {"a b*": {}}`, "cannot name an action",
		`actions: {"a*": {needs: [runbook]}}`, "a pattern can have no kind or plan",
		"actions: {'a*': {}}\nfallback: {action: 'a*'}", "is a pattern",
		"actions: {'a*': {}}\nrunbooks: [{id: R, when: 'true', prohibited_actions: ['a*']}]", "is a pattern",
		two+"rules: [{id: r, actions: [c], require: 'true'}]", `4:27: rule r: no action matches "c"`,
		two+"rules: [{id: r, require: args.n < 1}]", `b has no argument "n"`,
		two+"rules: [{id: r, require: has(args.m)}]", `none of its actions has an argument "m"`,
		two+"budgets: {x: {max: 1, window: 1h, per: string(args.n)}}\nrules: [{id: r, adds_to: x}]",
		`b has no argument "n"`,
		two+"rules: [{id: r, actions: [b], require: 'true'}]\nfallback: {action: b}",
		"applies to the fallback",
		"actions: {a: {rules: [{id: r, require: 'true'}]}}\nrules: [{id: r, require: 'true'}]",
		"of this id too",
		"actions: {a: {rules: [{id: r, actions: [a], require: 'true'}]}}", "only a shared rule has actions",
	)
	must(compileText("format: 1\nname: p\nactions: {'get_*': {}, 'put_*': {}}"))
}
