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
	fillers  = 256    // callers: enough for large commits, and within --max-calls
	fillStep = 50_000 // calls: few enough that a slow machine is not taken to have hung
)

// Fill makes a ledger in dir by deciding the cases until it holds at least so
// many events, and returns how many it holds.
func (l Lab) Fill(ctx context.Context, dir string, cases []mix.Case, pack mix.Pack, events int) (held int, err error) {
	e, err := l.interlock(ctx, dir, cases, Deployment{Pack: pack})
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, e.Stop()) }()
	for want := mix.Verdicts(cases); e.trace.events < events; {
		// A decision leaves up to three events, so the count closes in from below.
		calls := min(fillStep, (events-e.trace.events)/3+1)
		if _, err := load.Run(ctx, e, want, min(fillers, calls, len(cases)), load.Span{Calls: calls}); err != nil {
			return 0, err
		}
		if err := e.trace.catchUp(ctx); err != nil {
			return 0, err
		}
	}
	return e.trace.events, nil
}

// copyData keeps the modes of the keys, which os.CopyFS would open to others.
func copyData(to, from string) error {
	if output, err := exec.Command("cp", "-a", from, to).CombinedOutput(); err != nil {
		return fmt.Errorf("cp: %w\n%s", err, output)
	}
	return nil
}
