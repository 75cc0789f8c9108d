package transcript

import (
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/redact"
	pb "example.com/interlock/proto/interlock/v1"
)

// RedactedKinds returns the kinds of value that were redacted from m.
func RedactedKinds(m proto.Message) []string { return kindsOf(redact.MarksIn(compact(m))) }

// RedactionNote tells an approver what the marks in a target or an argument stand for. It is
// empty if there are none. A mark with no digest is text like any other: the tool gets that.
// The record does not say whether one with a digest was typed, so the note allows for both.
func RedactionNote(v *structpb.Value) string {
	isPlain := func(m redact.Mark) bool { return !m.HasDigest() }
	kinds := kindsOf(slices.DeleteFunc(redact.MarksIn(compact(v)), isPlain))
	if kinds == nil {
		return ""
	}
	return "a redaction mark (" + strings.Join(kinds, ", ") + "): the tool gets what was sent there, " +
		"a value that was redacted or the mark itself; in this run, equal marks are equal values"
}

func kindsOf(marks []redact.Mark) []string {
	kinds := map[string]bool{}
	for _, mark := range marks {
		kinds[mark.Kind] = true
	}
	return slices.Sorted(maps.Keys(kinds))
}

// redactions prints a note for each part of a proposal that has a mark in the place of a value.
func (p *Printer) redactions(target string, arguments *structpb.Struct) {
	if note := RedactionNote(structpb.NewStringValue(target)); note != "" {
		p.Line("  the target holds %s", note)
	}
	for _, name := range slices.Sorted(maps.Keys(arguments.GetFields())) {
		if note := RedactionNote(arguments.Fields[name]); note != "" {
			p.Line("  %s holds %s", name, note)
		}
	}
}

// isRedacted reports whether an origin is that of an argument which an approver cannot read whole.
func isRedacted(o *pb.Origin, arguments *structpb.Struct) bool {
	name, _, _ := strings.Cut(o.Argument, "[")
	v := arguments.GetFields()[name]
	return v != nil && RedactionNote(v) != ""
}
