package dataset

import (
	"fmt"
	"slices"
	"strings"

	"example.com/interlock/internal/packspec"
)

// A sheet is a CSV file with a header.
type sheet struct {
	header
	key       int
	fields    []int // the column of each declared field
	notations []notation
}

func (b *builder) readSheet(text string, separators []rune) {
	names := append([]string{b.spec.Key}, packspec.Names(b.spec.Fields)...)
	h, bad := findHeader(text, separators, names)
	indexes := make([]int, len(names))
	for i := 0; bad == nil && i < len(names); i++ {
		indexes[i], bad = h.index(names[i])
	}
	if bad == nil {
		bad = h.checkTitles(indexes[0], b.needsMoreThanKey())
	}
	if bad != nil {
		b.stop(bad)
		return
	}
	s := sheet{h, indexes[0], indexes[1:], make([]notation, len(b.columns))}
	for i := range s.notations {
		s.notations[i].prefersPoint = h.rows.separator == ','
	}
	b.eachRecord(h.rows, func(rec record) *fault { return b.addRecord(&s, rec) })
}

func (b *builder) needsMoreThanKey() bool {
	return slices.ContainsFunc(b.columns, func(c column) bool {
		return !c.Optional && c.name != b.spec.Key
	})
}

func (b *builder) addRecord(s *sheet, rec record) *fault {
	if s.isRepeatedBy(rec) {
		return nil
	}
	if bad := s.checkShape(rec); bad != nil {
		return bad
	}
	for i, c := range b.columns {
		cell, bad := fieldCell(rec.cells[s.fields[i]], c.Kind, &s.notations[i])
		if bad != nil {
			return bad.in(c.name)
		}
		b.cells[i] = cell
	}
	return b.addCell(rec.cells[s.key])
}

// checkShape refuses a row whose cells may not be under their names.
func (s *sheet) checkShape(rec record) *fault {
	if len(rec.cells) < s.width || len(rec.cells) > len(s.cells) && s.width > 1 || rec.width > s.width {
		message := fmt.Sprintf("the row has %s, and the header has %s",
			countOf(len(rec.cells)), countOf(s.width))
		return &fault{rec.at(), message, "give every column a name and every row a cell for each; " +
			"quote a cell that holds the separator, and delete notes and totals"}
	}
	key := rec.cells[s.key]
	switch {
	case key.text == "":
		return key.faultf("fill it in, or delete the row if it holds totals or a note",
			"the row has no %s", s.cells[s.key])
	case s.width == 1 && hasBareSeparator(key):
		return key.faultf("name every column in the header, or quote the cell",
			"%s looks like several columns", key)
	case rec.afterGap && rec.filled == 1 && s.filled > 1 && strings.Contains(key.text, " "):
		return key.faultf("delete it; if it is a key, delete the empty row above it",
			"%s looks like a note below the table", key)
	}
	return nil
}

func countOf(cells int) string {
	if cells == 1 {
		return "1 cell"
	}
	return fmt.Sprintf("%d cells", cells)
}
