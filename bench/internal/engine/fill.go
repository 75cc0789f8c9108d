package engine

import (
	"context"
	"errors"
	"fmt"
	"os/exec"

	"example.com/interlock/bench/internal/load"
	"example.com/interlock/bench/internal/mix"
)

const (
	fillCallers = 256    // enough for large commits, and within --max-calls
	fillStep    = 50_000 // calls: few enough that a slow machine is not taken to have hung
)

// Fill makes a ledger in dir by deciding the cases until it holds at least so
// many events, and returns how many it holds.
func (l Launcher) Fill(
	ctx context.Context, dir string, cases []mix.Case, pack mix.Pack, events int,
) (held int, err error) {
	e, err := l.interlock(ctx, dir, cases, Deployment{Pack: pack})
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, e.Stop()) }()
	want := mix.Verdicts(cases)
	for e.counter.events < events {
		// A decision leaves up to three events, so the count closes in from below.
		calls := min(fillStep, (events-e.counter.events)/3+1)
		callers := min(fillCallers, calls, len(cases))
		if _, err := load.Run(ctx, e, want, callers, load.Span{Calls: calls}); err != nil {
			return 0, err
		}
		if err := e.counter.catchUp(ctx); err != nil {
			return 0, err
		}
	}
	return e.counter.events, nil
}

// copyData keeps the modes of the keys, which os.CopyFS would open to others.
func copyData(to, from string) error {
	if output, err := exec.Command("cp", "-a", from, to).CombinedOutput(); err != nil {
		return fmt.Errorf("cp: %w\n%s", err, output)
	}
	return nil
}
