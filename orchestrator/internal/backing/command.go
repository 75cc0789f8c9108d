package backing

import (
	"context"
	"regexp"
	"strings"

	"example.com/interlock/orchestrator/internal/command"
)

// A Command runs a program, and makes a record of each line that it prints.
type Command struct {
	command.Command
	// Line has a named group for each field of a record.
	Line *regexp.Regexp
}

// Call implements Backing.
func (c Command) Call(ctx context.Context, values Values) (Result, error) {
	output, err := c.Run(ctx, values)
	if err != nil {
		return Result{}, err
	}
	var result Result
	if output.Cut {
		// Half a line could be quoted as if it were the whole.
		output.Text = output.Text[:strings.LastIndexByte(output.Text, '\n')+1]
		result.addNote("the output was cut at its cap, and the rest was not read")
	}
	unmatched := 0
	for line := range strings.Lines(output.Text) {
		line = strings.TrimRight(line, "\r\n")
		if strings.TrimSpace(line) == "" {
			continue
		}
		if record := c.parseLine(line); record != nil {
			result.Records = append(result.Records, record)
		} else {
			unmatched++
		}
	}
	if unmatched > 0 {
		result.addNote("lines that do not fit the tool's pattern were left out: %d", unmatched)
	}
	return result.limitedTo(maxRecords), nil
}

// All implements Backing. A command runs only when it is allowed, so this is empty.
func (Command) All(context.Context) (Result, error) { return Result{}, nil }

// parseLine returns the record in a line, or nil if the line does not fit.
func (c Command) parseLine(line string) map[string]any {
	match := c.Line.FindStringSubmatch(line)
	if match == nil {
		return nil
	}
	record := map[string]any{}
	for i, name := range c.Line.SubexpNames() {
		if name != "" {
			record[name] = match[i]
		}
	}
	return record
}
