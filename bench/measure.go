package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"slices"
	"syscall"

	"example.com/interlock/bench/internal/engine"
	"example.com/interlock/bench/internal/load"
	"example.com/interlock/bench/internal/mix"
)

// measure gives each subject a turn in each round, and a different one goes first.
func (b *bench) measure(ctx context.Context, name string, p part) (comparison, error) {
	c := comparison{Name: name, Title: p.title, Callers: p.callers}
	for _, s := range p.subjects {
		c.Series = append(c.Series, series{Name: s.name})
	}
	for n := range b.Rounds {
		for turn := range p.subjects {
			i := (n + turn) % len(p.subjects)
			log.Printf("%s: round %d of %d: %s", name, n+1, b.Rounds, p.subjects[i].name)
			if err := b.turn(ctx, p, p.subjects[i], &c.Series[i]); err != nil {
				return c, fmt.Errorf("%s: %w", p.subjects[i].name, err)
			}
		}
	}
	return c, nil
}

// turn starts a subject, warms it up, measures it with each number of callers,
// and checks its log. No engine outlasts its turn, so none compacts or collects
// in another's, and every round begins from the same state.
func (b *bench) turn(ctx context.Context, p part, s subject, into *series) (err error) {
	dir, err := newDir(b.dir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	e, err := s.start(ctx, dir, p.cases)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, e.Stop()) }()
	syscall.Sync() // or this turn's commits would wait for the writes that set it up

	want := mix.Verdicts(p.cases)
	if s.allowsAll {
		want = slices.Repeat([]bool{true}, len(want))
	}
	warmUp, err := load.Run(ctx, e, want, slices.Max(p.callers), p.warmUp)
	if err != nil {
		return err
	}
	answered := warmUp.Calls
	for _, callers := range p.callers {
		r, err := newRound(ctx, e, want, callers, p.round)
		if err != nil {
			return err
		}
		into.Rounds = append(into.Rounds, r)
		answered += r.Decisions
	}

	recorder, ok := e.(engine.Recorder)
	if !ok {
		return nil
	}
	recorded, err := recorder.Recorded(ctx)
	if err != nil {
		return err
	}
	if recorded != answered {
		return fmt.Errorf("it answered %d calls, and recorded %d decisions", answered, recorded)
	}
	into.Recorded += recorded
	return nil
}
