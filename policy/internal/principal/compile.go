package principal

import (
	"maps"
	"slices"

	"example.com/interlock/internal/condition"
	"example.com/interlock/internal/packspec"
	"example.com/interlock/policy/internal/compile"
)

// A Schema is what a pack says of a principal.
type Schema struct {
	Readable condition.Fields // by rules

	fields     packspec.Fields // with the id
	isDeclared bool
}

// Compile compiles a pack's principal, and tells c what rules may read of it.
func Compile(c *compile.Context) *Schema {
	declared := c.Policy.Principal
	s := &Schema{
		fields:     packspec.Fields{KeyID: {Kind: packspec.String, Optional: true}},
		isDeclared: declared != nil,
	}
	maps.Copy(s.fields, declared)
	checkFields(c, declared, "principal")
	if s.fields[KeyID].Kind != packspec.String {
		c.Fault(c.Policy.At("principal", declared.Key(KeyID)), "principal: its id must be a string",
			"write id: string, and send a number as text")
	}
	s.Readable = condition.FieldsOf(s.fields)
	c.World.Principal = s.Readable
	return s
}

func checkFields(c *compile.Context, fields packspec.Fields, path ...any) {
	for name, t := range fields {
		checkType(c, t, append(slices.Clip(path), fields.Key(name))...)
	}
}

func checkType(c *compile.Context, t packspec.FieldType, path ...any) {
	switch t.Kind {
	case packspec.List:
		checkType(c, *t.Element, append(slices.Clip(path), 0)...)
	case packspec.Object:
		checkFields(c, t.Fields, path...)
	case packspec.Text, packspec.JSON, packspec.Secret:
		c.Fault(c.Policy.At(path...), "principal: a field cannot be of type "+t.Kind,
			"all of a principal is recorded, and read by rules: "+
				"use string, number, boolean, or a list or an object of those")
	}
}
