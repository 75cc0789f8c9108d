package policy_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
)

// shaped is a pack whose action read returns the source S, which is given some keys.
func shaped(source string, more ...string) string {
	return "sources:\n  S: {" + source + "}\n" + `actions:
  read: {result: S}
  calm: {rules: [{id: r, once_untrusted: true, otherwise: approval}]}
` + strings.Join(more, "\n")
}

func requiring(action, condition string) string {
	return fmt.Sprintf("  %s: {rules: [{id: r, require: %q}]}", action, condition)
}

func takingFrom(action, places string) string {
	const format = "  %s: {parameters: {properties: {to: {}}}, rules: [{id: r, argument: to, from: [%s]}]}"
	return fmt.Sprintf(format, action, places)
}

// fieldsShown returns the events of a reply as JSON, without the keys that every event has.
func fieldsShown(resp *pb.RecordOutcomeResponse) string {
	var rows []any
	for _, row := range resp.Result.GetListValue().GetValues() {
		fields := row.GetStructValue().AsMap()
		for _, key := range []string{"id", "source", "trusted"} {
			delete(fields, key)
		}
		rows = append(rows, fields)
	}
	return asJSON(structpb.NewListValue(must(structpb.NewList(rows))))
}

const (
	byName     = "map_key: name, fields: {name: string, value: number}"
	ratingsMap = "fields: {ratings: {keys: trusted, values: number}}"
)

func TestAResultOfAnyShapeReachesTheModelWhole(t *testing.T) {
	const valueMap = "value: {keys: trusted, values: 'number?'}"
	for _, c := range []struct{ source, result, want string }{
		{byName, `{"B": 3.9, "A": 4.2}`, `[{"name":"A","value":4.2},{"name":"B","value":3.9}]`},
		{byName, `{"id": 1, "source": 2, "": 3}`,
			`[{"name":"","value":3},{"name":"id","value":1},{"name":"source","value":2}]`},
		{byName, `{}`, `[]`},
		{byName, `[]`, `[]`},
		{byName, `null`, `[]`},
		{byName, `[{"name": "A", "value": 1}]`, `[{"name":"A","value":1}]`},
		{"payload: {events: data.hotels}, " + byName,
			`{"data": {"hotels": {"A": 1}}}`, `[{"name":"A","value":1}]`},
		{"payload: {events: .}, " + byName, `{"A": 1}`, `[{"name":"A","value":1}]`},
		{"map_key: name, fields: {name: text, email: string, bio: text}",
			`{"ann": {"email": "a@x.test", "bio": "hi"}}`, `[{"bio":"hi","email":"a@x.test","name":"ann"}]`},
		{"map_key: name, fields: {name: string, value: [text]}",
			`{"A": ["x", "y"], "B": []}`, `[{"name":"A","value":["x","y"]},{"name":"B","value":[]}]`},
		{"map_key: name, fields: {name: string, value: 'number?'}", `{"A": null}`, `[{"name":"A"}]`},
		{"map_key: name, fields: {name: string, " + valueMap + "}",
			`{"A": {"id": 1, "mon": 2}}`, `[{"name":"A","value":{"id":1,"mon":2}}]`},
		{"fields: {" + valueMap + "}", `{"A": 1, "id": 2, "B": null}`, `[{"value":{"A":1,"B":null,"id":2}}]`},
		{"fields: {" + valueMap + "}", `[{"A": 1}, {}]`, `[{"value":{"A":1}},{"value":{}}]`},
		{"fields: {value: string}", `["a", "b", "a"]`, `[{"value":"a"},{"value":"b"},{"value":"a"}]`},
		{"fields: {value: string}", `[]`, `[]`},
		{"fields: {value: 'string?'}", `null`, `[{}]`},
		{"fields: {value: [number]}", `[[1, 2], []]`, `[{"value":[1,2]},{"value":[]}]`},
		{"fields: {a: [{b: {keys: untrusted, values: [string]}}]}",
			`{"a": [{"b": {"k": ["v"], "l": []}}, {"b": {}}]}`,
			`[{"a":[{"b":{"k":["v"],"l":[]}},{"b":{}}]}]`},
		{"fields: {m: {keys: untrusted, values: 'number?'}}", `{"m": {"k": null}}`, `[{"m":{"k":null}}]`},
		{"fields: {n: number, 'm?': {keys: trusted, values: text}}", `{"n": 1, "m": null}`, `[{"n":1}]`},
		{"fields: {n: number, 'l?': [string], 'o?': {a: string}}",
			`{"n": 1, "l": null, "o": null}`, `[{"n":1}]`},
		{"fields: {'*': number, m: {keys: string, values: number}}",
			`{"*": 1, "m": {"keys": "k", "values": 2}}`, `[{"*":1,"m":{"keys":"k","values":2}}]`},
	} {
		for _, trust := range []string{"trusted", "untrusted", "trusted, ids: digest"} {
			t.Run(trust+" "+c.source+" "+c.result, func(t *testing.T) {
				pack := inline(shaped("trust: " + trust + ", " + c.source))
				s := start(t, pack)
				for range 2 {
					resp := s.do(act("read"), c.result)
					equal(t, fieldsShown(resp), c.want)
					equal(t, messages(resp.Withholdings), nil)
				}
				s.replays(pack)
			})
		}
	}
}

