// Package document reads the YAML and JSON files that people write, and reports
// their faults by file, line and column. It takes bytes and touches no disk.
package document

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/interlock/internal/safetext"
)

// A Position is a place in a file. Lines and columns count from 1.
type Position struct {
	File         string
	Line, Column int
}

func (p Position) String() string { return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column) }

// positionAt returns the position of the byte at offset.
func positionAt(file, text string, offset int) Position {
	before := text[:min(max(offset, 0), len(text))]
	line := before[strings.LastIndexByte(before, '\n')+1:]
	return Position{file, strings.Count(before, "\n") + 1, len([]rune(line)) + 1}
}

// An Error is a fault in a file, and what to do about it.
type Error struct {
	Position
	Message, Hint string
}

func (e Error) Error() string {
	text := safetext.Line(e.String() + ": " + e.Message)
	if e.Hint != "" {
		text += "\nhint: " + safetext.Line(e.Hint)
	}
	return text
}

// Errors are all the faults found in one reading.
type Errors []Error

// errorAt returns one fault, as the Errors that callers expect.
func errorAt(at Position, message, hint string) Errors { return Errors{{at, message, hint}} }

// Add appends a fault.
func (es *Errors) Add(at Position, message, hint string) {
	*es = append(*es, Error{at, message, hint})
}

// Err returns the faults in file order with no repeats, or nil if there are none.
func (es Errors) Err() error {
	if len(es) == 0 {
		return nil
	}
	slices.SortFunc(es, func(a, b Error) int {
		return cmp.Or(
			cmp.Compare(a.File, b.File),
			cmp.Compare(a.Line, b.Line),
			cmp.Compare(a.Column, b.Column),
			cmp.Compare(a.Message, b.Message),
		)
	})
	return slices.Compact(es)
}

func (es Errors) Error() string {
	lines := make([]string, len(es))
	for i, e := range es {
		lines[i] = e.Error()
	}
	return strings.Join(lines, "\n")
}

// Choices is a hint that lists the names that would do.
func Choices(lead string, names []string) string {
	const most = 20
	switch {
	case len(names) == 0:
		return lead + " none"
	case len(names) > most:
		listed := strings.Join(names[:most], ", ")
		return fmt.Sprintf("%s %s and %d more", lead, listed, len(names)-most)
	}
	return lead + " " + strings.Join(names, ", ")
}
