package redaction

import (
	"slices"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/packspec"
	"example.com/interlock/internal/redact"
	"example.com/interlock/policy/internal/jsonval"
)

// HasDigest reports whether text has a mark with a digest.
func HasDigest(text string) bool {
	return slices.ContainsFunc(redact.MarksIn(text), redact.Mark.HasDigest)
}

func hasDigestOf(kind, text string) bool {
	isOfKind := func(m redact.Mark) bool { return m.Kind == kind && m.HasDigest() }
	return slices.ContainsFunc(redact.MarksIn(text), isOfKind)
}

var digestRemover = jsonval.Censor{Text: func(text string) string {
	return redact.ReplaceMarks(text, func(m redact.Mark) string { return redact.Mark{Kind: m.Kind}.String() })
}}

// WithoutDigests returns v with plain marks. If it has no other, that is v itself.
func WithoutDigests(v *structpb.Value) *structpb.Value { return digestRemover.Apply(v) }

// Among returns the names of the arguments from which something was redacted.
func Among(arguments *structpb.Struct) []string {
	return slices.DeleteFunc(packspec.Names(arguments.GetFields()), func(name string) bool {
		v := arguments.Fields[name]
		return WithoutDigests(v) == v
	})
}