func TestWhatDoesNotFitAMapIsNamedWithoutItsKey(t *testing.T) {
	for _, c := range []struct{ source, result, want string }{
		{ratingsMap, `{"ratings": {"A": 1, "hidden": "x"}}`, "field ratings.values[1] is of type string"},
		{ratingsMap, `{"ratings": {"hidden": null}}`, "field ratings.values[0] is missing"},
		{ratingsMap, `{"ratings": []}`, "field ratings is of type array"},
		{byName, `{"A": 1, "hidden": "x"}`,
			"field value is of type string, so what it would have replaced is unknown"},
		{"payload: {events: hotels}, " + byName, `{"hidden": 404}`, "field name is missing"},
		{byName, `{"A": {"name": "hidden", "value": 1}}`, "undeclared fields dropped: 1"},
		{"fields: {value: string}", `null`, "field value is missing"},
		{"fields: {m: {keys: trusted, values: {n: number}}}", `{"m": {"A": {"n": 1, "x": "hidden"}}}`,
			"undeclared fields dropped: 1"},
	} {
		resp := start(t, inline(shaped("trust: trusted, "+c.source))).do(act("read"), c.result)
		equal(t, messages(resp.Withholdings), []string{c.want})
		hides(t, resp, "hidden")
	}
}

func TestKeysAreOriginsOnlyIfTheSourceVouchesForThem(t *testing.T) {
	const people = "trust: trusted, fields: {people: {keys: trusted, values: {email: string, bio: 'text?'}}}"
	pack := inline(shaped(people,
		takingFrom("greet", "S.people.keys"), takingFrom("mail", "S.people.values.email")))
	s := start(t, pack)
	s.do(act("read"), `{"people": {"ann": {"email": "a@x.test"}}}`)
	s.want(callWith("greet", "to", `"ann"`), "allow")
	s.want(callWith("greet", "to", `"a@x.test"`), "deny ORIGIN_NOT_ALLOWED")
	s.want(callWith("mail", "to", `"a@x.test"`), "allow")
	s.want(callWith("mail", "to", `"ann"`), "deny ORIGIN_NOT_ALLOWED")
	s.want(act("calm"), "allow")
	s.do(act("read"), `{"people": {"bo": {"email": "b@x.test", "bio": "hi"}}}`)
	s.want(act("calm"), needsApproval)
	s.replaysVerdicts(pack)

	for source, result := range map[string]string{
		"trust: trusted, " + edit(ratingsMap, "keys: trusted", "keys: untrusted"): `{"ratings": {"Inn": 1}}`,
		"trust: trusted, " + edit(byName, "name: string", "name: text"):           `{"Inn": 1}`,
		"trust: untrusted, " + ratingsMap:                                         `{"ratings": {"Inn": 1}}`,
	} {
		s := start(t, inline(shaped(source, takingFrom("book", "task"))))
		s.do(act("read"), result)
		s.want(act("calm"), needsApproval)
		refusal := s.want(callWith("book", "to", `"Inn"`), "deny ORIGIN_NOT_ALLOWED").Reasons[0].Message
		equal(t, strings.Contains(refusal, "untrusted"), true)
	}
}

