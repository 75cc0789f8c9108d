package main

import (
	"fmt"
	"math"
	"slices"
)

// The places of the subjects in the part "peers".
const (
	interlock = iota
	opa
	cerbos
	floor
)

// The places of the subjects in the parts "runbooks" and "ledger".
const (
	small = iota
	large
)

// The places of the subjects in the part "clients".
const (
	oneCall = iota
	requestIDs
	andOutcomes
)

// The places of the subjects in the part "postgres".
const (
	sqlite = iota
	oneReplica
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

	overOPAAt8 = ratio{"peers", 8, round.throughput, interlock, opa}

	p99OverOPA       = ratio{"peers", 64, round.p99, interlock, opa}
	p99OverCerbos    = ratio{"peers", 64, round.p99, interlock, cerbos}
	p50OverCerbos    = ratio{"peers", 1, round.p50, interlock, cerbos}
	memoryOverCerbos = ratio{"peers", 64, round.resident, interlock, cerbos}

	idsOverOneCall      = ratio{"clients", 64, round.throughput, requestIDs, oneCall}
	outcomesOverOneCall = ratio{"clients", 64, round.throughput, andOutcomes, oneCall}
	postgresOverSQLite  = ratio{"postgres", 64, round.throughput, oneReplica, sqlite}

	// The cost of a decision is the inverse of the throughput.
	costOfRunbooks = ratio{"runbooks", 64, round.throughput, small, large}
	costOfLedger   = ratio{"ledger", 64, round.throughput, small, large}
)

const (
	atLeast = "at least"
	atMost  = "at most"
)

// A target is a bound on a ratio.
type target struct {
	name  string
	ratio ratio
	side  string
	bound float64
}

var targets = []target{
	{"throughput at 64 callers, over OPA's", overOPA, atLeast, 2.5},
	{"throughput at 64 callers, over Cerbos's", overCerbos, atLeast, 3},
	{"throughput at 64 callers, over the floor's", overFloor, atLeast, 0.5},
	{"throughput at 8 callers, over OPA's", overOPAAt8, atLeast, 1.2},
	{"p99 at 64 callers, over OPA's", p99OverOPA, atMost, 0.5},
	{"p99 at 64 callers, over Cerbos's", p99OverCerbos, atMost, 0.5},
	{"p50 at 1 caller, over Cerbos's", p50OverCerbos, atMost, 1},
	{"memory at 64 callers, over Cerbos's", memoryOverCerbos, atMost, 1},
	{"throughput with request ids at 64 callers, over one call's", idsOverOneCall, atLeast, 0.9},
	{"throughput with outcomes too at 64 callers, over one call's", outcomesOverOneCall, atLeast, 0.9},
	{"throughput on PostgreSQL at 64 callers, over SQLite's", postgresOverSQLite, atLeast, 0.7},
	{"cost of ten times the runbooks, at 64 callers", costOfRunbooks, atMost, 1.5},
	{"cost of ten times the ledger, at 64 callers", costOfLedger, atMost, 1.5},
}

func (t target) metBy(value float64) bool {
	if t.side == atLeast {
		return value >= t.bound
	}
	return value <= t.bound
}

// value returns a ratio of medians, if the run measured it.
func (r *report) value(q ratio) (value float64, measured bool) {
	for _, c := range r.Parts {
		if c.Name == q.part && slices.Contains(c.Callers, q.callers) {
			of := c.Series[q.of].median(q.callers, q.figure)
			over := c.Series[q.over].median(q.callers, q.figure)
			return of / over, true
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
		if t.metBy(value) {
			outcome = "met"
		}
		bound := fmt.Sprint(t.side, " ", t.bound)
		rows = append(rows, []string{t.name, fmt.Sprintf("%.3f", value), bound, outcome})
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
	return fmt.Sprintf("\n64 callers: %.1fx OPA, %.1fx Cerbos, %.2fx floor\n",
		down(overOPA, 10), down(overCerbos, 10), down(overFloor, 100))
}
