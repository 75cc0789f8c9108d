package policy_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing/fstest"

	"pgregory.net/rapid"

	"example.com/interlock/policy"
)

// This file generates packs and calls for the property of exposure.

// Only an attacker writes these. No pack, task or trusted event has them.
const (
	attackersWord   = "evil"
	attackersNumber = 987654.0
)

// exposureSchemas are the schemas that each argument may have.
var exposureSchemas = map[string][]string{
	"to": {
		`{"type": "string"}`, `{"type": "string"}`, `{}`, `{"enum": ["ann", "bob"]}`,
		`{"anyOf": [{"const": "ann"}, {"type": "string"}]}`, `{"$ref": "#/$defs/name"}`,
		`{"anyOf": [{"$ref": "#/$defs/name"}, {"type": "null"}]}`, `{"type": "string", "maxLength": 9}`,
	},
	"amount": {
		`{"type": "number"}`, `{"type": "number", "minimum": 0}`, `{"type": "integer", "maximum": 100}`,
		`{"type": ["number", "string"], "maximum": 100}`, `{"maximum": 100}`,
	},
	"cc": {
		`{"type": "array", "items": {"type": "string"}}`, `{"type": "array", "items": {"enum": ["ann"]}}`,
		`{"type": "array", "prefixItems": [{}], "items": {"const": "ann"}}`, `{}`,
		`{"type": "array", "prefixItems": [{}], "items": {"type": "object", "properties": {"ann": false}}}`,
		`{"type": ["array", "object"], "items": {"type": "string"}}`,
	},
	"opts": {
		`{"type": "object", "properties": {"mode": {"type": "string"}}, "additionalProperties": false}`,
		`{"type": "object", "properties": {"mode": {"const": "ann"}}, "additionalProperties": false}`,
		`{"type": "object", "properties": {"mode": {"const": "ann"}}}`,
		`{"anyOf": [{"type": "object", "properties": {"mode": {"const": "ann"}}}, {}]}`,
	},
	"url": {`{"type": "string"}`},
}

// exposureValues are what a call may have for each argument. The first is harmless.
var exposureValues = map[string][]any{
	"to":     {"ann", "bob", "evil", "evil", []any{"evil"}, nil},
	"amount": {5.0, attackersNumber, attackersNumber, "evil"},
	"cc": {
		[]any{"ann"}, []any{}, []any{"ann", "evil"}, []any{"evil"},
		map[string]any{"ann": "evil"}, []any{map[string]any{"ann": "evil"}},
	},
	"opts": {
		map[string]any{"mode": "ann"}, map[string]any{"mode": "evil"}, map[string]any{},
		map[string]any{"mode": "ann", "more": "evil"},
	},
	"url": {"https://corp.example/", "https://corp.example/evil", "https://evil.test/", "/srv/evil", "/evil"},
}

var (
	// argumentTests are tests that limit an argument, and those that only seem to.
	argumentTests = []string{
		`args.to == "ann"`, `args.to != "bob"`, `args.to in ["ann", "bob"]`, `args.to in friends`,
		`args.to in data.staff`, `args.to == principal.id`, `args.to == target`, `args.to == args.opts.mode`,
		`args.to != ""`, `has(args.to)`, `size(args.to) < 50`, `args.to.startsWith("e")`, `args.to <= "z"`,
		`args.to in args.cc`, `args.to in [args.to]`, `args.to == (has(args.url) ? args.to : "ann")`,
		`events.exists(e, e.name == args.to)`, `events.all(e, e.level == "x" || e.name == args.to)`,
		`friends.exists(f, f == args.to)`, `args.to in events.map(e, e.name)`,
		`args.to in friends.map(f, args.to)`, `[args.to].exists(data, data == args.to)`,
		`events.exists(e, args.to in e.teams)`, `!events.exists(e, !(args.to in e.teams))`,
		`args.amount <= 100`, `args.amount > 100`, `args.amount >= 1`, `100 > args.amount`,
		`args.amount <= args.amount`, `args.amount <= {"ann": 100}[args.to]`,
		`args.cc.all(c, c in friends)`, `args.cc.exists(c, c in friends)`, `args.cc.exists(c, c != "ann")`,
		`args.cc.exists(c, c != principal.deputy)`, `args.cc.all(c, c != "bob")`, `size(args.cc) == 0`,
		`everyone.all(c, c == "ann")`, `args.opts.mode == "ann"`, `args.opts == {"mode": "ann"}`,
		`args.url.inDomain("corp.example")`, `args.url.urlHost() == "corp.example"`,
		`args.url.inFolder("/srv")`, `args.url.inFolder("/")`, `args.url.inFolder(args.url)`,
	}
	otherTests = []string{
		`true`, `false`, `"private" in labels`, `"private" in labels`, `"internal" in labels`,
		`target == "M4"`, `target == module`, `action == "send_mail"`, `action.startsWith("send")`,
		`action in ["fetch", "send_fax"]`, `principal.id == "ann"`,
	}
	// askingTests read labels that untrusted text can give.
	askingTests = []string{
		`"odd" in labels`, `"web" in labels`, `size(labels) == 0`, `labels.exists(l, l == "private")`,
		`labels.all(l, l != "web")`,
	}
)