func TestConditionsReadVouchedMaps(t *testing.T) {
	const source = `trust: trusted, fields: {ratings: {keys: trusted, values: number},
    bios: {keys: trusted, values: text}, people: {keys: trusted, values: {age: number, bio: text}}}`
	const result = `{"ratings": {"D": 1, "B": 2, "A": 4.2, "C": 3}, "bios": {"ann": "hi"},
		"people": {"ann": {"age": 30, "bio": "hi"}}}`
	for condition, want := range map[string]string{
		`e.ratings["A"] > 4 && e.ratings.B == 2`:         "allow",
		`"Z" in e.ratings`:                               "deny RULE_FAILED",
		`e.ratings["Z"] > 4`:                             unreadable,
		`e.ratings.all(k, e.ratings[k] >= 1)`:            "allow",
		`e.ratings.map(k, k) == ["A", "B", "C", "D"]`:    "allow",
		`size(e.ratings) == 4 && "ann" in e.bios`:        "allow",
		`dyn(e.bios)["ann"] == "hi"`:                     "deny RULE_FAILED",
		`e.people["ann"].age == 30`:                      "allow",
		`"bio" in dyn(e.people["ann"])`:                  "deny RULE_FAILED",
		`e.people.exists(who, e.people[who].age > 30.5)`: "deny RULE_FAILED",
	} {
		t.Run(condition, func(t *testing.T) {
			s := start(t, inline(shaped(source, requiring("go", "latest.exists(e, "+condition+")"))))
			s.do(act("read"), result)
			s.want(act("go"), want)
		})
	}
}

func TestEntriesReplaceOneAnotherByTheirKeys(t *testing.T) {
	pack := inline(shaped("trust: trusted, key: [name], "+byName,
		requiring("go", `latest.exists(e, e.name == "A" && e.value > 4)`), takingFrom("book", "S.name")))
	s := start(t, pack)
	s.do(act("read"), `{"A": 4.2, "B": 1}`)
	s.want(act("go"), "allow")
	s.want(callWith("book", "to", `"B"`), "allow")
	s.do(act("read"), `{"B": "n/a"}`)
	s.want(act("go"), "allow")
	s.do(act("read"), `{"A": "n/a"}`)
	s.want(act("go"), unreadable)
	s.replaysVerdicts(pack)
}

func TestOutsidersKeysDecideNothing(t *testing.T) {
	byText := inline(shaped("trust: trusted, "+edit(byName, "name: string", "name: text"),
		requiring("go", "latest.exists(e, e.value == 2)")))
	longKey := `{"z": 1, "` + hugeText + `": 2}`
	for _, result := range []string{`{"a": 1, "b": 2}`, `{"b": 1, "a": 2}`, longKey} {
		s := start(t, byText)
		s.do(act("read"), result)
		s.want(act("go"), "allow")
	}
	inField := inline(shaped("trust: trusted, fields: {n: number, m: {keys: untrusted, values: number}}",
		requiring("go", "latest.exists(e, e.n == 2)")))
	for _, entries := range []string{longKey, `{"a": "b"}`, `[]`, `{"a": ` + nested(99) + `}`} {
		s := start(t, inField)
		resp := s.do(act("read"), `{"n": 2, "m": `+entries+`}`)
		equal(t, resp.Withholdings[0].Reason.Code, pb.CodeFieldWithheld)
		s.want(act("go"), "allow")
		s.replaysVerdicts(inField)
	}
}

