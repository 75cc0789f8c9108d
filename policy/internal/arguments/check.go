package arguments

import (
	"errors"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/argschema"
	"example.com/interlock/internal/condition"
	"example.com/interlock/internal/document"
	"example.com/interlock/internal/packspec"
	"example.com/interlock/policy/internal/jsonval"
	"example.com/interlock/policy/internal/reason"
	pb "example.com/interlock/proto/interlock/v1"
)

// Check returns the ways in which args do not fit the action, or nil if they do.
func (s *Schema) Check(args *structpb.Struct) []*pb.Reason { return s.check(args, describe) }

// CheckUnredacted is Check for arguments that the record may not have. It quotes no number either.
func (s *Schema) CheckUnredacted(args *structpb.Struct) []*pb.Reason {
	return s.check(args, describeWithoutNumbers)
}

func (s *Schema) check(args *structpb.Struct, describe func(jsonschema.ErrorKind) string) []*pb.Reason {
	if s.compiled == nil && !s.TakesOthers && len(args.GetFields()) > 0 {
		return []*pb.Reason{invalid("arguments", s.Action+" takes no arguments", "leave them out")}
	}
	if inexact := checkExact(args); inexact != nil {
		return []*pb.Reason{inexact}
	}
	if s.compiled == nil {
		return nil
	}
	faults, err := s.compiled.Check(args.AsMap())
	if err != nil {
		return []*pb.Reason{s.unchecked(err)}
	}
	if len(faults) == 0 {
		return nil
	}
	fieldOf := map[string]string{} // by message
	for _, fault := range faults {
		field := s.field(fault.Argument)
		fieldOf[field+": "+describe(fault.Kind)] = field
	}
	var reasons []*pb.Reason
	for _, message := range reason.Listed(packspec.Names(fieldOf)) {
		reasons = append(reasons, invalid(fieldOf[message], message, s.Hint()))
	}
	return reasons
}

func invalid(field, message, hint string) *pb.Reason {
	return &pb.Reason{Code: pb.CodeArgumentsInvalid, Field: field, Message: message, Hint: hint}
}

// checkExact refuses a number that may have been rounded. The schema reads every
// argument, and an approval binds every argument.
func checkExact(args *structpb.Struct) *pb.Reason {
	for v := range jsonval.Scalars(jsonval.Of(args)) {
		if !condition.Exact(v.GetNumberValue()) {
			return &pb.Reason{
				Code:    pb.CodeNumberTooLarge,
				Field:   "arguments",
				Message: "an argument is a number beyond ±2^53",
				Hint:    reason.SendAString,
			}
		}
	}
	return nil
}

// FailsOnlyFormats reports whether nothing but a format keeps args from fitting.
func (s *Schema) FailsOnlyFormats(args *structpb.Struct) bool {
	if s.compiled == nil {
		return false
	}
	faults, err := s.compiled.Check(args.AsMap())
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
func (s *Schema) unchecked(err error) *pb.Reason {
	field := "arguments"
	hint := "send fewer, shorter or less deeply nested values"
	if unknown, ok := errors.AsType[*argschema.UnknownFormatError](err); ok {
		field = s.field(unknown.Argument)
		hint = "leave it out, or ask the pack's author to correct the format"
	} else if errors.Is(err, argschema.ErrTooDeep) {
		hint = "nest them less deeply, or ask the pack's author to correct the schema"
	}
	return invalid(field, field+": "+err.Error(), hint)
}

// field is what a reason calls an argument. It repeats no name that the model made up.
func (s *Schema) field(argument string) string {
	if s.Declares(argument) && argument != "" {
		return "arguments." + argument
	}
	return "arguments"
}

// describe words a schema fault without quoting the model's strings or keys,
// which may be withheld text that it was never meant to have.
func describe(fault jsonschema.ErrorKind) string {
	switch k := fault.(type) {
	case *kind.Type, *kind.Required, *kind.Const, *kind.Enum, *kind.MultipleOf,
		*kind.Minimum, *kind.Maximum, *kind.ExclusiveMinimum, *kind.ExclusiveMaximum,
		*kind.MinLength, *kind.MaxLength, *kind.MinItems, *kind.MaxItems:
		return document.Describe(fault)
	case *kind.AdditionalProperties:
		return "has a key that the schema does not name"
	case *kind.Pattern:
		return "must match " + k.Want
	case *kind.Format:
		return "must be a valid " + k.Want
	}
	return nameKeyword(fault)
}

func describeWithoutNumbers(fault jsonschema.ErrorKind) string {
	switch fault.(type) {
	case *kind.MultipleOf, *kind.Minimum, *kind.Maximum, *kind.ExclusiveMinimum, *kind.ExclusiveMaximum:
		return nameKeyword(fault)
	}
	return describe(fault)
}

func nameKeyword(fault jsonschema.ErrorKind) string {
	if keywords := fault.KeywordPath(); len(keywords) > 0 {
		return "does not meet the schema's " + keywords[0]
	}
	return "is not allowed by the schema"
}
