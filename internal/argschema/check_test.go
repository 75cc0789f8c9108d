package argschema

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"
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
	faults, err := c.run(arguments)
	switch {
	case err != nil:
		return err.Error(), c.steps
	case faults != nil:
		return "faults", c.steps
	}
	return "fits", c.steps
}

// nestedFilter returns arguments in which core lies inside depth objects.
func nestedFilter(depth int, core string) object {
	opening := strings.Repeat(`{"op":"and","of":`, depth)
	closing := strings.Repeat("}", depth)
	return decode(`{"v":` + opening + core + closing + "}")
}

func TestARecursiveSchemaCostsLittleAtAnyDepth(t *testing.T) {
	const ref = `{"$ref": "#/$defs/f"}`
	expand := strings.NewReplacer(
		"AND", `{"type": "object", "properties": {"op": {"const": "and"}, "of": `+ref+`}}`,
		"OR", `{"type": "object", "properties": {"op": {"const": "or"}, "of": `+ref+`}}`,
		"DYNAMIC", `{"properties": {"of": {"$dynamicRef": "#f"}}}`,
		"OF", `{"properties": {"of": `+ref+`}}`,
		"TYPE", `"type": ["string", "object"]`,
		"REF", ref,
	)
	for name, f := range map[string]string{
		"oneOf":       `{"oneOf": [{"type": "string"}, OR, AND]}`,
		"anyOf":       `{"anyOf": [{"type": "string"}, OR, AND]}`,
		"allOf":       `{TYPE, "allOf": [OF, OF]}`,
		"if":          `{TYPE, "if": OF, "then": OF, "else": OF}`,
		"not":         `{TYPE, "not": {"not": OF}, "allOf": [OF]}`,
		"dependent":   `{TYPE, "dependentSchemas": {"op": OF, "of": OF}}`,
		"patterns":    `{TYPE, "patternProperties": {"^o": REF, "f$": REF}}`,
		"unevaluated": `{TYPE, "anyOf": [OF, OF], "unevaluatedProperties": REF}`,
		"dynamicRef":  `{TYPE, "$dynamicAnchor": "f", "allOf": [DYNAMIC, DYNAMIC]}`,
	} {
		s := compile(expand.Replace(`{"properties": {"v": REF}, "$defs": {"f": ` + f + `}}`))
		for core, want := range map[string]string{`"x"`: "fits", "7": "faults"} {
			if got, steps := outcome(s, nestedFilter(62, core)); got != want || steps > 20_000 {
				t.Errorf("%s around %s: %s in %d steps", name, core, got, steps)
			}
		}
	}
}

func TestAChainOfDefinitionsDoesNotDouble(t *testing.T) {
	for _, keyword := range []string{"allOf", "anyOf"} {
		defs := `"d0": {"type": "string"}`
		for i := 1; i <= 100; i++ {
			previous := fmt.Sprintf(`{"$ref": "#/$defs/d%d"}`, i-1)
			defs += fmt.Sprintf(`, "d%d": {%q: [%s, %s]}`, i, keyword, previous, previous)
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
		faults := must(s.Check(arguments))
		if len(faults) != maxFaults || faults[0].Argument != "v" {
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
	thousandSchemas := strings.Repeat("true,", 999) + "true"
	for schema, v := range map[string]any{
		`{"items": {"allOf": [` + thousandSchemas + `]}}`: numbers(3000),
		`{"not": {"pattern": "[a-z]{1,1000}!"}}`:          strings.Repeat("a", 1<<20),
		`{"format": "regex"}`:                             strings.Repeat(`\pL`, 1<<20),
	} {
		s := compile(`{"properties": {"v": ` + schema + `}}`)
		if _, err := s.Check(object{"v": v}); !errors.Is(err, ErrTooCostly) {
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
	s := compile(`{
		"patternProperties": {"v": {"$ref": "#"}, "o": {"$ref": "#"}, "f": {"type": "object"}},
		"dependentSchemas": {"op": {"minProperties": 2}, "of": {"$ref": "#/patternProperties/f"}}
	}`)
	arguments := nestedFilter(20, "7")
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

func TestCanonical(t *testing.T) {
	const text = `{"z": -0, "-0,": ["\\", -0.0, "\"-0]", {"a": -0e3}, -0.5, -1e-7, -10]}`
	got := Canonical(decode(text))
	if want := `{"-0,":["\\",0,"\"-0]",{"a":0},-0.5,-1e-7,-10],"z":0}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