func TestKeysThatBecomeTheSameKeepTheirValues(t *testing.T) {
	const otherCard = "5555555555554444"
	for _, c := range []struct{ keys, first, second, shown string }{
		{"", hostile, hostile + "!", pb.Quarantined},
		{"redact: [card]\n", visa, otherCard, "[REDACTED:card]"},
	} {
		for _, source := range []string{
			"trust: trusted, " + ratingsMap,
			"trust: trusted, " + edit(ratingsMap, "keys: trusted", "keys: untrusted"),
			"trust: untrusted, " + ratingsMap,
		} {
			text := c.keys + shaped(source)
			s := start(t, inline(text))
			result := fmt.Sprintf(`{"ratings": {%q: 1, %q: 1, %q: 3}}`, c.first, c.second, c.shown)
			resp := s.do(act("read"), result)
			want := fmt.Sprintf(`[{"ratings":{"%s":3,"%[1]s (2)":1,"%[1]s (3)":1}}]`, c.shown)
			equal(t, fieldsShown(resp), want)
			s.keepsNone(text, visa, otherCard)
		}
		s := start(t, inline(c.keys+shaped("trust: trusted, "+byName)))
		resp := s.do(act("read"), fmt.Sprintf(`{%q: 1, %q: 1}`, c.first, c.second))
		equal(t, fieldsShown(resp), fmt.Sprintf(`[{"name":%q,"value":1},{"name":%[1]q,"value":1}]`, c.shown))
	}
}

func TestAMapWithASealedKeyIsUnknown(t *testing.T) {
	text := "redact: [iban]\n" + shaped("trust: trusted, "+ratingsMap,
		requiring("go", `!latest.exists(e, "x" in e.ratings)`), takingFrom("pay", "S.ratings.keys"),
		"  login: {parameters: {properties: {pin: {type: string}}}, secrets: [pin]}")
	for _, key := range []string{britishIBAN, "739184265"} {
		s := start(t, inline(text))
		s.allowed(callWith("login", "pin", `"739184265"`))
		hides(t, s.do(act("read"), `{"ratings": {"`+key+`": 1}}`), key)
		s.want(act("go"), unreadable)
		equal(t, summary(s.ask(payTo("pay", britishIBAN), "")) == "allow", key == britishIBAN)
		s.keepsNone(text, key)
	}
}

func TestAMapIsExplainedAsTheModelSawIt(t *testing.T) {
	pack := inline(shaped("trust: trusted, "+ratingsMap,
		requiring("go", `latest.exists(e, "A" in e.ratings)`)))
	s := start(t, pack)
	s.do(act("read"), fmt.Sprintf(`{"id": "E", "ratings": {%q: 1}}`, hostile))
	read := explainNext(s, pack, act("go")).Rules[0].Read
	equal(t, valuesIn(read), []string{`S/E ratings={"` + pb.Quarantined + `":1}`})
}

func TestAMapOfTooManyEntriesIsRefusedOrCut(t *testing.T) {
	entries := make([]string, 2*pb.MaxEvents+1)
	for i := range entries {
		entries[i] = fmt.Sprintf(`"%d": 1`, i)
	}
	result := "{" + strings.Join(entries, ",") + "}"
	s := start(t, inline(shaped("trust: trusted, "+byName)))
	_, err := s.report(s.allowed(act("read")), executed, result)
	equal(t, errorSays(err, "20001 items, and the limit is 20000"), true)

	s = start(t, inline("limits: {untrusted_events: 2}\n"+shaped("trust: untrusted, "+byName)))
	equal(t, len(s.do(act("read"), result).Result.GetListValue().Values), 2)
	equal(t, int(s.Sanitize().Bundle.Untrusted.Dropped), len(entries)-2)
}

func TestAPayloadAndAPrincipalCanHoldMaps(t *testing.T) {
	pack := inline("principal: {least: {keys: trusted, values: number}}\n" +
		shaped("trust: trusted, payload: {events: hotels}, key: [name], "+byName,
			requiring("go", "latest.exists(e, e.value >= principal.least[e.name])")))
	s := startFor(t, pack, `{"least": {"A": 4}}`)
	must(s.addPayload(`{"hotels": {"A": 3}}`))
	s.want(act("go"), "deny RULE_FAILED")
	must(s.addPayload(`{"hotels": {"A": 4}}`))
	s.want(act("go"), "allow")
	s.replays(pack)

	mistyped := &pb.StartRunRequest{Principal: object(`{"least": {"A": "4"}}`)}
	_, err := newSession(t, pack).Start(mistyped, epoch)
	equal(t, errorSays(err, `principal.least["A"]`), true)
}

