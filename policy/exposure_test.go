package policy_test

import (
	"fmt"
	"strings"
	"testing"

	"example.com/interlock/policy/exposure"
)

// exposureOf sums up each exposed action, as in "send: body | to known_values a | private".
func exposureOf(t *testing.T, text string) (lines []string) {
	t.Helper()
	pack, err := compileText("format: 1\nname: p\n" + text)
	if err != nil {
		t.Fatal(err)
	}
	for _, action := range must(pack.Exposure()).Exposed {
		lines = append(lines, action.Name+": "+summaryOfExposed(action))
	}
	return lines
}

func summaryOfExposed(action exposure.Action) string {
	var free, limited, labels []string
	for _, f := range action.Free {
		free = append(free, f.Path)
	}
	for _, l := range action.Limited {
		limited = append(limited, strings.TrimSpace(l.Path+" "+l.Kind+" "+l.Rule))
	}
	for _, l := range action.Labels {
		labels = append(labels, fmt.Sprint(l.Name, l.FreeArguments))
	}
	parts := []string{strings.Join(free, " "), strings.Join(limited, ", "), strings.Join(labels, " ")}
	return strings.Trim(strings.Join(parts, " | "), " |")
}

func TestWhatAConditionLeavesOfAnArgument(t *testing.T) {
	const pack = `
principal: {id: string, deputy: "string?", most: number}
sources: {S: {trust: trusted, fields: {name: string}}}
let: {friends: [ann, bob], is_friend: args.x in friends}
actions:
  a:
    parameters: {properties: {x: %s, y: {}}}
    rules: [{id: r, require: '%s'}]
`
	const text, number, texts = "{type: string}", "{type: number}", "{type: array, items: {type: string}}"
	for _, c := range []struct{ schema, require, want string }{
		{text, `args.x == "a"`, "known_values"},
		{text, `!(args.x != principal.id)`, "known_values"},
		{text, `is_friend && args.y == 1`, "known_values"},
		{text, `!has(args.x) || args.x in friends || args.x == module`, "known_values"},
		{text, `has(args.y) ? args.x == "a" : args.x == "b"`, "known_values"},
		{text, `latest.exists(e, e.name == args.x)`, "known_values"},
		{text, `args.x in events.filter(e, e.name != args.y).map(e, e.name)`, "known_values"},
		{text, `action != "a" || args.x == "a"`, "known_values"},
		{text, `args.x.inFolder(module)`, "location"},
		{text, `args.x.inDomain("example.com") || args.x == ""`, "location"},
		{text, `args.x.urlHost() in friends`, "location"},
		{text, `!has(args.x)`, "absent"},
		{"{type: boolean}", `!args.x`, "known_values"},
		{number, `args.x <= principal.most`, "upper_bound"},
		{number, `!(args.x > 5)`, "upper_bound"},
		{"{}", `5 >= args.x`, "upper_bound"},
		{texts, `args.x.all(v, v in friends)`, "known_values"},
		{texts, `!args.x.exists(v, !(v in friends))`, "known_values"},
		{texts, `size(args.x) == 0`, "absent"},

		{text, `args.x != ""`, "free"},
		{text, `has(args.x)`, "free"},
		{text, `size(args.x) < 5000`, "free"},
		{text, `!(args.x in friends)`, "free"},
		{text, `args.x == "a" || has(args.y)`, "free"},
		{text, `args.x == args.y`, "free"},
		{text, `args.x == target`, "free"},
		{text, `args.x.endsWith("@example.com")`, "free"},
		{text, `args.x <= principal.id`, "free"},
		{text, `events.all(e, e.name == args.x)`, "free"}, // there may be none
		{text, `[args.x].exists(module, module == args.x)`, "free"},
		{text, `!args.x.inFolder("/etc")`, "free"},
		{text, `args.x.inFolder("/")`, "free"},
		{text, `args.x.inDomain("com")`, "free"},
		{"{type: boolean}", `has(args.x)`, "free"},
		{number, `args.x > 0`, "free"},
		{number, `args.x + args.y <= 5`, "free"},
		{texts, `args.x.exists(v, v in friends)`, "free"},
		{texts, `args.x[0] == "a"`, "free"},
		{texts, `!args.x.exists(v, v != principal.deputy)`, "free"}, // true of any list, with no deputy
		{"{}", `args.x.all(v, v in friends)`, "free"},               // of an object, those are its keys
	} {
		compiled := must(compileText("format: 1\nname: p" + fmt.Sprintf(pack, c.schema, c.require)))
		got := "free"
		for _, limited := range must(compiled.Exposure()).Exposed[0].Limited {
			if limited.Argument == "x" && limited.Rule == "r" {
				got = limited.Kind
			}
		}
		if got != c.want {
			t.Errorf("%s: x is %s, want %s", c.require, got, c.want)
		}
	}
}

