package transcript

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	pb "example.com/interlock/proto/interlock/v1"
)

var (
	redactionMark = regexp.MustCompile(`\[REDACTED:([\w-]+)(:[0-9a-f]{32})?\]`)
	digestMark    = regexp.MustCompile(`\[REDACTED:([\w-]+):[0-9a-f]{32}\]`)
)

// RedactedKinds returns the kinds of value that were redacted from m.
func RedactedKinds(m proto.Message) []string { return kindsIn(m, redactionMark) }

// RedactionNote tells an approver what the marks in a target or an argument stand for. It is
// empty if there are none. A mark with no digest is text like any other: the tool gets that.
func RedactionNote(v *structpb.Value) string {
	kinds := kindsIn(v, digestMark)
	if kinds == nil {
		return ""
	}
	return "a redacted value (" + strings.Join(kinds, ", ") + "), which the tool gets as it was sent; " +
		"in this run, equal marks are equal values"
}

func kindsIn(m proto.Message, mark *regexp.Regexp) []string {
	kinds := map[string]bool{}
	for _, found := range mark.FindAllStringSubmatch(compact(m), -1) {
		kinds[found[1]] = true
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
