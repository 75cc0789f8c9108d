package dataset

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"example.com/interlock/internal/document"
)

// maxTitleRows is how far down the header may be.
const maxTitleRows = 50

// A header is a row of a CSV file, taken as the names of its columns.
type header struct {
	record
	rows    *recordReader // at the row below
	above   []record
	missing []string // the declared columns that it does not name
}

// findHeader returns the row that names the declared columns, under whichever separator.
func findHeader(text string, separators []rune, names []string) (header, *fault) {
	var best header
	var firstFault *fault
	for _, separator := range separators {
		h, bad := bestHeader(newRecordReader(text, separator), names)
		if h.isBetterThan(best) {
			best, firstFault = h, bad
		} else if best.cells == nil && firstFault == nil {
			firstFault = bad
		}
	}
	switch {
	case best.cells != nil && best.missing == nil:
		return best, nil
	case firstFault != nil:
		return best, firstFault
	case best.cells == nil:
		return best, &fault{place{1, 1}, "the file has no header",
			document.Choices("even with no rows, its first line must name the columns", names)}
	}
	var found []string
	for _, cell := range best.cells[:best.width] {
		found = append(found, cell.String())
	}
	return best, &fault{best.at(), "the header has no column " + quote(best.missing[0]),
		document.Choices("a row must name every declared column; the nearest has", found)}
}

// bestHeader reads up to the first row that has all the names, or returns the nearest.
func bestHeader(rows *recordReader, names []string) (header, *fault) {
	var best header
	var above []record
	for range maxTitleRows + 1 {
		rec, bad := rows.next()
		if rec.cells == nil {
			return best, bad
		}
		rec.cells = slices.Clone(rec.cells)
		h := header{record: rec, rows: rows, above: above}
		for _, name := range names {
			if h.columnsNamed(name) == nil {
				h.missing = append(h.missing, name)
			}
		}
		if h.missing == nil {
			return h, nil
		}
		if h.isBetterThan(best) {
			best = h
		}
		above = append(above, rec)
	}
	return best, nil
}

func (h header) isBetterThan(other header) bool {
	switch {
	case h.cells == nil || other.cells == nil:
		return h.cells != nil
	case len(h.missing) != len(other.missing):
		return len(h.missing) < len(other.missing)
	case h.at().line != other.at().line:
		return h.at().line < other.at().line
	}
	return h.filled > other.filled
}

// columnsNamed returns the columns that may be meant by a name.
func (h header) columnsNamed(name string) []int {
	var found []int
	name = foldName(name)
	for i, cell := range h.cells {
		if foldName(cell.text) == name {
			found = append(found, i)
		}
	}
	return found
}

// foldName makes "Daily limit" the same as daily_limit.
func foldName(name string) string {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool {
		return r == '_' || r == '-' || unicode.IsSpace(r) || unicode.Is(unicode.Cf, r)
	})
	if len(words) == 0 {
		return name
	}
	return strings.Join(words, "_")
}

// index returns the one column that has a name.
func (h header) index(name string) (int, *fault) {
	found := h.columnsNamed(name)
	if len(found) > 1 {
		message := fmt.Sprintf("columns %d and %d are both named %s", found[0]+1, found[1]+1, quote(name))
		return 0, &fault{h.cells[found[1]].at, message, "rename or remove one of them"}
	}
	return found[0], nil
}

// checkTitles refuses a row above the header that may be data, as after a sheet was sorted
// together with its header.
func (h header) checkTitles(key int, needsMoreThanKey bool) *fault {
	for _, rec := range h.above {
		if key >= len(rec.cells) || rec.cells[key].text == "" {
			continue
		}
		first, cell := rec.cells[rec.first()].text, rec.cells[key]
		isLabel := isComment(first) || strings.HasSuffix(first, ":")
		isWords := strings.Contains(cell.text, " ") || !looksLikeID(cell.text)
		isApart := h.afterGap || rec.filled == 1 && needsMoreThanKey || len(rec.cells) < h.width
		if !isLabel && (!isWords || !isApart) {
			return cell.faultf("put the header first, or leave an empty row between a title and the header",
				"%s is above the header in line %d, and may be a key", cell, h.at().line)
		}
	}
	return nil
}

func looksLikeID(text string) bool { return strings.ContainsAny(text, "0123456789@./") }

// isRepeatedBy reports whether a row is the header again, as where two exports were joined.
// In a single column that could be a value.
func (h header) isRepeatedBy(rec record) bool {
	isSame := func(name, cell value) bool {
		return strings.EqualFold(name.text, strings.TrimPrefix(cell.text, "\ufeff"))
	}
	return h.filled > 1 && slices.EqualFunc(h.cells[:h.width], rec.cells[:rec.width], isSame)
}
