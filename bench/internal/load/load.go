// Package load drives an engine with closed-loop callers, times each call and
// checks each verdict. It knows no protocol.
package load

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
)

// patience is how long past its time a run may take before it counts as hung.
const patience = 10 * time.Minute

// A Caller has an engine decide the ith case.
type Caller func(i int) (allowed bool, err error)

// A Target is an engine that has its cases ready.
type Target interface {
	// Caller connects the nth caller, for as long as ctx lasts.
	Caller(ctx context.Context, n int) (Caller, error)
}

// A Span is how long a run goes on: until it has both lasted the time and made the calls.
type Span struct {
	Time  time.Duration
	Calls int
}

// A Result is what the callers saw.
type Result struct {
	Calls    int
	Elapsed  time.Duration
	P50, P99 time.Duration
}

// Run has callers go round the cases, whose verdicts are want, and stops at the
// first error or wrong verdict. No two callers share a case, so there must be
// no fewer cases than callers.
func Run(ctx context.Context, target Target, want []bool, callers int, span Span) (Result, error) {
	// A deadline would travel with each gRPC call, and cost only those servers a timer.
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer time.AfterFunc(span.Time+patience, func() { cancel(errors.New("the engine has hung")) }).Stop()
	group, calling := errgroup.WithContext(ctx)

	connected := make([]Caller, callers)
	for n := range connected {
		var err error
		if connected[n], err = target.Caller(calling, n); err != nil {
			return Result{}, err
		}
	}

	took, share := make([][]time.Duration, callers), (span.Calls+callers-1)/callers
	start := time.Now()
	for n, call := range connected {
		group.Go(func() error {
			for i, last := n, time.Since(start); last < span.Time || len(took[n]) < share; {
				switch allowed, err := call(i); {
				case err != nil:
					return fmt.Errorf("case %d: %w", i, err)
				case allowed != want[i]:
					return fmt.Errorf("case %d: wrong verdict: allowed is %t, and must be %t", i, allowed, want[i])
				}
				now := time.Since(start)
				took[n], last = append(took[n], now-last), now
				if i += callers; i >= len(want) {
					i = n
				}
			}
			return nil
		})
	}
	err := group.Wait()
	elapsed := time.Since(start)
	if err != nil {
		return Result{}, errors.Join(context.Cause(ctx), err)
	}
	all := slices.Concat(took...)
	slices.Sort(all)
	return Result{Calls: len(all), Elapsed: elapsed, P50: percentile(all, 50), P99: percentile(all, 99)}, nil
}
