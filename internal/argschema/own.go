package argschema

import (
	"maps"
	"math"
	"reflect"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// own is what a schema asks of a value itself, with no other schema involved.
type own struct {
	keywords  *jsonschema.Schema
	types     []string // nil for any
	onlyTypes bool     // whether keywords asks nothing more
}

// ownKeywords leaves out uniqueItems, for which the library's hash is easily made to collide.
func ownKeywords(s *jsonschema.Schema) own {
	keywords := jsonschema.Schema{
		Const:             s.Const,
		Enum:              s.Enum,
		Format:            s.Format,
		MinProperties:     s.MinProperties,
		MaxProperties:     s.MaxProperties,
		Required:          s.Required,
		Dependencies:      maps.Clone(s.Dependencies),
		DependentRequired: s.DependentRequired,
		MinItems:          s.MinItems,
		MaxItems:          s.MaxItems,
		MinLength:         s.MinLength,
		MaxLength:         s.MaxLength,
		Pattern:           s.Pattern,
		Minimum:           s.Minimum,
		Maximum:           s.Maximum,
		ExclusiveMinimum:  s.ExclusiveMinimum,
		ExclusiveMaximum:  s.ExclusiveMaximum,
		MultipleOf:        s.MultipleOf,
	}
	maps.DeleteFunc(keywords.Dependencies, func(_ string, dependency any) bool {
		_, isSchema := dependency.(*jsonschema.Schema)
		return isSchema
	})
	if s.Bool != nil && !*s.Bool {
		keywords.Bool = s.Bool
	}
	if s.Format != nil && s.Format.Name == regexFormat.Name {
		keywords.Format = regexFormat
	}
	o := own{keywords: &keywords, onlyTypes: reflect.ValueOf(keywords).IsZero()}
	keywords.DraftVersion, keywords.Types = s.DraftVersion, s.Types
	if s.Types != nil {
		o.types = s.Types.ToStrings()
	}
	return o
}

// allowsType is the library's test of "type", without its allocations. Most trials end there.
func (o own) allowsType(json any) bool {
	name := "null"
	switch json := json.(type) {
	case bool:
		name = "boolean"
	case string:
		name = "string"
	case []any:
		name = "array"
	case map[string]any:
		name = "object"
	case float64:
		name = "number"
		if json == math.Trunc(json) && slices.Contains(o.types, "integer") {
			return true
		}
	}
	return o.types == nil || slices.Contains(o.types, name)
}
