package main

import (
	"context"
	"os"
	"path/filepath"

	"example.com/interlock/bench/internal/engine"
	"example.com/interlock/bench/internal/load"
	"example.com/interlock/bench/internal/mix"
)

// A bench is what every part is made from.
type bench struct {
	settings
	lab   engine.Lab
	dir   string // holds all that the engines write
	mars  mix.Pack
	cases []mix.Case
}

func newBench(s settings) (b *bench, err error) {
	b = &bench{settings: s, lab: engine.Lab{GOGC: s.GOGC, GOMAXPROCS: s.GOMAXPROCS}, cases: mix.Cases(s.Cases, s.Seed)}
	if b.mars, err = mix.Mars(); err != nil {
		return nil, err
	}
	// Each server runs in a folder of its own, where a relative path would be lost.
	var scratch string
	for into, path := range map[*string]string{&b.lab.Bin: s.Bin, &b.lab.Postgres: s.Postgres, &scratch: s.Scratch} {
		if *into, err = filepath.Abs(path); err != nil {
			return nil, err
		}
	}
	b.dir, err = newDir(scratch)
	return b, err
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
		title: title, subjects: subjects, cases: b.cases, callers: b.Callers,
		warmUp: load.Span{Time: b.WarmUp, Calls: len(b.cases)}, round: load.Span{Time: b.Round},
	}
}

func (b *bench) interlock(name string, d engine.Deployment) subject {
	return subject{name: name, start: func(ctx context.Context, dir string, cases []mix.Case) (engine.Engine, error) {
		return b.lab.Interlock(ctx, dir, cases, d)
	}}
}
