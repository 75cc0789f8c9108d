package policy

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/argschema"
	"example.com/interlock/internal/condition"
	"example.com/interlock/internal/document"
	pb "example.com/interlock/proto/interlock/v1"
)

// parameters compiles an action's JSON Schema. Unless the author says otherwise,
// an argument that it does not name is refused.
func (c *compiler) parameters(a *action, written map[string]any, n *document.Node) {
	a.arguments = condition.Fields{}
	if written == nil {
		return
	}
	schema := map[string]any{"type": "object", "additionalProperties": false}
	maps.Copy(schema, written)
	properties, _ := schema["properties"].(map[string]any)
	for name, property := range properties {
		keywords, _ := property.(map[string]any)
		t, _ := keywords["type"].(string)
		a.arguments[name] = condition.Type(t)
	}
	const hint = "parameters is a JSON Schema such as {properties: {host: {type: string}}, required: [host]}"
	if schema["type"] != "object" {
		c.errs.Add(n.Get("type").At, "action "+a.Name+": arguments are bound by name, so the type must be object", hint)
	}
	for _, key := range document.UnknownKeywords(n) {
		c.errs.Add(key.At, fmt.Sprintf("action %s: %q is not a keyword of JSON Schema", a.Name, key.Value), hint)
	}
	var err error
	a.schema, err = c.schemas.Compile(schema)
	if err == nil {
		c.unknownFormats(a, n)
		a.Parameters, err = structpb.NewStruct(schema)
	}
	switch invalid, isInvalid := errors.AsType[*jsonschema.SchemaValidationError](err); {
	case isInvalid:
		fault := slices.MinFunc(document.Faults(invalid.Err), func(a, b *jsonschema.ValidationError) int {
			return slices.Compare(a.InstanceLocation, b.InstanceLocation)
		})
		c.errs.Add(n.Path(fault.InstanceLocation).At, "action "+a.Name+": "+document.Describe(fault.ErrorKind), hint)
	case errors.Is(err, argschema.ErrTooLarge):
		c.errs.Add(n.At, "action "+a.Name+": "+err.Error(), "write what repeats once, under $defs, and point to it with $ref")
	case err != nil:
		c.errs.Add(n.At, "action "+a.Name+": "+err.Error(), "the schema must be whole: a $ref may point only inside it")
	}
}

// unknownFormats warns of each format that cannot be checked. It is not an error,
// because a pack that once loaded must still load.
func (c *compiler) unknownFormats(a *action, n *document.Node) {
	for _, f := range a.schema.UnknownFormats() {
		c.warn(n.Path(f.Path).Get("format").At,
			fmt.Sprintf("action %s: unknown format %.64q, so any string or number given for it is denied", a.Name, f.Name),
			fmt.Sprintf("the nearest known format is %q; to keep this one as a note, write x-format", f.Nearest()))
	}
}

// checkArguments returns the ways in which args do not fit the action, or nil if they do.
func (a *action) checkArguments(args *structpb.Struct) []*pb.Reason {
	if a.schema == nil {
		if len(args.GetFields()) == 0 {
			return nil
		}
		return []*pb.Reason{{Code: pb.CodeArgumentsInvalid, Field: "arguments", Message: a.Name + " takes no arguments", Hint: "leave them out"}}
	}
	// The schema reads every argument and an approval binds every argument, so
	// none of them may have been rounded.
	for v := range scalars(object(args)) {
		if !condition.Exact(v.GetNumberValue()) {
			return []*pb.Reason{{Code: pb.CodeNumberTooLarge, Field: "arguments", Message: "an argument is a number beyond ±2^53", Hint: sendAString}}
		}
	}
	faults, err := a.schema.Check(args.AsMap())
	if err != nil {
		return []*pb.Reason{a.unchecked(err)}
	}
	type finding struct{ field, message string }
	findings := map[finding]bool{}
	for _, fault := range faults {
		field := a.field(fault.Argument)
		findings[finding{field, field + ": " + describe(fault.Kind)}] = true
	}
	sorted := slices.SortedFunc(maps.Keys(findings), func(a, b finding) int { return cmp.Compare(a.message, b.message) })
	var reasons []*pb.Reason
	for _, f := range sorted[:min(len(sorted), maxListed)] {
		reasons = append(reasons, &pb.Reason{
			Code: pb.CodeArgumentsInvalid, Field: f.field, Message: f.message,
			Hint: document.Choices(a.Name+" takes", a.arguments.Names()),
		})
	}
	return reasons
}

// fitsButForFormats reports whether nothing but a format could keep args from fitting.
func (a *action) fitsButForFormats(args *structpb.Struct) bool {
	if a.schema == nil {
		return false
	}
	faults, err := a.schema.Check(args.AsMap())
	if _, unknown := errors.AsType[*argschema.UnknownFormatError](err); unknown {
		return true
	}
	for _, fault := range faults {
		if _, ofFormat := fault.Kind.(*kind.Format); !ofFormat {
			return false
		}
	}
	return len(faults) > 0
}

// unchecked is the reason to deny arguments that could not be checked.
func (a *action) unchecked(err error) *pb.Reason {
	field, hint := "arguments", "send fewer, shorter or less deeply nested values"
	if unknown, ok := errors.AsType[*argschema.UnknownFormatError](err); ok {
		field, hint = a.field(unknown.Argument), "leave it out, or ask the pack's author to correct the format"
	} else if errors.Is(err, argschema.ErrTooDeep) {
		hint = "nest them less deeply, or ask the pack's author to correct the schema"
	}
	return &pb.Reason{Code: pb.CodeArgumentsInvalid, Field: field, Message: field + ": " + err.Error(), Hint: hint}
}

func (a *action) declares(argument string) bool {
	_, declared := a.arguments[argument]
	return declared
}

// field is what a reason calls an argument. It repeats no name that the model made up.
func (a *action) field(argument string) string {
	if a.declares(argument) && argument != "" {
		return "arguments." + argument
	}
	return "arguments"
}

// describe words a schema fault without quoting the model's strings or keys,
// which may be withheld text that it was never meant to have.
func describe(fault jsonschema.ErrorKind) string {
	switch k := fault.(type) {
	case *kind.Type, *kind.Required, *kind.Minimum, *kind.Maximum, *kind.ExclusiveMinimum, *kind.ExclusiveMaximum,
		*kind.MultipleOf, *kind.MinLength, *kind.MaxLength, *kind.MinItems, *kind.MaxItems, *kind.Const, *kind.Enum:
		return document.Describe(fault)
	case *kind.AdditionalProperties:
		return "has a key that the schema does not name"
	case *kind.Pattern:
		return "must match " + k.Want
	case *kind.Format:
		return "must be a valid " + k.Want
	}
	if keywords := fault.KeywordPath(); len(keywords) > 0 {
		return "does not meet the schema's " + keywords[0]
	}
	return "is not allowed by the schema"
}

// canonical is the same text for equal arguments, and for none.
func canonical(args *structpb.Struct) string {
	return argschema.Canonical(args.AsMap())
}
