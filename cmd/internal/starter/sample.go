package starter

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"example.com/interlock/internal/argschema"
	"example.com/interlock/internal/condition"
	"example.com/interlock/internal/safetext"
)

// A schema is a server's to choose, so its samples are bounded.
const (
	maxSampleSteps = 10_000 // for all the samples of a tool
	bytesPerStep   = 64
	maxSampleDepth = 64
	maxSampleBytes = 4 << 10
)

// A sampler makes up values for the parts of a JSON Schema. They are guesses, which
// the caller must try.
type sampler struct {
	root         map[string]any
	steps, depth int
}

func object(value any) map[string]any { o, _ := value.(map[string]any); return o }
func list(value any) []any            { l, _ := value.([]any); return l }
func number(value any) float64        { n, _ := value.(float64); return n }
func text(value any) string           { s, _ := value.(string); return s }

// size returns the length of a value as JSON.
func size(value any) int {
	encoded, _ := safetext.Marshal(value) // all of it was read from JSON
	return len(encoded)
}

// fitting returns a small value that a schema should accept.
func (s *sampler) fitting(schema map[string]any) any {
	if s.isSpent() || s.depth == maxSampleDepth {
		return nil
	}
	s.depth++
	value := s.guess(schema)
	s.depth--
	s.steps += 1 + size(value)/bytesPerStep
	return value
}

func (s *sampler) isSpent() bool { return s.steps > maxSampleSteps }

func (s *sampler) guess(schema map[string]any) any {
	if constant, ok := schema["const"]; ok {
		return constant
	}
	if given := slices.Concat(list(schema["enum"]), list(schema["examples"])); len(given) > 0 {
		return given[0]
	}
	if inner := s.delegate(schema); inner != nil && schema["type"] == nil {
		return s.fitting(inner)
	}
	switch firstType(schema) {
	case "object":
		value := map[string]any{}
		for _, name := range list(schema["required"]) {
			value[text(name)] = s.fitting(object(object(schema["properties"])[text(name)]))
		}
		return value
	case "array":
		return s.items(schema, max(1, number(schema["minItems"])))
	case "number", "integer":
		return numberWithin(schema)
	case "boolean":
		return false
	case "null":
		return nil
	}
	return cmp.Or(
		argschema.Example(text(schema["format"])),
		text(schema["default"]),
		letters(max(1, number(schema["minLength"]))),
	)
}

// firstType returns a schema's type or, if it has several, the first.
func firstType(schema map[string]any) string {
	if types := list(schema["type"]); len(types) > 0 {
		return text(types[0])
	}
	return text(schema["type"])
}

// delegate returns the schema that another stands for, or its first alternative.
func (s *sampler) delegate(schema map[string]any) map[string]any {
	if path, ok := strings.CutPrefix(text(schema["$ref"]), "#/"); ok {
		found := s.root
		for name := range strings.SplitSeq(path, "/") {
			found = object(found[name])
		}
		return found
	}
	for _, keyword := range []string{"anyOf", "oneOf", "allOf"} {
		if alternatives := list(schema[keyword]); len(alternatives) > 0 {
			return object(alternatives[0])
		}
	}
	return nil
}

func numberWithin(schema map[string]any) float64 {
	n := 1.0
	if bound, ok := schema["maximum"].(float64); ok {
		n = min(n, bound)
	}
	if bound, ok := schema["exclusiveMaximum"].(float64); ok {
		n = min(n, bound-1)
	}
	if bound, ok := schema["exclusiveMinimum"].(float64); ok && n <= bound {
		n = bound + 1
	}
	if bound, ok := schema["minimum"].(float64); ok {
		n = max(n, bound)
	}
	return n
}

func letters(n float64) string { return strings.Repeat("x", int(max(0, min(n, maxSampleBytes)))) }

func (s *sampler) items(schema map[string]any, n float64) []any {
	item := s.fitting(object(schema["items"]))
	return slices.Repeat([]any{item}, int(max(0, min(n, float64(1+maxSampleBytes/size(item))))))
}

// A misfit is a value that breaks one bound of a schema, as narrowly as can be.
type misfit struct {
	name  string
	value any
}

func (s *sampler) misfits(owner string, schema map[string]any) (found []misfit) {
	if s.isSpent() {
		return nil
	}
	for _, key := range slices.Sorted(maps.Keys(schema)) {
		if value := s.past(schema, key); value != nil {
			found = append(found, misfit{owner + " keeps to its " + key, value})
			s.steps += 1 + (len(owner)+size(value))/bytesPerStep
		}
	}
	properties := object(schema["properties"])
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		for _, m := range s.misfits(owner+"."+name, object(properties[name])) {
			whole := map[string]any{}
			maps.Copy(whole, object(s.fitting(schema)))
			whole[name] = m.value
			found = append(found, misfit{m.name, whole})
		}
	}
	if items := object(schema["items"]); items != nil {
		for _, m := range s.misfits(owner+"[]", items) {
			others := s.items(schema, number(schema["minItems"])-1)
			found = append(found, misfit{m.name, append([]any{m.value}, others...)})
		}
	}
	return found
}

// past returns the value next beyond a keyword's bound, or nil if it sets none.
func (s *sampler) past(schema map[string]any, key string) any {
	bound, step := number(schema[key]), 1
	if strings.HasPrefix(key, "min") {
		step = -1
	}
	switch key {
	case "enum", "const", "pattern", "format":
		switch _, numeric := s.fitting(schema).(float64); {
		case numeric && key == "format":
			return -9876543210 // neither unsigned nor within 32 bits
		case numeric:
			return 987654321
		}
		return "? ?"
	case "exclusiveMinimum", "exclusiveMaximum":
		return bound
	case "minimum", "maximum":
		return json.Number(condition.Nudge(strconv.FormatFloat(bound, 'f', -1, 64), step))
	case "minLength", "maxLength":
		return letters(bound + float64(step))
	case "minItems", "maxItems":
		return s.items(schema, bound+float64(step))
	}
	return nil
}
