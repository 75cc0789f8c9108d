package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"example.com/interlock/bench/internal/engine"
	"example.com/interlock/bench/internal/load"
	"example.com/interlock/bench/internal/mix"
)

// A bench is what every part is made from.
type bench struct {
	settings
	launcher engine.Launcher
	dir      string // holds all that the engines write
	mars     mix.Pack
	cases    []mix.Case
}

func newBench(s settings) (*bench, error) {
	mars, err := mix.Mars()
	if err != nil {
		return nil, err
	}
	// Each server runs in a folder of its own, where a relative path would be lost.
	bin, binErr := filepath.Abs(s.Bin)
	postgres, postgresErr := filepath.Abs(s.Postgres)
	scratch, scratchErr := filepath.Abs(s.Scratch)
	if err := errors.Join(binErr, postgresErr, scratchErr); err != nil {
		return nil, err
	}
	if s.Profiles != "" {
		if s.Profiles, err = filepath.Abs(s.Profiles); err != nil {
			return nil, err
		}
	}
	dir, err := newDir(scratch)
	if err != nil {
		return nil, err
	}
	return &bench{
		settings: s,
		launcher: engine.Launcher{
			Bin:        bin,
			Postgres:   postgres,
			Profiles:   s.Profiles,
			GOGC:       s.GOGC,
			GOMAXPROCS: s.GOMAXPROCS,
		},
		dir:   dir,
		mars:  mars,
		cases: mix.Cases(s.Cases, s.Seed),
	}, nil
}

// newDir makes a folder that PostgreSQL, as another user, can pass through.
func newDir(parent string) (string, error) {
	dir, err := os.MkdirTemp(parent, "bench")
	if err != nil {
		return "", err
	}
	return dir, os.Chmod(dir, 0o711)
}

// A part is subjects that take turns under one load. The first is the one that
// the others are compared with.
type part struct {
	title         string
	subjects      []subject
	cases         []mix.Case
	callers       []int
	warmUp, round load.Span
}

// A subject is an engine in one configuration.
type subject struct {
	name      string
	start     func(ctx context.Context, dir string, cases []mix.Case) (engine.Engine, error)
	allowsAll bool
}

// part returns one under the usual load, whose warm-up reaches every case.
func (b *bench) part(title string, subjects ...subject) part {
	return part{
		title:    title,
		subjects: subjects,
		cases:    b.cases,
		callers:  b.Callers,
		warmUp:   load.Span{Time: b.WarmUp, Calls: len(b.cases)},
		round:    load.Span{Time: b.Round},
	}
}

func (b *bench) interlock(name string, d engine.Deployment) subject {
	start := func(ctx context.Context, dir string, cases []mix.Case) (engine.Engine, error) {
		return b.launcher.Interlock(ctx, dir, cases, d)
	}
	return subject{name: name, start: start}
}

func (b *bench) client(name string, pack mix.Pack, habits engine.Habits) subject {
	start := func(ctx context.Context, dir string, cases []mix.Case) (engine.Engine, error) {
		return b.launcher.Client(ctx, dir, cases, pack, habits)
	}
	return subject{name: name, start: start}
}
