package policy_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

const letPack = `
let:
  cap: 100
  regions: [de, fr]
  small: args.amount <= cap // in euros
  hot: latest.exists(e, e.value > cap)
sources: {S: {trust: trusted, fields: {value: number}}}
actions:
  pay:
    parameters: {properties: {amount: {type: number}}}
    rules: [{id: r, require: 'small && regions.exists(cap, cap == "de")'}]
runbooks: [{id: R, when: hot, prohibited_actions: [pay]}]
`

func TestALetMeansWhatItsTextWould(t *testing.T) {
	s := start(t, inline(letPack))
	s.allowed(payOf(100))
	s.want(payOf(101), "deny RULE_FAILED")
	s.add(`{"id": "1", "source": "S", "trusted": true, "value": 101}`)
	s.want(payOf(1), "deny ACTION_PROHIBITED")
}

func TestFaultsOfLets(t *testing.T) {
	uses := func(text string) string { return "\nactions: {a: {rules: [{id: r, require: '" + text + "'}]}}" }
	doubling := "let:\n  v0: 'true'"
	for i := range 30 {
		doubling += fmt.Sprintf("\n  v%d: v%d && v%[2]d", i+1, i)
	}
	refusesToCompile(t,
		"let: {x: args.n > 1}"+uses("x"), `3:15: let x, in rule r: unknown field "n"`,
		"let: {x: 'true'}"+uses("x && x && args.n"), `4:56: rule r: unknown field "n"`,
		"let: {x: 'true) || (true'}"+uses("x"), "3:15: let x, in rule r: Syntax error",
		"let: {x: eu}"+uses(`x == ""`), "plain text needs quotes of its own",
		"let: {x: y, y: x}"+uses("x"), "3:16: let y, in rule r: x is defined by itself",
		"let: {x: action == 'a'}"+uses(`["a"].all(action, x)`), "which a loop here uses",
		"let: {now: 'true'}"+uses("true"), "conditions have this name already",
		"let: {a-b: 'true'}"+uses("true"), "cannot name a let",
		"let: {x: [DE89, 1234]}"+uses(`"1" in x`), "3:17: let x: 1234 is a number in a list of text",
		"let: {x: {a: [00123]}}"+uses("1 in x.a"), "00123 is read as a number",
		`let: {x: "1234"}`+uses("x == 1"), "a string is CEL, in which this is a number",
		doubling+uses("v30"), "over 100000 characters",
	)
	warnings := inline("let: {x: 1}" + uses("true")).Warnings()
	equal(t, strings.Contains(strings.Join(warnings, "\n"), "let x is not used"), true)
}

func TestEachNewKindOfControlHasAMutant(t *testing.T) {
	pack := inline(`
mode: enforce
principal: {id: string, most: number, admin: "boolean?"}
budgets: {b: {max: 10, window: 1d}}
let: {cap: 100, late: now.getHours() >= 17}
actions:
  "get_*": {}
  pay:
    parameters: {properties: {amount: {type: number}}}
    rules:
      - id: r
        require: args.amount <= cap && !late && (args.amount <= principal.most || principal.admin)
      - id: fresh
        require: latest.all(e, e.age() < duration("5m")) && caller > principal.id
        mode: enforce
rules: [{id: rate, actions: [pay, "get_*"], adds_to: b}]
`)
	var names []string
	for _, m := range must(pack.Mutants(nil)) {
		must(m.Compile())
		names = append(names, m.Name)
	}
	names = slices.DeleteFunc(names, func(name string) bool { return name == "the screen is off" })
	equal(t, names, []string{
		"get_* matches any name",
		"pay has no rule r",
		"pay has no rule fresh",
		"rule r of pay tests <= 101, not <= 100",
		"rule r of pay tests >= 18, not >= 17",
		"rule r of pay tests args.amount <= principal.most + 1",
		"rule r of pay takes principal.admin to be true",
		`rule fresh of pay tests e.age() < duration("10m0s")`,
		"rule fresh of pay is in shadow mode",
		"the pack has no rule rate",
		"rule rate does not apply to pay",
		"rule rate does not apply to get_*",
		"the pack is in shadow mode",
		"a principal needs no id",
		"a principal needs no most",
		"budget b has max 11, not 10",
		"budget b has window 12h, not 1d",
		"budget b is counted for each principal",
	})
}