func TestWhatASchemaLeavesOfAnArgument(t *testing.T) {
	const closed = "type: object, additionalProperties: false"
	for _, c := range []struct{ parameters, want string }{
		{`properties: {x: {const: 1}, y: {type: string, pattern: "^a", maxLength: 3}}`, "y | x known_values"},
		{`properties: {x: {type: integer, exclusiveMaximum: 3}, y: {maximum: 3}}`, "y | x upper_bound"},
		{`properties: {x: {anyOf: [{enum: [a]}, {type: "null"}]}}`, "x known_values"},
		{`properties: {x: {oneOf: [{enum: [a]}, {type: integer}]}}`, "x"},
		{`properties: {x: {type: string, allOf: [{enum: [a]}]}}`, "x known_values"},
		{`properties: {x: {type: array, items: {enum: [a]}}}`, "x[] known_values"},
		{`properties: {x: {type: array, prefixItems: [{}], items: {enum: [a]}}}`, "x[]"},
		{`properties: {x: {` + closed + `, properties: {a: {const: 1}, b: {}}}}`, "x.b | x.a known_values"},
		{`properties: {x: {type: object, properties: {a: {const: 1}}}}`, "x | x.a known_values"},
		{`properties: {x: {anyOf: [{` + closed + `, properties: {a: {const: 1}}}, {}]}}`, "x"},
		{`properties: {x: {$ref: "#/$defs/k"}}, $defs: {k: {enum: [a]}}`, "x known_values"},
		{`properties: {x: {const: 1}}, additionalProperties: {const: 1}`, "* | x known_values"},
		{`properties: {x: {const: 1}}, patternProperties: {"^y": {}}`, "* | x known_values"},
		{`properties: {x: {const: 1}}, $schema: "http://json-schema.org/draft-04/schema#"`, "x"},
	} {
		equal(t, exposureOf(t, "actions: {a: {parameters: {"+c.parameters+"}}}"), []string{"a: " + c.want})
	}
}

func TestTheExposureOfARecursiveSchemaEnds(t *testing.T) {
	got := exposureOf(t, `
actions:
  a:
    parameters:
      properties: {x: {$ref: "#/$defs/node"}}
      $defs:
        node:
          type: object
          additionalProperties: false
          properties: {l: {$ref: "#/$defs/node"}, r: {$ref: "#/$defs/node"}, s: {type: string}}
`)
	equal(t, got, []string{"a: x.l x.r x.s"})
}

