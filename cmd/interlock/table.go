package main

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"example.com/interlock/internal/safetext"
)

// printTable aligns rows of cells, with a dash for one that is empty.
func printTable(w io.Writer, rows [][]string) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i, cell := range row {
			row[i] = cmp.Or(safetext.Line(cell), "-")
		}
		_, _ = fmt.Fprintln(table, strings.Join(row, "\t")) // Flush has the error
	}
	return table.Flush()
}

// timeCell is empty for a time that is not set.
func timeCell(t *timestamppb.Timestamp) string {
	if t == nil {
		return ""
	}
	return t.AsTime().Format(time.RFC3339)
}
