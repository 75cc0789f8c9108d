package document

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
)

// A Format is a kind of file, defined by the JSON Schema that editors use too.
type Format struct {
	parsed   func() (*Node, error) // the schema as written, whose descriptions are the hints
	compiled func() (*jsonschema.Schema, error)
}

// NewFormat returns the format that schema defines. It compiles on first use.
func NewFormat(schema string) *Format {
	parsed := sync.OnceValues(func() (*Node, error) {
		return Parse("schema", schema)
	})
	compiled := sync.OnceValues(func() (*jsonschema.Schema, error) {
		root, err := parsed()
		if err != nil {
			return nil, err
		}
		return CompileSchema(NewSchemaCompiler(), root.Value)
	})
	return &Format{parsed: parsed, compiled: compiled}
}

// Decode stores n in v, and returns every way in which n departs from the
// format. It stores what it can even then, so that the caller can go on to find
// the faults that a schema cannot express.
func (f *Format) Decode(n *Node, v any) Errors {
	schema, err := f.compiled()
	if err != nil {
		return errorAt(n.At, "the format's own schema is broken: "+err.Error(), "")
	}
	var errs Errors
	for _, fault := range Faults(schema.Validate(n.Value)) {
		f.report(&errs, n, fault)
	}
	err = store(n.Value, v)
	if err != nil && errs == nil {
		errs.Add(n.At, err.Error(), "")
	}
	return errs
}

// store copies a JSON value into the Go value that target points to.
func store(value, target any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, target)
}

func (f *Format) report(errs *Errors, root *Node, fault *jsonschema.ValidationError) {
	n := root.Path(fault.InstanceLocation)
	schema, _ := f.parsed() // it has compiled
	path, _ := SchemaPath(fault.SchemaURL)
	rules := schema.Path(path)
	where := ""
	if len(fault.InstanceLocation) > 0 {
		where = strings.Join(fault.InstanceLocation, ".") + ": "
	}
	switch k := fault.ErrorKind.(type) {
	case *kind.AdditionalProperties:
		known := slices.Sorted(maps.Keys(rules.Get("properties").children))
		hint := Choices("the keys here are", known)
		for _, key := range k.Properties {
			errs.Add(n.Get(key).Key, fmt.Sprintf("%sunknown key %q", where, key), hint)
		}
	case *kind.Required:
		for _, key := range k.Missing {
			hint, _ := rules.Get("properties", key, "description").Value.(string)
			errs.Add(n.Key, fmt.Sprintf("%smissing key %q", where, key), hint)
		}
	default:
		hint, _ := rules.Get("description").Value.(string)
		errs.Add(n.At, where+Describe(k), hint)
	}
}
