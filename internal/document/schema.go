package document

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

const schemaURL = "interlock:///schema"

// NewSchemaCompiler returns a compiler that asserts formats, and that can load nothing.
func NewSchemaCompiler() *jsonschema.Compiler {
	c := jsonschema.NewCompiler()
	c.UseLoader(jsonschema.SchemeURLLoader{})
	c.AssertFormat()
	return c
}

// CompileSchema compiles a JSON Schema with a new compiler.
func CompileSchema(c *jsonschema.Compiler, schema any) (*jsonschema.Schema, error) {
	if err := c.AddResource(schemaURL, schema); err != nil {
		return nil, err
	}
	return c.Compile(schemaURL)
}

var (
	escapeStep   = strings.NewReplacer("~", "~0", "/", "~1")
	unescapeStep = strings.NewReplacer("~0", "~", "~1", "/")
)

// SchemaLocation is what a compiler calls the part of its schema at the end of path.
func SchemaLocation(path []string) string {
	steps := []string{schemaURL + "#"}
	for _, step := range path {
		steps = append(steps, url.PathEscape(escapeStep.Replace(step)))
	}
	return strings.Join(steps, "/")
}

// SchemaPath undoes SchemaLocation. It reports false for a part of a metaschema.
func SchemaPath(location string) (path []string, ok bool) {
	pointer, ok := strings.CutPrefix(location, schemaURL+"#")
	for _, step := range strings.Split(pointer, "/")[1:] {
		step, _ = url.PathUnescape(step) // the compiler escaped it
		path = append(path, unescapeStep.Replace(step))
	}
	return path, ok
}

// Faults returns the innermost causes of a failed validation, in no order.
func Faults(err error) []*jsonschema.ValidationError {
	v, ok := errors.AsType[*jsonschema.ValidationError](err)
	if !ok {
		return nil
	}
	if len(v.Causes) == 0 {
		return []*jsonschema.ValidationError{v}
	}
	var all []*jsonschema.ValidationError
	for _, cause := range v.Causes {
		all = append(all, Faults(cause)...)
	}
	return all
}

// Describe words a fault. The text may quote the value at fault.
func Describe(fault jsonschema.ErrorKind) string {
	return fault.LocalizedString(message.NewPrinter(language.English))
}

// A Format is a kind of file, defined by the JSON Schema that editors use too.
type Format struct {
	load func() (*Node, error)
	// compiled returns the validator.
	compiled func() (*jsonschema.Schema, error)
}

// NewFormat returns the format that schema defines. It compiles on first use.
func NewFormat(schema string) *Format {
	f := &Format{load: sync.OnceValues(func() (*Node, error) { return Parse("schema", schema) })}
	f.compiled = sync.OnceValues(func() (*jsonschema.Schema, error) {
		root, err := f.load()
		if err != nil {
			return nil, err
		}
		return CompileSchema(NewSchemaCompiler(), root.Value)
	})
	return f
}

// Decode stores n in v, and returns every way in which n departs from the
// format. It stores what it can even then, so that the caller can go on to find
// the faults that a schema cannot express.
func (f *Format) Decode(n *Node, v any) Errors {
	schema, err := f.compiled()
	if err != nil {
		return Errors{{Position: n.At, Message: "the format's own schema is broken: " + err.Error()}}
	}
	var errs Errors
	for _, fault := range Faults(schema.Validate(n.Value)) {
		f.report(&errs, n, fault)
	}
	data, err := json.Marshal(n.Value)
	if err == nil {
		err = json.Unmarshal(data, v)
	}
	if err != nil && errs == nil {
		errs.Add(n.At, err.Error(), "")
	}
	return errs
}

func (f *Format) report(errs *Errors, root *Node, fault *jsonschema.ValidationError) {
	n := root.Path(fault.InstanceLocation)
	rules, _ := f.load()
	path, _ := SchemaPath(fault.SchemaURL)
	rules = rules.Path(path)
	hint, _ := rules.Get("description").Value.(string)
	where := ""
	if len(fault.InstanceLocation) > 0 {
		where = strings.Join(fault.InstanceLocation, ".") + ": "
	}
	switch k := fault.ErrorKind.(type) {
	case *kind.AdditionalProperties:
		known := slices.Sorted(maps.Keys(rules.Get("properties").children))
		for _, key := range k.Properties {
			errs.Add(n.Get(key).Key, fmt.Sprintf("%sunknown key %q", where, key), Choices("the keys here are", known))
		}
	case *kind.Required:
		for _, key := range k.Missing {
			hint, _ := rules.Get("properties", key, "description").Value.(string)
			errs.Add(n.Key, fmt.Sprintf("%smissing key %q", where, key), hint)
		}
	default:
		errs.Add(n.At, where+Describe(k), hint)
	}
}
