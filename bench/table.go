package main

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
)

var columns = []struct {
	heading, format string
	figure          func(round) float64
}{
	{"p50 ms", "%.2f", round.p50},
	{"p99 ms", "%.2f", round.p99},
	{"RSS MiB", "%.0f", round.resident},
	{"anon MiB", "%.0f", round.anonymous},
	{"server µs", "%.0f", round.serverCPU},
	{"caller µs", "%.0f", round.callerCPU},
	{"written B", "%.0f", round.written},
}

const legend = "Spread is the range of the rounds' throughput, " +
	"and relative is throughput over the first engine's.\n" +
	"Memory is the peak, and anon its part that is no mapped file. " +
	"CPU time and writes are per decision.\n"

func (r *report) String() string {
	var out strings.Builder
	h := r.Hardware
	s := r.Settings
	fmt.Fprintf(&out, "\n%s, %d cores, %s, %s\n", h.CPU, h.Cores, h.Kernel, h.FileSystem)
	fmt.Fprintf(&out, "Interlock %s; OPA %s; Cerbos %s\n",
		r.Versions["interlock"], r.Versions["opa"], r.Versions["cerbos"])
	fmt.Fprintf(&out, "Medians of %d × %v, over %d incidents, with GOGC=%d GOMAXPROCS=%d. ",
		s.Rounds, s.Round, s.Cases, s.GOGC, s.GOMAXPROCS)
	fmt.Fprintf(&out, "Raw rounds: %s\n", s.JSON)
	out.WriteString(legend)
	for _, c := range r.Parts {
		fmt.Fprintf(&out, "\n%s\n%s%s", c.Title, align(c.rows()), c.records())
	}
	if s.Quick {
		out.WriteString("\nEvery verdict was right. " +
			"The rounds of --quick are too short for their figures to mean anything.\n")
	}
	if rows := r.targetRows(); rows != nil {
		fmt.Fprintf(&out, "\nTargets\n%s", align(rows))
	}
	return out.String() + r.headline()
}

func (c comparison) rows() [][]string {
	headings := []string{"callers", "engine", "per second", "spread", "relative"}
	for _, column := range columns {
		headings = append(headings, column.heading)
	}
	rows := [][]string{headings}
	for _, callers := range c.Callers {
		for _, s := range c.Series {
			rows = append(rows, c.row(s, callers))
		}
	}
	return rows
}

func (c comparison) row(s series, callers int) []string {
	rates := s.values(callers, round.throughput)
	rate := s.median(callers, round.throughput)
	spreadPercent := 100 * (slices.Max(rates) - slices.Min(rates)) / rate
	relative := rate / c.Series[0].median(callers, round.throughput)
	row := []string{
		fmt.Sprint(callers),
		s.Name,
		fmt.Sprintf("%.0f", rate),
		fmt.Sprintf("%.0f%%", spreadPercent),
		fmt.Sprintf("%.2f", relative),
	}
	for _, column := range columns {
		row = append(row, fmt.Sprintf(column.format, s.median(callers, column.figure)))
	}
	return row
}

func (c comparison) records() string {
	var counts []string
	for _, s := range c.Series {
		if s.Recorded > 0 {
			counts = append(counts, fmt.Sprintf("%s: %d", s.Name, s.Recorded))
		}
	}
	if counts == nil {
		return ""
	}
	return "  Every decision is in its ledger or log. " + strings.Join(counts, "; ") + "\n"
}

func align(rows [][]string) string {
	var out strings.Builder
	w := tabwriter.NewWriter(&out, 0, 0, 2, ' ', tabwriter.AlignRight)
	for _, row := range rows {
		_, _ = fmt.Fprintln(w, strings.Join(row, "\t")+"\t") // a Builder takes every write
	}
	_ = w.Flush()
	return out.String()
}
