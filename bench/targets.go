package main

import (
	"fmt"
	"math"
	"slices"
)

// The places of subjects in their parts.
const (
	interlock, opa, cerbos, floor = 0, 1, 2, 3
	small, large                  = 0, 1
)

// A ratio is one subject's figure over another's, in the same part.
type ratio struct {
	part     string
	callers  int
	figure   func(round) float64
	of, over int
}

var (
	overOPA    = ratio{"peers", 64, round.throughput, interlock, opa}
	overCerbos = ratio{"peers", 64, round.throughput, interlock, cerbos}
	overFloor  = ratio{"peers", 64, round.throughput, interlock, floor}
)

const atLeast, atMost = "at least", "at most"

// The cost of a decision is the inverse of the throughput.
var targets = []struct {
	name  string
	ratio ratio
	side  string
	bound float64
}{
	{"throughput at 64 callers, over OPA's", overOPA, atLeast, 2},
	{"throughput at 64 callers, over Cerbos's", overCerbos, atLeast, 2.5},
	{"throughput at 64 callers, over the floor's", overFloor, atLeast, 0.4},
	{"p99 at 64 callers, over OPA's", ratio{"peers", 64, round.p99, interlock, opa}, atMost, 0.5},
	{"p99 at 64 callers, over Cerbos's", ratio{"peers", 64, round.p99, interlock, cerbos}, atMost, 0.5},
	{"p50 at 1 caller, over Cerbos's", ratio{"peers", 1, round.p50, interlock, cerbos}, atMost, 1},
	{"memory at 64 callers, over Cerbos's", ratio{"peers", 64, round.resident, interlock, cerbos}, atMost, 1},
	{"cost of ten times the runbooks, at 64 callers", ratio{"runbooks", 64, round.throughput, small, large}, atMost, 1.5},
	{"cost of ten times the ledger, at 64 callers", ratio{"ledger", 64, round.throughput, small, large}, atMost, 1.5},
}

// value returns a ratio of medians, if the run measured it.
func (r *report) value(q ratio) (value float64, measured bool) {
	for _, c := range r.Parts {
		if c.Name == q.part && slices.Contains(c.Callers, q.callers) {
			return c.Series[q.of].median(q.callers, q.figure) / c.Series[q.over].median(q.callers, q.figure), true
		}
	}
	return 0, false
}

func (r *report) targetRows() (rows [][]string) {
	for _, t := range targets {
		value, measured := r.value(t.ratio)
		if !measured {
			continue
		}
		outcome := "missed"
		if t.side == atLeast && value >= t.bound || t.side == atMost && value <= t.bound {
			outcome = "met"
		}
		rows = append(rows, []string{t.name, fmt.Sprintf("%.3f", value), fmt.Sprint(t.side, " ", t.bound), outcome})
	}
	return rows
}

// headline rounds down, so that a near miss does not read as the target.
func (r *report) headline() string {
	if _, measured := r.value(overOPA); !measured {
		return ""
	}
	down := func(q ratio, scale float64) float64 {
		value, _ := r.value(q)
		return math.Floor(value*scale) / scale
	}
	return fmt.Sprintf("\n64 callers: %.1fx OPA, %.1fx Cerbos, %.2fx floor\n", down(overOPA, 10), down(overCerbos, 10), down(overFloor, 100))
}
