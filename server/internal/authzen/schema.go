package authzen

import (
	"encoding/json"
	"regexp"
	"slices"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/argschema"
	"example.com/interlock/internal/condition"
	"example.com/interlock/internal/document"
)

// A schema is the JSON Schema of an action's arguments. It checks nothing. It leaves out only
// the members that a closed object does not name, since a rule may read any other.
type schema struct {
	root     object
	index    *argschema.Index
	patterns map[string]*regexp.Regexp // of patternProperties; nil for one that is not RE2
}

func newSchema(root object) *schema {
	s := &schema{root: root, index: argschema.NewIndex(root), patterns: map[string]*regexp.Regexp{}}
	for _, part := range document.Schemas(root) {
		for pattern := range asObject(part["patternProperties"]) {
			s.patterns[pattern], _ = regexp.Compile(pattern)
		}
	}
	return s
}

// arguments returns those that the action takes.
func (s *schema) arguments(sent object) *structpb.Struct {
	return s.members(sent, s.applying(s.root))
}

// declaresContext reports whether the schema speaks of a member of the context.
func (s *schema) declaresContext(name string) bool {
	ofContext := s.applying(s.declaring("context", s.applying(s.root))...)
	return len(s.declaring(name, ofContext)) > 0
}

func (s *schema) members(sent object, parts []object) *structpb.Struct {
	closed := slices.ContainsFunc(parts, func(part object) bool {
		return part["additionalProperties"] == false || part["unevaluatedProperties"] == false
	})
	kept := &structpb.Struct{Fields: map[string]*structpb.Value{}}
	for name, value := range sent {
		declared := s.declaring(name, parts)
		if len(declared) > 0 || !closed {
			kept.Fields[name] = s.value(value, s.applying(declared...))
		}
	}
	return kept
}

func (s *schema) value(sent any, parts []object) *structpb.Value {
	switch sent := sent.(type) {
	case object:
		return structpb.NewStructValue(s.members(sent, parts))
	case []any:
		var declared []any
		for _, part := range parts {
			declared = append(declared, part["items"], part["prefixItems"])
		}
		ofElements, list := s.applying(declared...), new(structpb.ListValue)
		for _, element := range sent {
			list.Values = append(list.Values, s.value(element, ofElements))
		}
		return structpb.NewListValue(list)
	case json.Number:
		// A number that may be rounded denies a call. One that nobody asked for must not.
		if n, _ := sent.Float64(); !condition.Exact(n) && len(parts) == 0 {
			return structpb.NewStringValue(sent.String())
		}
	}
	return valueOf(sent)
}

// declaring returns the schemas that the parts of an object's schema give one of its members.
func (s *schema) declaring(name string, parts []object) (declared []any) {
	for _, part := range parts {
		before := len(declared)
		if named, found := asObject(part["properties"])[name]; found {
			declared = append(declared, named)
		}
		for pattern, matched := range asObject(part["patternProperties"]) {
			if re := s.patterns[pattern]; re == nil || re.MatchString(name) {
				declared = append(declared, matched)
			}
		}
		if others := asObject(part["additionalProperties"]); others != nil && len(declared) == before {
			declared = append(declared, others)
		}
	}
	return declared
}

// applying returns the parts that may apply to a value: its own schemas, and whatever
// those refer to or combine. It takes lists of schemas too.
func (s *schema) applying(own ...any) (parts []object) {
	followed := map[string]bool{}
	for pending := slices.Clone(own); len(pending) > 0; pending = pending[1:] {
		list, _ := pending[0].([]any)
		pending = append(pending, list...)
		part := asObject(pending[0])
		if len(part) == 0 {
			continue
		}
		parts = append(parts, part)
		if ref, _ := part["$ref"].(string); ref != "" && !followed[ref] {
			followed[ref] = true
			pending = append(pending, s.index.Target(part))
		}
		for _, keyword := range []string{"allOf", "anyOf", "oneOf", "then", "else"} {
			pending = append(pending, part[keyword])
		}
	}
	return parts
}

func asObject(v any) object {
	members, _ := v.(object)
	return members
}
