package orchestrator

import (
	"fmt"
	"io"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/actions"
	"example.com/interlock/internal/safetext"
	"example.com/interlock/orchestrator/internal/backing"
)

// publish saves and prints an allowed answer, with the records that it cites and
// what the run had no way to see.
func (r *run) publish(to *output, answer string) error {
	lines := append(splitLines(answer), "")
	lines = append(lines, r.footer()...)
	text := printableText(lines)
	if err := r.saveFile(to.File, writeString(text)); err != nil {
		return err
	}
	r.print.Line("%s", to.Heading)
	r.print.Quote(text)
	return nil
}

// footer returns the lines that follow the model's text.
func (r *run) footer() []string {
	// The model never sees the run's id, so it cannot forge the line that ends its text.
	lines := []string{fmt.Sprintf("--- Added by Interlock, run %s ---", r.remote.ID())}
	if len(r.decision.CitedEvidence) > 0 {
		lines = append(lines, "CITED RECORDS")
	}
	for _, item := range r.decision.CitedEvidence {
		lines = append(lines, citationLine(item))
	}
	for _, name := range r.tools.unavailable {
		source := actions.Named(r.pack, name).GetResultSource()
		lines = append(lines, fmt.Sprintf("NO DATA: %s (%s)", source, name))
	}
	for _, problem := range r.tools.problems {
		lines = append(lines, "NOT SEARCHED IN FULL: "+problem.String())
	}
	return lines
}

// citationLine is a record on one line: its id, where it is from, and its own text.
func citationLine(item *structpb.Struct) string {
	fields := item.AsMap()
	text, ok := fields["text"].(string)
	if !ok {
		text = string(protoJSON(item))
	}
	where := backing.Text(fields["source"])
	if fields["file"] != nil {
		where = backing.Text(fields["file"]) + ":" + backing.Text(fields["line"])
	}
	return fmt.Sprintf("%s (%s): %s", idOf(item), where, text)
}

func splitLines(text string) []string { return strings.Split(strings.TrimSpace(text), "\n") }

// printableText joins lines into a text that is safe to print from its file.
func printableText(lines []string) string {
	var text strings.Builder
	for _, line := range lines {
		line = strings.TrimSuffix(line, "\r")
		line = strings.ReplaceAll(line, "\t", "    ")
		fmt.Fprintf(&text, "%s\n", safetext.Escaped([]byte(line)))
	}
	return text.String()
}

func writeString(text string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	}
}
