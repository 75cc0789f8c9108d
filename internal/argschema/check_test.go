package argschema

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"example.com/interlock/internal/document"
)

type object = map[string]any

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func decode(text string) (o object) {
	if err := json.Unmarshal([]byte(text), &o); err != nil {
		panic(fmt.Sprint(err, ": ", text))
	}
	return o
}

func compile(text string) *Schema { return must(new(Compiler).Compile(decode(text))) }

// outcome checks arguments, and says how that went and how many steps it took.
func outcome(s *Schema, arguments object) (string, int) {
	c := &check{schema: s}
	switch faults, err := c.run(arguments); {
	case err != nil:
		return err.Error(), c.steps
	case faults != nil:
		return "faults", c.steps
	}
	return "fits", c.steps
}

func filter(depth int, core string) object {
	return decode(`{"v":` + strings.Repeat(`{"op":"and","of":`, depth) + core + strings.Repeat("}", depth+1))
}

func TestARecursiveSchemaCostsLittleAtAnyDepth(t *testing.T) {
	expand := strings.NewReplacer(
		"AND", `{"type": "object", "properties": {"op": {"const": "and"}, "of": {"$ref": "#/$defs/f"}}}`,
		"OR", `{"type": "object", "properties": {"op": {"const": "or"}, "of": {"$ref": "#/$defs/f"}}}`,
		"DYNAMIC", `{"properties": {"of": {"$dynamicRef": "#f"}}}`,
		"OF", `{"properties": {"of": {"$ref": "#/$defs/f"}}}`,
		"TYPE", `"type": ["string", "object"]`,
	)
	for name, f := range map[string]string{
		"oneOf":       `{"oneOf": [{"type": "string"}, OR, AND]}`,
		"anyOf":       `{"anyOf": [{"type": "string"}, OR, AND]}`,
		"allOf":       `{TYPE, "allOf": [OF, OF]}`,
		"if":          `{TYPE, "if": OF, "then": OF, "else": OF}`,
		"not":         `{TYPE, "not": {"not": OF}, "allOf": [OF]}`,
		"dependent":   `{TYPE, "dependentSchemas": {"op": OF, "of": OF}}`,
		"patterns":    `{TYPE, "patternProperties": {"^o": {"$ref": "#/$defs/f"}, "f$": {"$ref": "#/$defs/f"}}}`,
		"unevaluated": `{TYPE, "anyOf": [OF, OF], "unevaluatedProperties": {"$ref": "#/$defs/f"}}`,
		"dynamicRef":  `{TYPE, "$dynamicAnchor": "f", "allOf": [DYNAMIC, DYNAMIC]}`,
	} {
		s := compile(`{"properties": {"v": {"$ref": "#/$defs/f"}}, "$defs": {"f": ` + expand.Replace(f) + `}}`)
		for core, want := range map[string]string{`"x"`: "fits", "7": "faults"} {
			if got, steps := outcome(s, filter(62, core)); got != want || steps > 20_000 {
				t.Errorf("%s around %s: %s in %d steps", name, core, got, steps)
			}
		}
	}
}

func TestAChainOfDefinitionsDoesNotDouble(t *testing.T) {
	for _, keyword := range []string{"allOf", "anyOf"} {
		defs := `"d0": {"type": "string"}`
		for i := 1; i <= 100; i++ {
			defs += fmt.Sprintf(`, "d%d": {%q: [{"$ref": "#/$defs/d%d"}, {"$ref": "#/$defs/d%[3]d"}]}`, i, keyword, i-1)
		}
		s := compile(`{"properties": {"v": {"$ref": "#/$defs/d100"}}, "$defs": {` + defs + `}}`)
		for v, want := range map[any]string{"x": "fits", 7.0: "faults"} {
			if got, steps := outcome(s, object{"v": v}); got != want || steps > 20_000 {
				t.Errorf("%s of %v: %s in %d steps", keyword, v, got, steps)
			}
		}
	}
}

func numbers(n int) []any {
	items := make([]any, n)
	for i := range items {
		items[i] = float64(i)
	}
	return items
}

func TestAWideArgumentHasFewFaults(t *testing.T) {
	arguments := object{"v": numbers(200_000)}
	for _, keyword := range []string{"items", "contains", "unevaluatedItems"} {
		s := compile(fmt.Sprintf(`{"properties": {"v": {%q: {"type": "string"}}}}`, keyword))
		if faults := must(s.Check(arguments)); len(faults) != maxFaults || faults[0].Argument != "v" {
			t.Errorf("%s: %d faults", keyword, len(faults))
		}
	}
}

