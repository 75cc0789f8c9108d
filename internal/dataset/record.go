package dataset

import (
	"encoding/csv"
	"strings"
	"unicode/utf8"
)

// A record is a row of a CSV file that is not empty.
type record struct {
	cells    []value // trimmed
	filled   int     // how many are not empty
	width    int     // up to the last of those
	afterGap bool    // an empty row is above it
}

func (r record) at() place { return r.cells[0].at }

// first returns the first cell that is not empty.
func (r record) first() (index int) {
	for r.cells[index].text == "" {
		index++
	}
	return index
}

func (r record) isComment() bool {
	return r.filled == 1 && !r.cells[0].isQuoted && isComment(r.cells[0].text)
}

// A recordReader is encoding/csv with places. It allows a quote inside a bare cell, as in
// ="0012" or 5" disk, but not a stray one in a quoted cell, which could swallow rows.
type recordReader struct {
	csv       *csv.Reader
	separator rune
	rest      string // the text from the start of line
	line      int
	lastLine  int // of the last record
	cells     []value
}

func newRecordReader(text string, separator rune) *recordReader {
	r := csv.NewReader(strings.NewReader(text))
	r.Comma = separator
	r.FieldsPerRecord = -1
	r.LazyQuotes = true
	r.ReuseRecord = true
	r.TrimLeadingSpace = separator != '\t' // it would take empty cells for padding
	return &recordReader{csv: r, separator: separator, rest: text, line: 1}
}

// next returns a record, whose cells last until the next call. At the end it has none.
func (r *recordReader) next() (record, *fault) {
	for {
		fields, err := r.csv.Read()
		if err != nil {
			return record{}, nil // with lazy quotes and text in memory, that is the end
		}
		rec, bad := r.recordOf(fields)
		if bad != nil {
			return record{}, bad
		}
		if rec.filled > 0 {
			rec.afterGap = int(rec.at().line) > r.lastLine+1
			r.lastLine = r.line + strings.Count(fields[len(fields)-1], "\n")
			return rec, nil
		}
	}
}

func (r *recordReader) recordOf(fields []string) (record, *fault) {
	rec := record{cells: r.cells[:0]}
	offset, column := 0, 1 // of the last cell, in its line
	for i, field := range fields {
		line, byteColumn := r.csv.FieldPos(i)
		for ; r.line < line; r.line++ {
			_, r.rest, _ = strings.Cut(r.rest, "\n")
			offset, column = 0, 1
		}
		start := min(byteColumn-1, len(r.rest))
		column += utf8.RuneCountInString(r.rest[offset:start])
		offset = start
		cell := value{kind: scalar, at: place{int32(line), int32(column)}, text: trim(field)}
		written, isQuoted := strings.CutPrefix(r.rest[offset:], `"`)
		cell.isQuoted = isQuoted
		if isQuoted && !r.isClosed(field, written) {
			return rec, cell.faultf(`end the cell with a quote just before the separator, and write "" `+
				"for a quote inside it", "the quote that opens this cell is not closed where the cell ends")
		}
		rec.cells = append(rec.cells, cell)
		if cell.text != "" {
			rec.filled++
			rec.width = i + 1
		}
	}
	r.cells = rec.cells
	return rec, nil
}

// isClosed reports whether a field is written as a strict reader would have it, and does not
// reach from one ditto mark to the next.
func (r *recordReader) isClosed(field, written string) bool {
	separator := string(r.separator)
	isDitto := hasPrefix(field, "\n", separator) && strings.HasSuffix(field, separator) &&
		strings.Contains(field, "\n")
	after, isSame := strings.CutPrefix(written, strings.ReplaceAll(field, `"`, `""`))
	return isSame && strings.HasPrefix(after, `"`) && !isDitto
}
