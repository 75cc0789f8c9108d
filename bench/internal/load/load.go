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

// hangTimeout is how long past its time a run may take before it counts as hung.
const hangTimeout = 10 * time.Minute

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
	hang := time.AfterFunc(span.Time+hangTimeout, func() {
		cancel(errors.New("the engine has hung"))
	})
	defer hang.Stop()
	group, calling := errgroup.WithContext(ctx)

	connected := make([]Caller, callers)
	for n := range connected {
		call, err := target.Caller(calling, n)
		if err != nil {
			return Result{}, err
		}
		connected[n] = call
	}

	latencies := make([][]time.Duration, callers)
	s := schedule{
		want:    want,
		callers: callers,
		span:    Span{Time: span.Time, Calls: (span.Calls + callers - 1) / callers},
		start:   time.Now(),
	}
	for n, call := range connected {
		group.Go(func() (err error) {
			latencies[n], err = s.run(n, call)
			return err
		})
	}
	err := group.Wait()
	elapsed := time.Since(s.start)
	if err != nil {
		return Result{}, errors.Join(context.Cause(ctx), err)
	}
	all := slices.Concat(latencies...)
	slices.Sort(all)
	return Result{
		Calls:   len(all),
		Elapsed: elapsed,
		P50:     percentile(all, 50),
		P99:     percentile(all, 99),
	}, nil
}

// A schedule is what the callers of one run have in common.
type schedule struct {
	want    []bool
	callers int
	span    Span // of each caller
	start   time.Time
}

// run has the nth caller go round its own cases, and returns how long each call took.
func (s schedule) run(n int, call Caller) ([]time.Duration, error) {
	var latencies []time.Duration
	i := n
	elapsed := time.Since(s.start)
	for elapsed < s.span.Time || len(latencies) < s.span.Calls {
		allowed, err := call(i)
		if err != nil {
			return nil, fmt.Errorf("case %d: %w", i, err)
		}
		if allowed != s.want[i] {
			return nil, fmt.Errorf("case %d: wrong verdict: allowed is %t, and must be %t",
				i, allowed, s.want[i])
		}
		now := time.Since(s.start)
		latencies = append(latencies, now-elapsed)
		elapsed = now
		i += s.callers
		if i >= len(s.want) {
			i = n
		}
	}
	return latencies, nil
}
