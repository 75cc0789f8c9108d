package main

import (
	"context"
	"fmt"
	"log"

	"github.com/google/uuid"

	"example.com/interlock/bench/internal/engine"
	"example.com/interlock/bench/internal/load"
	"example.com/interlock/bench/internal/mix"
	"example.com/interlock/internal/requestid"
)

var (
	partNames = []string{"peers", "long-run", "clients", "core", "runbooks", "ledger", "postgres"}
	parts     = map[string]func(context.Context, *bench) (part, error){
		"peers":    peersPart,
		"long-run": longRunPart,
		"clients":  clientsPart,
		"core":     corePart,
		"runbooks": runbooksPart,
		"ledger":   ledgerPart,
		"postgres": postgresPart,
	}
)

func peersPart(_ context.Context, b *bench) (part, error) {
	return b.part("Interlock and its peers",
		b.interlock("Interlock", engine.Deployment{Pack: b.mars}),
		subject{name: "OPA", start: b.launcher.OPA},
		subject{name: "Cerbos", start: b.launcher.Cerbos},
		subject{name: "floor", start: b.launcher.Floor, allowsAll: true},
	), nil
}

// longRunPart has a run for each case, so it takes few cases, and its warm-up
// makes the runs long.
func longRunPart(_ context.Context, b *bench) (part, error) {
	pack, err := b.mars.WithoutTurnLimit()
	if err != nil {
		return part{}, err
	}
	p := b.part(fmt.Sprintf("A decision in a run that has made %d or more", b.LongRun),
		b.interlock("one call", engine.Deployment{Pack: pack}),
		b.interlock("long run", engine.Deployment{Pack: pack, OpenRuns: true}),
	)
	p.cases = p.cases[:max(64, b.mostCallers())]
	p.warmUp.Calls = len(p.cases) * b.LongRun
	return p, nil
}

// clientsPart opens a run for each case, so it does not take them all. It does give
// each caller several: with one, a caller that is denied would never wait for an
// outcome, and denials would be more than their share of the decisions.
func clientsPart(_ context.Context, b *bench) (part, error) {
	pack, err := b.mars.WithoutTurnLimit()
	if err != nil {
		return part{}, err
	}
	p := b.part("As the clients call: in open runs, where a decision and its outcome count as one",
		b.interlock("one call", engine.Deployment{Pack: pack}),
		b.client("request ids", pack, engine.Habits{RequestID: requestid.New}),
		b.client("and outcomes", pack, engine.Habits{RequestID: requestid.New, Outcomes: true}),
		b.client("random ids", pack, engine.Habits{RequestID: uuid.NewString, Outcomes: true}),
	)
	p.cases = p.cases[:max(512, b.mostCallers())]
	p.warmUp.Calls = len(p.cases)
	return p, nil
}

func corePart(_ context.Context, b *bench) (part, error) {
	start := func(_ context.Context, _ string, cases []mix.Case) (engine.Engine, error) {
		return engine.Core(b.mars, cases)
	}
	p := b.part("The pure core, in process", subject{name: "core", start: start})
	p.callers = []int{1}
	return p, nil
}

func runbooksPart(_ context.Context, b *bench) (part, error) {
	p := b.part("Ten times the runbooks")
	for _, n := range []int{100, 1000} {
		pack, err := b.mars.WithRunbooks(n)
		if err != nil {
			return p, err
		}
		name := fmt.Sprint(n, " runbooks")
		p.subjects = append(p.subjects, b.interlock(name, engine.Deployment{Pack: pack}))
	}
	return p, nil
}

// ledgerPart counts calls, not time: a few seconds of decisions would double the
// small ledger. A warm-up and a round add about a third to it.
func ledgerPart(ctx context.Context, b *bench) (part, error) {
	p := b.part("Ten times the ledger")
	p.callers = []int{b.mostCallers()}
	p.warmUp = load.Span{Calls: b.SmallLedger / 25}
	p.round = load.Span{Calls: b.SmallLedger / 10}
	for _, events := range []int{b.SmallLedger, 10 * b.SmallLedger} {
		log.Printf("ledger: filling one with %d events", events)
		dir, err := newDir(b.dir)
		if err != nil {
			return p, err
		}
		held, err := b.launcher.Fill(ctx, dir, b.cases, b.mars, events)
		if err != nil {
			return p, err
		}
		deployment := engine.Deployment{Pack: b.mars, Ledger: dir}
		p.subjects = append(p.subjects, b.interlock(fmt.Sprint(held, " events"), deployment))
	}
	return p, nil
}

func postgresPart(_ context.Context, b *bench) (part, error) {
	return b.part("PostgreSQL, whose CPU is counted but not its memory or writes",
		b.interlock("SQLite", engine.Deployment{Pack: b.mars}),
		b.interlock("1 replica", engine.Deployment{Pack: b.mars, Replicas: 1}),
		b.interlock("3 replicas", engine.Deployment{Pack: b.mars, Replicas: 3}),
	), nil
}