func TestWhichActionsAreExposed(t *testing.T) {
	const to = "parameters: {properties: {to: {type: string}}}"
	const ask = "once_untrusted: true, otherwise: approval"
	for name, c := range map[string]struct {
		pack string
		want []string
	}{
		"approvals": {`
actions:
  always: {needs: [approval]}
  later: {rules: [{id: r, ` + ask + `}]}
  never: {rules: [{id: r, require: "false"}]}
  tested: {` + to + `, rules: [{id: r, argument: to, from: [task], ` + ask + `}]}
  tried: {rules: [{id: r, mode: shadow, ` + ask + `}]}`,
			[]string{"tried: ", "tested: to known_values r"}},
		"shared rules": {`
actions: {"get_*": {}, "put_*": {}, "*": {}, page: {}}
fallback: {action: page}
rules:
  - {id: some, actions: [get_key, "*_all"], ` + ask + `}
  - {id: all, actions: ["put*"], ` + ask + `}
  - {id: to, actions: ["get_*"], argument: to, from: [task]}`,
			[]string{"*: *", "get_*: * | to known_values to", "page: "}},
		"a shadow pack": {`
mode: shadow
actions:
  a: {needs: [approval], parameters: {properties: {x: {const: 1}}}}
  b: {parameters: {properties: {x: {const: 1}}}, rules: [{id: r, require: "true", mode: enforce}]}
  c: {rules: [{id: r, mode: enforce, ` + ask + `}]}`,
			[]string{"*: *", "a: x *", "b: x known_values"}},
		"labels, the worst first": {`
actions:
  read: {` + to + `, labels: [private], result_rules: [{id: odd, when: "true", label: odd}]}
  fetch: {` + to + `, rules: [{id: r, require: 'size(labels) == 0', otherwise: approval}]}
  post: {` + to + `, rules: [{id: r, require: '!("private" in labels) || args.to == "me"'}]}
  send: {` + to + `}`,
			[]string{
				"send: to |  | odd[to] private[to]", "post: to |  | odd[to] private[]", "fetch: to",
				"read: to |  | odd[to] private[to]",
			}},
	} {
		t.Run(name, func(t *testing.T) { equal(t, exposureOf(t, c.pack), c.want) })
	}
}

func TestAdviceCompilesAndClosesWhatItNames(t *testing.T) {
	const pack = `
format: 1
name: p
actions:
  read: {needs: [approval], labels: [private], result_rules: [{id: odd, when: "true", label: odd}]}
  send:
    parameters: {properties: {body: {}}}
    rules: [{id: no-private, require: "true"}, {id: ask, require: "true"}%s]
`
	following := func(advice ...string) []exposure.Action {
		rules := ""
		for _, text := range advice {
			rules += ", " + text[strings.Index(text, "{"):]
		}
		return must(must(compileText(fmt.Sprintf(pack, rules))).Exposure()).Exposed
	}
	advice := following()[0].Advice
	equal(t, len(advice), 3)
	keptOut := following(advice[:2]...)[0].KeptOut
	equal(t, fmt.Sprint(keptOut), "[{odd no-odd true} {private no-private-2 false}]")
	equal(t, len(following(advice[2])), 0)
}

func TestALabelIsAvoidableIfItsConditionReadsTheCall(t *testing.T) {
	const pack = `
format: 1
name: p
principal: {role: string}
%s
actions:
  read: {labels: [hr]}
  "gr*":
    parameters: {properties: {path: {type: string}}}
    labels: [{name: hr, when: '%s'}]
  send: {rules: [{id: stays-in, require: '!("hr" in labels)'}]}
`
	for _, c := range []struct {
		let, when string
		want      bool
	}{
		{when: `args.path.inFolder("/srv/hr")`, want: true},
		{when: `args.holds("card")`, want: true},
		{when: `target == "hr"`, want: true},
		{when: `action == "grep"`, want: true},
		{let: `let: {in_hr: 'args.path.inFolder("/srv/hr")'}`, when: "in_hr", want: true},
		{when: `principal.role == "hr"`, want: false},
	} {
		t.Run(c.when, func(t *testing.T) {
			compiled := must(compileText(fmt.Sprintf(pack, c.let, c.when)))
			var keptOut []exposure.KeptOut
			for _, action := range must(compiled.Exposure()).Exposed {
				keptOut = append(keptOut, action.KeptOut...)
			}
			equal(t, keptOut, []exposure.KeptOut{{Name: "hr", Rule: "stays-in", IsAvoidable: c.want}})
		})
	}
}