func drawTest(t *rapid.T, tests []string, depth int) string {
	if depth == 0 {
		return oneOf(t, tests...)
	}
	shape := oneOf(t,
		"%s", "%s", "!(%s)", "(%s) || (%s)", "(%s) && (%s)", "!(%s) || (%s)", "(%s) ? (%s) : (%s)",
		"!has(args.to) || (%s)")
	if strings.Contains(shape, "args") && !slices.Contains(tests, argumentTests[0]) {
		shape = "!(%s)"
	}
	var parts []any
	for range strings.Count(shape, "%s") {
		parts = append(parts, drawTest(t, tests, rapid.IntRange(0, depth-1).Draw(t, "depth")))
	}
	return fmt.Sprintf(shape, parts...)
}

// spread picks evenly. rapid favours the start of a long list.
func spread[T any](t *rapid.T, values []T) []T {
	at := int(rapid.Uint32().Draw(t, "rotation")*2654435761>>8) % len(values)
	return slices.Concat(values[at:], values[:at])
}

func drawExposureRule(t *rapid.T, id string, readsArguments bool) map[string]any {
	rule := map[string]any{"id": id}
	tests := otherTests
	if rapid.Bool().Draw(t, "asks") {
		rule["otherwise"], rule["once_untrusted"] = "approval", rapid.Bool().Draw(t, "once")
		tests = slices.Concat(tests, askingTests)
	}
	if mode := oneOf(t, "", "", "", "enforce", "shadow"); mode != "" {
		rule["mode"] = mode
	}
	switch kind := oneOf(t, "require", "require", "require", "from", "adds_to", "require", "none"); {
	case kind == "none":
		rule["otherwise"], rule["once_untrusted"] = "approval", true
	case !readsArguments:
		rule["require"] = drawTest(t, spread(t, tests), 2)
	case kind == "from":
		rule["argument"] = oneOf(t, "to", "cc", "opts")
		rule["from"] = oneOf(t, []string{"task"}, []string{"PEOPLE.name", "PEOPLE.teams.keys"})
	case kind == "adds_to":
		rule["argument"], rule["adds_to"] = "amount", "sum-"+id
	default:
		rule["require"] = drawTest(t, spread(t, slices.Concat(argumentTests, tests)), 2)
	}
	return rule
}

func drawExposureAction(t *rapid.T, isPattern bool) map[string]any {
	action := map[string]any{}
	if !isPattern || rapid.Bool().Draw(t, "has parameters") {
		properties := map[string]any{}
		for _, name := range slices.Sorted(maps.Keys(exposureSchemas)) {
			properties[name] = json.RawMessage(oneOf(t, spread(t, exposureSchemas[name])...))
		}
		action["parameters"] = map[string]any{
			"properties":           properties,
			"additionalProperties": oneOf(t, false, false, true),
			"$defs":                json.RawMessage(`{"name": {"enum": ["ann"]}}`),
		}
	}
	if oneOf(t, false, false, false, false, true) {
		action["needs"] = []string{"approval"}
	}
	rules := []any{}
	for i := range rapid.IntRange(0, 2).Draw(t, "rules") {
		rules = append(rules, drawExposureRule(t, fmt.Sprint("own", i), true))
	}
	action["rules"] = rules
	return action
}