func TestUniqueItemsIsLinear(t *testing.T) {
	// The library gives all these one hash, and so compares each pair.
	items := make([]any, 1<<12)
	for i := range items {
		signs := numbers(13)
		for bit := range 12 {
			signs[bit+1] = math.Copysign(1, float64(i>>bit&1)-0.5)
		}
		items[i] = signs
	}
	s := compile(`{"properties": {"v": {"uniqueItems": true}}}`)
	if got, steps := outcome(s, object{"v": items}); got != "fits" || steps > 10*len(items) {
		t.Errorf("%s in %d steps", got, steps)
	}
	if got, _ := outcome(s, object{"v": append(items, items[9])}); got != "faults" {
		t.Errorf("with a repeat: %s", got)
	}
}

func TestWorkPastTheLimitIsRefused(t *testing.T) {
	for schema, v := range map[string]any{
		`{"items": {"allOf": [` + strings.Repeat("true,", 999) + `true]}}`: numbers(3000),
		`{"not": {"pattern": "[a-z]{1,1000}!"}}`:                           strings.Repeat("a", 1<<20),
		`{"format": "regex"}`:                                              strings.Repeat(`\pL`, 1<<20),
	} {
		if _, err := compile(`{"properties": {"v": ` + schema + `}}`).Check(object{"v": v}); !errors.Is(err, ErrTooCostly) {
			t.Errorf("%.40s: %v", schema, err)
		}
	}
	for _, loop := range []string{`{"$ref": "#"}`, `{"not": {"$ref": "#"}}`} {
		if _, err := compile(loop).Check(object{}); !errors.Is(err, ErrTooDeep) {
			t.Errorf("%s: %v", loop, err)
		}
	}
	huge := object{"allOf": slices.Repeat([]any{true}, maxParts)}
	if _, err := new(Compiler).Compile(huge); !errors.Is(err, ErrTooLarge) {
		t.Error(err)
	}
}

func TestARepeatedPatternIsCompiledOnce(t *testing.T) {
	var c Compiler
	schema := decode(`{"pattern": "a{1000}", "patternProperties": {"b": {"format": "regex"}}}`)
	first, second := must(c.Compile(schema)), must(c.Compile(schema))
	if first.root.compiled.Pattern != second.root.compiled.Pattern {
		t.Error("it was compiled twice")
	}
	kept := len(c.patterns)
	if got, _ := outcome(first, object{"b": "c+"}); got != "fits" || len(c.patterns) != kept {
		t.Errorf("%s, and the compiler holds %v", got, c.patterns)
	}
}

func TestConcurrentChecksTakeTheSameSteps(t *testing.T) {
	s := compile(`{"patternProperties": {"v": {"$ref": "#"}, "o": {"$ref": "#"}, "f": {"type": "object"}},
		"dependentSchemas": {"op": {"minProperties": 2}, "of": {"$ref": "#/patternProperties/f"}}}`)
	arguments := filter(20, "7")
	_, want := outcome(s, arguments)
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			if got, steps := outcome(s, arguments); got != "faults" || steps != want {
				t.Errorf("%s in %d steps, not %d", got, steps, want)
			}
		})
	}
	wg.Wait()
}

// agree compares the faults that Check finds with the library's.
func agree(t interface{ Fatalf(string, ...any) }, schema object, each ...object) {
	ours, library := must(new(Compiler).Compile(schema)), must(document.CompileSchema(document.NewSchemaCompiler(), schema))
	for _, arguments := range each {
		got, want := map[string]bool{}, map[string]bool{}
		for _, fault := range document.Faults(library.Validate(arguments)) {
			want[fmt.Sprintf("%s %T", append(fault.InstanceLocation, "")[0], fault.ErrorKind)] = true
		}
		for _, fault := range must(ours.Check(arguments)) {
			got[fmt.Sprintf("%s %T", fault.Argument, fault.Kind)] = true
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatalf("%s\n%s\n%s", Canonical(schema), Canonical(arguments), diff)
		}
	}
}

func TestDynamicReferencesAgreeWithTheLibrary(t *testing.T) {
	var each []object
	for _, text := range []string{
		`{"a": [1], "b": ["x"]}`, `{"a": ["x"]}`, `{"b": [1]}`, `{"a": {"next": {"other": 1}}}`, `{"a": {"next": {}}}`,
		`{"a": {"properties": {"x": {"type": "strin"}}}}`, `{"a": {"items": {"minLength": 1}}}`,
	} {
		each = append(each, decode(text))
	}
	for _, schema := range []string{
		`{"properties": {"a": {"$ref": "urn:numbers"}, "b": {"$ref": "urn:list"}}, "$defs": {
			"a/b c": {"$id": "urn:numbers", "$ref": "urn:list", "$defs": {"t": {"$dynamicAnchor": "t", "type": "number"}}},
			"list": {"$id": "urn:list", "items": {"$dynamicRef": "#t"}, "$defs": {"t": {"$dynamicAnchor": "t", "type": "string"}}}}}`,
		`{"$schema": "https://json-schema.org/draft/2019-09/schema", "properties": {"a": {"$ref": "urn:strict"}}, "$defs": {
			"strict": {"$id": "urn:strict", "$recursiveAnchor": true, "$ref": "urn:tree", "unevaluatedProperties": false},
			"tree": {"$id": "urn:tree", "$recursiveAnchor": true, "properties": {"next": {"$recursiveRef": "#"}}}}}`,
		`{"properties": {"a": {"$ref": "https://json-schema.org/draft/2020-12/schema"}}}`,
		`{"properties": {"a": {"$ref": "https://json-schema.org/draft/2019-09/schema"}}}`,
	} {
		agree(t, decode(schema), each...)
	}
}

