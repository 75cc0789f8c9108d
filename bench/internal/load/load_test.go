package load

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

type fake Caller

func (f fake) Caller(context.Context, int) (Caller, error) { return Caller(f), nil }

func TestAsManyCallsAsCasesReachEveryCase(t *testing.T) {
	var seen [100]atomic.Int32
	engine := fake(func(i int) (bool, error) {
		seen[i].Add(1)
		return false, nil
	})
	got, err := Run(t.Context(), engine, make([]bool, len(seen)), 8, Span{Calls: len(seen)})
	if err != nil {
		t.Fatal(err)
	}
	calls := 0
	for i := range seen {
		calls += int(seen[i].Load())
		if seen[i].Load() == 0 {
			t.Errorf("case %d was not sent", i)
		}
	}
	if got.Calls != calls {
		t.Errorf("counted %d calls of %d", got.Calls, calls)
	}
}

func TestOneBadReplyFailsTheRun(t *testing.T) {
	for want, engine := range map[string]fake{
		"case 41: wrong verdict": func(i int) (bool, error) { return i == 41, nil },
		"case 7: refused": func(i int) (bool, error) {
			if i == 7 {
				return false, errors.New("refused")
			}
			return false, nil
		},
	} {
		_, err := Run(t.Context(), engine, make([]bool, 64), 8, Span{Calls: 64})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestPercentile(t *testing.T) {
	for _, c := range []struct{ n, p, want int }{
		{1, 50, 1},
		{1, 99, 1},
		{4, 50, 2},
		{5, 50, 3},
		{10, 99, 10},
		{100, 99, 99},
		{1000, 99, 990},
	} {
		times := make([]time.Duration, c.n)
		for i := range times {
			times[i] = time.Duration(i + 1)
		}
		if got := percentile(times, c.p); got != time.Duration(c.want) {
			t.Errorf("p%d of 1 to %d is %d, want %d", c.p, c.n, got, c.want)
		}
	}
}

func TestMedian(t *testing.T) {
	for want, values := range map[float64][]float64{7: {7}, 2: {90, 1, 2}, 2.5: {4, 1, 3, 2}} {
		if got := Median(values); got != want {
			t.Errorf("the median of %v is %v, want %v", values, got, want)
		}
	}
}