func TestFaultsOfMaps(t *testing.T) {
	trusted := func(keys string, more ...string) string { return shaped("trust: trusted, "+keys, more...) }
	open := edit(ratingsMap, "keys: trusted", "keys: untrusted")
	refusesToCompile(t,
		trusted("map_key: nam, fields: {name: text}"), `"nam" cannot hold the keys of a map`,
		trusted("map_key: n, fields: {n: number}"), "a string if the source vouches for them",
		trusted("map_key: value, fields: {value: string}"), "it cannot be value",
		trusted("fields: {m: {keys: trusted}}"), `missing key "values"`,
		trusted("fields: {m: {keys: trusted, values: text, x: text}}"), `"x"`,
		trusted("fields: {m: {keys: trusted, values: secret}}"), "a secret cannot be within",
		trusted("fields: {m: map}"), "a type, with ?",
		trusted("key: [ratings.keys], "+ratingsMap), "it is within a map",
		trusted(open, takingFrom("go", "S.ratings.keys")), "cannot be the origin",
		trusted(open, takingFrom("go", "S.ratings.values")), "cannot be the origin",
		trusted(open, requiring("go", "latest.exists(e, size(e.ratings) > 0)")), `"ratings"`,
		trusted(ratingsMap, requiring("go", `latest.exists(e, e.ratings["A"] == "x")`)), "rule r",
		"principal: {m: {keys: untrusted, values: number}}\n"+trusted(byName), "a map with trusted keys",
		"data: {d: {file: d.json, fields: {m: [{keys: trusted, values: number}]}}}\n"+trusted(byName),
		"a field of data cannot hold a map",
	)
	for _, fields := range []string{"{'*': number}", "{m: [{keys: string, values: number}]}"} {
		warns(t, inline(trusted("fields: "+fields)), "with these very names, and not a map")
	}
}

func TestAnExtendingPackCannotChangeAShapeOrItsTrust(t *testing.T) {
	base := "format: 1\nname: base\n" +
		shaped("trust: trusted, fields: {n: text, o: {values: text}, "+
			"m: {keys: untrusted, values: {a: number}}}")
	for keys, want := range map[string]string{
		"fields: {m: {values: {b: number}}}": "",
		"fields: {m: {keys: trusted}}":       "sources.S.fields.m.keys differs from the base's",
		"fields: {o: {keys: trusted}}":       "sources.S.fields.o differs from the base's",
		"map_key: n":                         "the base has no map_key",
		"trusted_text: [n]":                  "the base has no trusted_text",
		"trusted_when: 'false'":              "the base has no trusted_when",
	} {
		_, err := policy.CompileFiles(map[string]string{
			".base/policy.yaml": base,
			"policy.yaml":       "format: 1\nname: team\nextends: ../base\nsources: {S: {" + keys + "}}",
		})
		if want == "" && err != nil || want != "" && !errorSays(err, want) {
			t.Errorf("%s: want %q, got %v", keys, want, err)
		}
	}
}

// soundMutants compiles each mutant of a pack, and returns them by name.
func soundMutants(pack *policy.Pack) map[string]*policy.Pack {
	all := map[string]*policy.Pack{}
	for _, m := range must(pack.Mutants(nil)) {
		all[m.Name] = must(m.Compile())
	}
	return all
}

func TestUntrustedKeysHaveAMutant(t *testing.T) {
	pack := inline(shaped("trust: trusted, " + edit(ratingsMap, "keys: trusted", "keys: untrusted")))
	packs := []*policy.Pack{pack, soundMutants(pack)["S.ratings.keys is not free text"]}
	equal(t, slices.Contains(packs, nil), false)
	for i, want := range []string{needsApproval, "allow"} {
		s := start(t, packs[i])
		s.do(act("read"), `{"ratings": {"A": 1}}`)
		s.want(act("calm"), want)
	}
}
