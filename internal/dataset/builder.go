package dataset

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/interlock/internal/document"
	"example.com/interlock/internal/packspec"
)

// maxFaults is where reading stops.
const maxFaults = 20

// A builder gathers the rows of a file as canonical lines, and the faults that it meets.
type builder struct {
	path    string
	spec    *packspec.Data
	columns []column
	lines   []byte
	rows    []row
	faults  []*fault
	isFull  bool    // a limit is reached, and nothing more is read
	cells   []value // of the row being read
}

// A row is a line of builder.lines, and its place in the file.
type row struct {
	start, keyEnd, end uint32
	at                 place
}

func newBuilder(path string, spec *packspec.Data) *builder {
	columns := columnsOf(spec.Fields)
	return &builder{path: path, spec: spec, columns: columns, cells: make([]value, len(columns))}
}

func (b *builder) isTable() bool { return len(b.columns) > 0 }

func (b *builder) report(f *fault) {
	if b.isFull {
		return
	}
	b.faults = append(b.faults, f)
	b.isFull = len(b.faults) >= maxFaults
}

func (b *builder) stop(f *fault) {
	b.report(f)
	b.isFull = true
}

// add takes a key, whose fields are in b.cells.
func (b *builder) add(key value) {
	text, bad := keyText(key)
	if bad != nil {
		b.report(bad)
		return
	}
	start := len(b.lines)
	b.lines = append(b.lines, text...)
	for i, c := range b.columns {
		b.lines, bad = appendValue(append(b.lines, '\t'), b.cells[i], c.FieldType)
		if bad != nil {
			b.report(bad.in(c.name))
			b.lines = b.lines[:start]
			return
		}
	}
	b.lines = append(b.lines, '\n')
	b.rows = append(b.rows, row{uint32(start), uint32(start + len(text)), uint32(len(b.lines)), key.at})
	switch {
	case len(b.rows) > MaxRows:
		b.stop(key.faultf(splitHint, "there are more rows than the limit of %d", MaxRows))
	case len(b.lines) > MaxBytes:
		b.stop(tooManyBytes(key.at))
	}
}

func (b *builder) key(r row) []byte  { return b.lines[r.start:r.keyEnd] }
func (b *builder) line(r row) []byte { return b.lines[r.start:r.end] }

// finish sorts the rows, and drops those that are repeated.
func (b *builder) finish() (*Set, error) {
	if b.isFull {
		return nil, b.err()
	}
	slices.SortFunc(b.rows, func(x, y row) int {
		return cmp.Or(bytes.Compare(b.key(x), b.key(y)), cmp.Compare(x.start, y.start))
	})
	header := headerOf(b.spec.Fields)
	var text strings.Builder
	text.Grow(len(header) + len(b.lines))
	text.WriteString(header)
	var first row // of the rows with one key
	for _, r := range b.rows {
		switch {
		case !bytes.Equal(b.key(first), b.key(r)):
			first = r
			text.Write(b.line(r))
		case !bytes.Equal(b.line(first), b.line(r)):
			b.report(b.conflict(first, r))
		}
	}
	if text.Len() > MaxBytes {
		b.report(tooManyBytes(place{1, 1}))
	}
	if b.faults != nil {
		return nil, b.err()
	}
	// The header gives the Set types of its own, which no caller can change.
	var fields packspec.Fields
	_ = fields.UnmarshalJSON([]byte(header[len(version):]))
	return newSet(text.String(), fields), nil
}

func (b *builder) conflict(first, second row) *fault {
	unit := "line"
	if first.at.column == 0 {
		unit = "row"
	}
	message := fmt.Sprintf("%s has different values in %s %d and %s %d",
		quote(string(b.key(first))), unit, first.at.line, unit, second.at.line)
	return &fault{second.at, message, "keep one row for each key"}
}

func (b *builder) err() error {
	var errs document.Errors
	for _, f := range b.faults {
		at := document.Position{File: b.path, Line: int(f.at.line), Column: int(f.at.column)}
		errs.Add(at, f.message, f.hint)
	}
	return errs.Err()
}
