package authzen

import (
	"regexp"
	"slices"

	"example.com/interlock/internal/argschema"
	"example.com/interlock/internal/document"
)

// A schema is the JSON Schema of an action's arguments. It checks nothing: it finds the parts
// that speak of a value. Where it cannot tell whether an object is closed, it says that it is not.
type schema struct {
	index    *argschema.Index
	patterns map[string]*regexp.Regexp // of patternProperties; nil for one that is not RE2
	ofRoot   schemaParts
}

// schemaParts are those that speak of one value.
type schemaParts struct {
	certain  []object // an object or an array must fit each
	possible []object // those, and any that may be tried on it
}

// noMembers is the schema of an object that takes none.
var noMembers = object{"additionalProperties": false}

func newSchema(root object) *schema {
	s := &schema{index: argschema.NewIndex(root), patterns: map[string]*regexp.Regexp{}}
	for _, part := range document.Schemas(root) {
		for pattern := range asObject(part["patternProperties"]) {
			s.patterns[pattern], _ = regexp.Compile(pattern)
		}
	}
	s.ofRoot = s.partsFrom([]any{root}, []any{root})
	return s
}

// isClosed reports whether an object may have only the members that its schema names.
func (p schemaParts) isClosed() bool {
	says := func(keyword string, value bool) func(object) bool {
		return func(part object) bool { return part[keyword] == value }
	}
	evaluatesAll := slices.ContainsFunc(p.possible, says("additionalProperties", true))
	return slices.ContainsFunc(p.certain, says("additionalProperties", false)) ||
		slices.ContainsFunc(p.certain, says("unevaluatedProperties", false)) && !evaluatesAll
}

// names reports whether an object's schema declares a member, or asks whether it is there.
func (s *schema) names(of schemaParts, name string) bool {
	return slices.ContainsFunc(of.possible, func(part object) bool {
		for _, keyword := range []string{"dependentRequired", "dependentSchemas", "dependencies"} {
			if asObject(part[keyword])[name] != nil {
				return true
			}
		}
		_, declared := s.declaring(part, name)
		return len(declared) > 0 || slices.Contains(asList(part["required"]), any(name))
	})
}

// member returns the parts for one member of an object.
func (s *schema) member(of schemaParts, name string) schemaParts {
	var certain, possible []any
	for _, part := range of.certain {
		declared, _ := s.declaring(part, name)
		certain = append(certain, declared...)
	}
	for _, part := range of.possible {
		_, declared := s.declaring(part, name)
		possible = append(possible, declared...)
	}
	return s.partsFrom(certain, possible)
}

// declaring returns the schemas that one part of an object's schema gives a member.
func (s *schema) declaring(part object, name string) (certain, possible []any) {
	if named, found := asObject(part["properties"])[name]; found {
		certain = append(certain, named)
	}
	for pattern, matched := range asObject(part["patternProperties"]) {
		if re := s.patterns[pattern]; re == nil {
			possible = append(possible, matched)
		} else if re.MatchString(name) {
			certain = append(certain, matched)
		}
	}
	if others := asObject(part["additionalProperties"]); others != nil && len(certain) == 0 {
		if len(possible) == 0 {
			return []any{others}, []any{others}
		}
		possible = append(possible, others)
	}
	return certain, append(possible, certain...)
}

// elements returns the parts for any element of an array.
func (s *schema) elements(of schemaParts) schemaParts {
	var certain, possible []any
	for _, part := range of.certain {
		if part["prefixItems"] == nil {
			certain = append(certain, asObject(part["items"]))
		}
	}
	for _, part := range of.possible {
		possible = append(possible, part["items"], part["prefixItems"], part["contains"])
	}
	return s.partsFrom(certain, possible)
}

func (s *schema) partsFrom(certain, possible []any) schemaParts {
	return schemaParts{s.follow(certain, certainBranches), s.follow(possible, possibleBranches)}
}

// follow returns some schemas, with those that they refer to or branch into. It takes lists of them too.
func (s *schema) follow(pending []any, branches func(part object) []any) (parts []object) {
	followed := map[string]bool{}
	for ; len(pending) > 0; pending = pending[1:] {
		pending = append(pending, asList(pending[0])...)
		part := asObject(pending[0])
		if len(part) == 0 {
			continue
		}
		parts = append(parts, part)
		if ref, _ := part["$ref"].(string); ref != "" && !followed[ref] {
			followed[ref] = true
			pending = append(pending, s.index.Target(part))
		}
		pending = append(pending, branches(part)...)
	}
	return parts
}

// certainBranches include an alternative whose rivals are all for scalars, as that for null is.
func certainBranches(part object) []any {
	isForScalars := func(alternative any) bool {
		kind, _ := asObject(alternative)["type"].(string)
		return kind != "" && kind != "object" && kind != "array"
	}
	branches := []any{part["allOf"]}
	for _, keyword := range []string{"anyOf", "oneOf"} {
		left := slices.DeleteFunc(slices.Clone(asList(part[keyword])), isForScalars)
		if len(left) == 1 {
			branches = append(branches, left[0])
		}
	}
	return branches
}

func possibleBranches(part object) (branches []any) {
	for _, keyword := range []string{"allOf", "anyOf", "oneOf", "not", "if", "then", "else"} {
		branches = append(branches, part[keyword])
	}
	for _, keyword := range []string{"dependentSchemas", "dependencies"} {
		for _, dependent := range asObject(part[keyword]) {
			branches = append(branches, dependent)
		}
	}
	return branches
}
