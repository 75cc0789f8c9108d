package document

import (
	"errors"
	"net/url"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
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