var (
	keys    = rapid.SampledFrom([]string{"a", "b", "ab"})
	scalars = rapid.SampledFrom([]any{nil, true, 0.0, math.Copysign(0, -1), 1.0, 2.5, "", "a", "2030-01-31"})
)

func values(depth int) *rapid.Generator[any] {
	if depth == 0 {
		return scalars
	}
	inner := values(depth - 1)
	return rapid.OneOf(scalars, rapid.SliceOfN(inner, 0, 3).AsAny(), rapid.MapOfN(keys, inner, 0, 3).AsAny())
}

// schemas draws a schema. It refers to the root only from inside the value, so it never loops.
func schemas(t *rapid.T, depth int, inside, old bool) any {
	if depth == 0 {
		return rapid.Bool().Draw(t, "schema")
	}
	same := func() any { return schemas(t, depth-1, inside, old) }
	inner := func() any { return schemas(t, depth-1, true, old) }
	count := func() any { return float64(rapid.IntRange(0, 2).Draw(t, "count")) }
	several := func() any { return []any{same(), same(), same()}[:rapid.IntRange(1, 3).Draw(t, "length")] }
	keyed := func(f func() any) func() any {
		return func() any { return object{keys.Draw(t, "key"): f(), keys.Draw(t, "key"): f()} }
	}
	names := func() any { return []any{keys.Draw(t, "key")} }
	oneOf := func(all ...any) func() any { return func() any { return rapid.SampledFrom(all).Draw(t, "one") } }
	keywords := map[string]func() any{
		"allOf": several, "anyOf": several, "oneOf": several, "not": same, "if": same, "then": same, "else": same,
		"properties": keyed(inner), "patternProperties": keyed(inner), "additionalProperties": inner,
		"propertyNames": inner, "dependentSchemas": keyed(same), "unevaluatedProperties": inner,
		"dependencies": keyed(func() any { return oneOf(same(), names())() }), "dependentRequired": keyed(names),
		"items": inner, "prefixItems": func() any { return []any{inner()} }, "additionalItems": inner,
		"contains": inner, "minContains": count, "maxContains": count, "unevaluatedItems": inner,
		"required": names, "minProperties": count, "maxProperties": count, "minItems": count, "maxItems": count,
		"minLength": count, "maxLength": count, "minimum": count, "maximum": count, "exclusiveMinimum": count,
		"exclusiveMaximum": count, "multipleOf": oneOf(2.0), "uniqueItems": oneOf(true), "pattern": oneOf("^a"),
		"format": oneOf("date"), "type": oneOf("object", "array", "string", "integer"),
		"const": oneOf(0.0, "a", object{}), "enum": oneOf([]any{1.0, "a", []any{}}),
	}
	if old {
		keywords["items"] = func() any { return oneOf(inner(), []any{inner()})() }
	}
	if inside {
		keywords["$ref"] = oneOf("#/definitions/root")
	}
	schema := object{}
	for _, name := range rapid.SliceOfN(rapid.SampledFrom(slices.Sorted(maps.Keys(keywords))), 0, 6).Draw(t, "keywords") {
		schema[name] = keywords[name]()
	}
	return schema
}

func TestCheckAgreesWithTheLibrary(t *testing.T) {
	drafts := []string{"draft/2020-12", "draft/2019-09", "draft-07", "draft-06"}
	rapid.Check(t, func(t *rapid.T) {
		draft := rapid.SampledFrom(drafts).Draw(t, "draft")
		schema := object{
			"$schema":              "https://json-schema.org/" + draft + "/schema",
			"definitions":          object{"root": schemas(t, 3, false, draft != drafts[0])},
			"additionalProperties": object{"$ref": "#/definitions/root"},
		}
		agree(t, schema, rapid.SliceOfN(rapid.MapOfN(keys, values(2), 1, 2), 20, 20).Draw(t, "arguments")...)
	})
}

func TestCanonical(t *testing.T) {
	got := Canonical(decode(`{"z": -0, "-0,": ["\\", -0.0, "\"-0]", {"a": -0e3}, -0.5, -1e-7, -10]}`))
	if want := `{"-0,":["\\",0,"\"-0]",{"a":0},-0.5,-1e-7,-10],"z":0}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
