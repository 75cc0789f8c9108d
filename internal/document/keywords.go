package document

import (
	"maps"
	"slices"
	"strings"
)

// The keywords of JSON Schema, by what their value holds.
var (
	holdSchemas = strings.Fields(`properties patternProperties dependentSchemas $defs definitions
		allOf anyOf oneOf prefixItems`)
	holdSchema = strings.Fields(`additionalProperties unevaluatedProperties propertyNames items additionalItems
		unevaluatedItems contains not if then else contentSchema`)
	holdValue = strings.Fields(`$schema $id $ref $anchor $dynamicRef $dynamicAnchor $comment type enum const
		multipleOf maximum exclusiveMaximum minimum exclusiveMinimum maxLength minLength pattern format
		maxItems minItems uniqueItems maxContains minContains maxProperties minProperties required
		dependentRequired contentEncoding contentMediaType title description default deprecated readOnly
		writeOnly examples`)
)

// UnknownKeywords returns the keys of a JSON Schema that a validator would
// ignore, so that a misspelt "maximum" does not silently lift a limit. Keys that
// start with "x-" are the author's own.
func UnknownKeywords(schema *Node) []*Node {
	var unknown []*Node
	if _, ok := schema.Value.(map[string]any); !ok {
		return nil
	}
	for key, n := range schema.children {
		switch {
		case slices.Contains(holdSchemas, key):
			for _, child := range n.children {
				unknown = append(unknown, UnknownKeywords(child)...)
			}
		case slices.Contains(holdSchema, key):
			unknown = append(unknown, UnknownKeywords(n)...)
		case !IsKeyword(key) && !strings.HasPrefix(key, "x-"):
			unknown = append(unknown, &Node{Value: key, At: n.Key})
		}
	}
	return unknown
}

// EachSchema calls visit on a JSON Schema, and then on each one inside it.
func EachSchema(value any, visit func(schema map[string]any)) {
	schema, ok := value.(map[string]any)
	if !ok {
		return
	}
	visit(schema)
	for key, inner := range schema {
		if slices.Contains(holdSchema, key) {
			EachSchema(inner, visit)
		} else if slices.Contains(holdSchemas, key) {
			list, _ := inner.([]any)
			named, _ := inner.(map[string]any)
			for _, child := range slices.AppendSeq(slices.Clone(list), maps.Values(named)) {
				EachSchema(child, visit)
			}
		}
	}
}

// IsKeyword reports whether a validator of JSON Schema knows a key.
func IsKeyword(key string) bool {
	return slices.Contains(holdSchemas, key) || slices.Contains(holdSchema, key) || slices.Contains(holdValue, key)
}
