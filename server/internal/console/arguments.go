package console

import (
	"html/template"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/transcript"
	pb "example.com/interlock/proto/interlock/v1"
)

// An argument is one value that a proposal would act with.
type argument struct {
	Name  string
	Value template.HTML
	// Form is "string", which is shown between quotes so that its ends and its
	// type are plain, "lines" for a string of several, or "json".
	Form    string
	Origins []*pb.Origin
	// Redaction says what the marks in it stand for, if it has any.
	Redaction string
}

// argumentsOf returns a proposal's arguments, whole. In a string of
// several lines, such as a report, the ids in links are links.
func argumentsOf(p *pb.Proposal, origins []*pb.Origin, links map[string]string) []argument {
	var all []argument
	for _, f := range fieldsOf(p.GetArguments()) {
		a := argument{Name: f.Name, Origins: originsOf(f.Name, origins)}
		a.Form, a.Value = formatArgument(f.Value, links)
		a.Redaction = transcript.RedactionNote(f.Value)
		all = append(all, a)
	}
	return all
}

func formatArgument(v *structpb.Value, links map[string]string) (form string, _ template.HTML) {
	s, isString := v.GetKind().(*structpb.Value_StringValue)
	switch {
	case !isString:
		return "json", value(v)
	case strings.Contains(strings.TrimSpace(s.StringValue), "\n"):
		return "lines", prose(s.StringValue, links)
	default:
		return "string", text(s.StringValue)
	}
}

// redactionNote says what the marks in a target stand for, if it has any.
func redactionNote(target string) string {
	return transcript.RedactionNote(structpb.NewStringValue(target))
}

// originsOf returns the origins of one argument, or of its elements.
func originsOf(name string, all []*pb.Origin) []*pb.Origin {
	var own []*pb.Origin
	for _, o := range all {
		if o.Argument == name || strings.HasPrefix(o.Argument, name+"[") {
			own = append(own, o)
		}
	}
	return own
}
