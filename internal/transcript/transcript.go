// Package transcript prints what happens in a run for a person to read. Every
// line starts with the program's own words, and no text can break out of it.
package transcript

import (
	"fmt"
	"io"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/safetext"
	pb "example.com/interlock/proto/interlock/v1"
)

const (
	maxLine   = 2000 // runes; the trace has the rest
	maxListed = 20
)

// A Printer prints lines to Out. An error in writing them must not stop a run
// from reaching a human, so it is ignored.
type Printer struct {
	Out io.Writer
	// Prefix starts each line.
	Prefix string
	// Calls words proposals as thoughts and tool calls. It is set once the model
	// is seen to call a tool.
	Calls bool
	// Clock, if set, gives the time that is shown with each step.
	Clock func() string

	waiting string // the action whose approval has not been given
}

// Line prints one line.
func (p *Printer) Line(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	indent := format[:len(format)-len(strings.TrimLeft(format, " "))]
	clipped := safetext.Clip(text[len(indent):], maxLine)
	p.verbatim(indent + safetext.Line(clipped))
}

// Step prints a thought, a call or a result, with its time if there is a clock.
func (p *Printer) Step(format string, args ...any) {
	if p.Clock != nil {
		format = "[%s] " + format
		args = append([]any{p.Clock()}, args...)
	}
	p.Line(format, args...)
}

// Quote prints all of a text, behind a margin that none of its lines can leave.
func (p *Printer) Quote(text string) {
	for line := range strings.Lines(strings.TrimSpace(text)) {
		p.verbatim(safetext.Line("| " + strings.TrimRight(line, "\r\n")))
	}
}

// verbatim prints text that is safe already, and that must not be cut or squeezed.
func (p *Printer) verbatim(text string) { _, _ = fmt.Fprintln(p.Out, p.Prefix+text) }

// JSON prints a message in full, indented.
func (p *Printer) JSON(m proto.Message) error {
	data, err := safetext.Indented(m)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(p.Out, "%s\n", data)
	return err
}

// Task prints what the user asked for, and the actions that have no data.
func (p *Printer) Task(task string, unavailable []string) {
	if task != "" {
		p.Line("TASK: %s", task)
	}
	if len(unavailable) > 0 {
		p.Line("No data for: %s", List(unavailable))
	}
}

// Reasons prints each reason after a label, with its hint below. Neighbours that
// share a hint get it once.
func (p *Printer) Reasons(label string, reasons []*pb.Reason) {
	for i, r := range reasons {
		p.Line("%s%s [%s]", label, r.Message, r.Code)
		if r.Hint != "" && (i+1 == len(reasons) || reasons[i+1].Hint != r.Hint) {
			p.Line("  hint: %s", r.Hint)
		}
	}
}

// List joins names, and cuts a long list short.
func List(items []string) string {
	switch {
	case len(items) == 0:
		return "none"
	case len(items) > maxListed:
		listed := strings.Join(items[:maxListed], ", ")
		return fmt.Sprintf("%s and %d more", listed, len(items)-maxListed)
	}
	return strings.Join(items, ", ")
}

// compact returns m as safe JSON on one line.
func compact(m proto.Message) string {
	data, err := safetext.JSON(m)
	if err != nil {
		return "(not printable)"
	}
	return string(data)
}

// text returns a string as it is, and any other value as JSON.
func text(v *structpb.Value) string {
	if s, ok := v.GetKind().(*structpb.Value_StringValue); ok {
		return s.StringValue
	}
	return compact(v)
}