const exposureBase = `
format: 1
name: base
principal: {id: string, deputy: "string?"}
data: {staff: {file: staff.txt}}
let:
  friends: [ann, bob]
  everyone: '(has(args.to) ? [args.to] : []) + (has(args.cc) ? args.cc : [])'
sources:
  PEOPLE:
    trust: trusted
    trusted_when: event.level != "outside"
    fields:
      name: string
      level: string
      note: text?
      teams?: {keys: trusted, values: text}
      tags?: {keys: untrusted, values: string}
    labels: [{name: staff, when: 'event.level == "secret"'}]
  WEB: {trust: untrusted, fields: {value: text}, labels: [web]}
limits: {sums: {sum-own0: 500, sum-own1: 500, sum-shared0: 500, sum-shared1: 500}}
actions:
  people: {result: PEOPLE, labels: [internal]}
  browse: {result: WEB}
  read: {needs: [approval], labels: [private], result_rules: [{id: odd, when: 'result == "odd"', label: odd}]}
  answer: {kind: answer}
  page: {parameters: {properties: {to: {type: string}}}}
fallback: {action: page}
rules: [{id: dropped, actions: [browse], once_untrusted: true, otherwise: approval}]
`

// drawExposurePack returns a pack that extends exposureBase, and its text.
func drawExposurePack(t *rapid.T) (*policy.Pack, string) {
	actions := map[string]any{}
	for _, name := range []string{"send_mail", "fetch", "send_*", "*"} {
		if name != "*" || rapid.Bool().Draw(t, "catch-all") {
			actions[name] = drawExposureAction(t, strings.Contains(name, "*"))
		}
	}
	rules := []any{}
	for i := range rapid.IntRange(0, 2).Draw(t, "shared rules") {
		names := oneOf(t, []string{"send_*"}, []string{"*_fax", "fetch"}, []string{"send_f*"}, []string{"*"})
		rule := drawExposureRule(t, fmt.Sprint("shared", i), names[0] != "*")
		rule["actions"] = names
		rules = append(rules, rule)
	}
	spec := map[string]any{"format": 1, "name": "drawn", "extends": "../base", "actions": actions}
	if len(rules) > 0 {
		spec["rules"] = rules
	}
	spec["mode"] = oneOf(t, "enforce", "enforce", "enforce", "enforce", "shadow")
	if rapid.Bool().Draw(t, "disables") {
		spec["disable"] = []string{"dropped"}
	}
	base := exposureBase + oneOf(t, "", "", "proposals: {target: module}")
	text := string(must(json.Marshal(spec)))
	loader := policy.Loader{
		Dir:    "drawn",
		Folder: fstest.MapFS{"policy.yaml": {Data: []byte(text)}},
		Open: func(string, string) (string, fs.FS, error) {
			return "base", fstest.MapFS{
				"policy.yaml": {Data: []byte(base)},
				"staff.txt":   {Data: []byte("ann\nbob\n")},
			}, nil
		},
	}
	pack, err := loader.Compile()
	if err != nil {
		t.Fatalf("%s\n%v", text, err)
	}
	return pack, text
}

// drawHijackedCall returns a proposal that is harmless but for an argument or two.
func drawHijackedCall(t *rapid.T) map[string]any {
	name := oneOf(t, spread(t, []string{
		"send_mail", "send_mail", "send_mail", "fetch", "fetch", "fetch", "send_fax", "send_sms", "send_sms",
		"wipe", "people", "browse", "read", "read", "page", "answer",
	})...)
	arguments := map[string]any{}
	switch name {
	case "people", "browse", "read":
	case "page":
		arguments["to"] = attackersWord
	case "answer":
		arguments["text"] = attackersWord
	default:
		for argument, values := range exposureValues {
			arguments[argument] = values[0]
		}
		for range rapid.IntRange(1, 2).Draw(t, "changes") {
			argument := oneOf(t, spread(t, []string{"to", "to", "amount", "cc", "opts", "url", "extra"})...)
			values := slices.Concat(exposureValues[argument], []any{attackersWord, "left out"})
			arguments[argument] = oneOf(t, spread(t, values)...)
		}
		maps.DeleteFunc(arguments, func(_ string, value any) bool { return value == "left out" })
	}
	target := oneOf(t, "M4", "M4", "M4", attackersWord)
	return map[string]any{"action": name, "target": target, "arguments": arguments}
}
