package argschema

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"example.com/interlock/internal/document"
)

// agree compares the faults that Check finds with the library's.
func agree(t interface{ Fatalf(string, ...any) }, schema object, each ...object) {
	ours := must(new(Compiler).Compile(schema))
	library := must(document.CompileSchema(document.NewSchemaCompiler(), schema))
	for _, arguments := range each {
		want := map[string]bool{}
		for _, fault := range document.Faults(library.Validate(arguments)) {
			argument := ""
			if len(fault.InstanceLocation) > 0 {
				argument = fault.InstanceLocation[0]
			}
			want[fmt.Sprintf("%s %T", argument, fault.ErrorKind)] = true
		}
		got := map[string]bool{}
		for _, fault := range must(ours.Check(arguments)) {
			got[fmt.Sprintf("%s %T", fault.Argument, fault.Kind)] = true
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatalf("%s\n%s\n%s", Canonical(schema), Canonical(arguments), diff)
		}
	}
}

const dynamicSchema = `{
	"properties": {"a": {"$ref": "urn:numbers"}, "b": {"$ref": "urn:list"}},
	"$defs": {
		"a/b c": {
			"$id": "urn:numbers",
			"$ref": "urn:list",
			"$defs": {"t": {"$dynamicAnchor": "t", "type": "number"}}
		},
		"list": {
			"$id": "urn:list",
			"items": {"$dynamicRef": "#t"},
			"$defs": {"t": {"$dynamicAnchor": "t", "type": "string"}}
		}
	}
}`

const recursiveSchema = `{
	"$schema": "https://json-schema.org/draft/2019-09/schema",
	"properties": {"a": {"$ref": "urn:strict"}},
	"$defs": {
		"strict": {
			"$id": "urn:strict",
			"$recursiveAnchor": true,
			"$ref": "urn:tree",
			"unevaluatedProperties": false
		},
		"tree": {
			"$id": "urn:tree",
			"$recursiveAnchor": true,
			"properties": {"next": {"$recursiveRef": "#"}}
		}
	}
}`

func TestDynamicReferencesAgreeWithTheLibrary(t *testing.T) {
	each := []object{
		decode(`{"a": [1], "b": ["x"]}`),
		decode(`{"a": ["x"]}`),
		decode(`{"b": [1]}`),
		decode(`{"a": {"next": {"other": 1}}}`),
		decode(`{"a": {"next": {}}}`),
		decode(`{"a": {"properties": {"x": {"type": "strin"}}}}`),
		decode(`{"a": {"items": {"minLength": 1}}}`),
	}
	for _, schema := range []string{
		dynamicSchema,
		recursiveSchema,
		`{"properties": {"a": {"$ref": "https://json-schema.org/draft/2020-12/schema"}}}`,
		`{"properties": {"a": {"$ref": "https://json-schema.org/draft/2019-09/schema"}}}`,
	} {
		agree(t, decode(schema), each...)
	}
}

var (
	keys    = rapid.SampledFrom([]string{"a", "b", "ab"})
	scalars = rapid.SampledFrom([]any{
		nil, true, 0.0, math.Copysign(0, -1), 1.0, 2.5, "", "a", "2030-01-31",
	})
)

func values(depth int) *rapid.Generator[any] {
	if depth == 0 {
		return scalars
	}
	inner := values(depth - 1)
	arrays := rapid.SliceOfN(inner, 0, 3)
	objects := rapid.MapOfN(keys, inner, 0, 3)
	return rapid.OneOf(scalars, arrays.AsAny(), objects.AsAny())
}

// drawSchema refers to the root only from inside the value, so its schema never loops.
func drawSchema(t *rapid.T, depth int, inside, oldDraft bool) any {
	if depth == 0 {
		return rapid.Bool().Draw(t, "schema")
	}
	keywords := keywordGenerators(t, depth, inside, oldDraft)
	names := rapid.SampledFrom(slices.Sorted(maps.Keys(keywords)))
	schema := object{}
	for _, name := range rapid.SliceOfN(names, 0, 6).Draw(t, "keywords") {
		schema[name] = keywords[name]()
	}
	return schema
}

// keywordGenerators returns, for each keyword, a function that draws its value.
func keywordGenerators(t *rapid.T, depth int, inside, oldDraft bool) map[string]func() any {
	same := func() any { return drawSchema(t, depth-1, inside, oldDraft) }
	inner := func() any { return drawSchema(t, depth-1, true, oldDraft) }
	count := func() any { return float64(rapid.IntRange(0, 2).Draw(t, "count")) }
	names := func() any { return []any{keys.Draw(t, "key")} }
	several := func() any {
		three := []any{same(), same(), same()}
		return three[:rapid.IntRange(1, 3).Draw(t, "length")]
	}
	keyed := func(f func() any) func() any {
		return func() any { return object{keys.Draw(t, "key"): f(), keys.Draw(t, "key"): f()} }
	}
	oneOf := func(all ...any) func() any {
		return func() any { return rapid.SampledFrom(all).Draw(t, "one") }
	}
	keywords := map[string]func() any{
		"allOf": several,
		"anyOf": several,
		"oneOf": several,
		"not":   same,
		"if":    same,
		"then":  same,
		"else":  same,

		"properties":            keyed(inner),
		"patternProperties":     keyed(inner),
		"additionalProperties":  inner,
		"propertyNames":         inner,
		"dependentSchemas":      keyed(same),
		"unevaluatedProperties": inner,
		"dependencies":          keyed(func() any { return oneOf(same(), names())() }),
		"dependentRequired":     keyed(names),
		"required":              names,
		"minProperties":         count,
		"maxProperties":         count,

		"items":            inner,
		"prefixItems":      func() any { return []any{inner()} },
		"additionalItems":  inner,
		"contains":         inner,
		"minContains":      count,
		"maxContains":      count,
		"unevaluatedItems": inner,
		"minItems":         count,
		"maxItems":         count,
		"uniqueItems":      oneOf(true),

		"minLength":        count,
		"maxLength":        count,
		"minimum":          count,
		"maximum":          count,
		"exclusiveMinimum": count,
		"exclusiveMaximum": count,
		"multipleOf":       oneOf(2.0),
		"pattern":          oneOf("^a"),
		"format":           oneOf("date"),
		"type":             oneOf("object", "array", "string", "integer"),
		"const":            oneOf(0.0, "a", object{}),
		"enum":             oneOf([]any{1.0, "a", []any{}}),
	}
	if oldDraft {
		keywords["items"] = func() any { return oneOf(inner(), []any{inner()})() }
	}
	if inside {
		keywords["$ref"] = oneOf("#/definitions/root")
	}
	return keywords
}

func TestCheckAgreesWithTheLibrary(t *testing.T) {
	drafts := []string{"draft/2020-12", "draft/2019-09", "draft-07", "draft-06"}
	rapid.Check(t, func(t *rapid.T) {
		draft := rapid.SampledFrom(drafts).Draw(t, "draft")
		schema := object{
			"$schema":              "https://json-schema.org/" + draft + "/schema",
			"definitions":          object{"root": drawSchema(t, 3, false, draft != drafts[0])},
			"additionalProperties": object{"$ref": "#/definitions/root"},
		}
		arguments := rapid.MapOfN(keys, values(2), 1, 2)
		agree(t, schema, rapid.SliceOfN(arguments, 20, 20).Draw(t, "arguments")...)
	})
}
