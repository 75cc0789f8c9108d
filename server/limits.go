package server

import (
	"context"
	"fmt"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
)

// Limits bound what callers may ask of a server. A zero field sets no limit.
type Limits struct {
	// Rate is the calls a second that one caller may make on this replica. It may
	// make a second's worth at once. Those of an operator or an auditor count only
	// where it acts as an agent.
	Rate float64
	// OpenRuns and PendingApprovals are what one caller may have in the ledger.
	OpenRuns, PendingApprovals int
	// Watchers is the watches and waits that one caller may have open on this replica.
	Watchers int
	// Calls is how many other calls this replica works on at once. All callers
	// share them, and none can take more than half.
	Calls int
}

// requestBytes bounds the requests that are decoded and at work, in their wire size.
const requestBytes = 16 * pb.MaxRequestBytes

func (l Limits) limiter() *rate.Limiter {
	if l.Rate <= 0 {
		return nil
	}
	return rate.NewLimiter(rate.Limit(l.Rate), int(math.Ceil(min(l.Rate, math.MaxInt32))))
}

// usage is what one caller has of this replica.
type usage struct {
	rate         *rate.Limiter // nil for no limit
	calls, bytes int           // guarded by the pools that they come from
	watchers     atomic.Int64
	// These are on their way to the ledger, whose counts may not have them yet.
	newRuns, newApprovals atomic.Int64
}

// A pool is a capacity that callers share. None may hold more than it leaves
// free, so those who flood the server are refused while others still find room.
type pool struct {
	mu         sync.Mutex
	size, used int // a size of zero is no limit
}

func (p *pool) take(held *int, n int) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.size > 0 && *held+n > p.size-p.used-n && (*held > 0 || p.used+n > p.size) {
		return false
	}
	*held, p.used = *held+n, p.used+n
	return true
}

func (p *pool) give(held *int, n int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	*held, p.used = *held-n, p.used-n
}

var errOverloaded = &policy.Error{Code: pb.CodeOverloaded, Message: "the server is at work on as much as it takes from this caller; wait and retry"}

// admit counts a call against its caller's limits. It never waits.
func (s *service) admit(c *caller, r rule) error {
	overseeing := c.Role != pb.Role_ROLE_AGENT && r.who != actors // a page of the console is many calls
	if c.rate != nil && !r.unrated && !overseeing && !c.rate.Allow() {
		return &policy.Error{Code: pb.CodeRateLimited, Message: fmt.Sprintf("a caller may make %g calls a second; wait and retry", s.limits.Rate)}
	}
	if !r.waits {
		if !s.calls.take(&c.calls, 1) {
			return errOverloaded
		}
	} else if n := c.watchers.Add(1); s.limits.Watchers > 0 && n > int64(s.limits.Watchers) {
		c.watchers.Add(-1)
		return tooMany(pb.CodeTooManyWatchers, s.limits.Watchers, "watches and waits open; end one")
	}
	return nil
}

// release gives back what admit took.
func (s *service) release(c *caller, r rule) {
	if r.waits {
		c.watchers.Add(-1)
	} else {
		s.calls.give(&c.calls, 1)
	}
}

// reserve refuses events that would open a run or an approval past the caller's
// limit. If it does not, call done once they are in the ledger, or have failed.
func (s *service) reserve(ctx context.Context, run *pb.RunSummary, events []*pb.Event, now time.Time) (done func(), err error) {
	var runs, approvals int64
	for _, e := range events {
		if e.GetObservation() != nil && !run.OneCall && s.limits.OpenRuns > 0 {
			runs++
		}
		// A request that replaces another has no more room to ask for.
		if a := e.GetApprovalBlock(); a != nil && a.Replaces == "" && !run.Test && s.limits.PendingApprovals > 0 {
			approvals++
		}
	}
	if runs+approvals == 0 {
		return func() {}, nil
	}
	// Counted before the ledger is, so that racing calls see one another.
	c := callerOf(ctx)
	newRuns, newApprovals := int(c.newRuns.Add(runs)), int(c.newApprovals.Add(approvals))
	done = func() {
		c.newRuns.Add(-runs)
		c.newApprovals.Add(-approvals)
	}
	if runs > 0 {
		err = s.roomForRuns(ctx, run.StartedBy, newRuns)
	}
	if approvals > 0 && err == nil {
		err = s.roomForApprovals(ctx, run.StartedBy, newApprovals, now)
	}
	if err != nil {
		done()
		return nil, err
	}
	return done, nil
}

func (s *service) roomForRuns(ctx context.Context, caller string, more int) error {
	open, err := s.store.OpenRuns(ctx, caller)
	if err == nil && open+more > s.limits.OpenRuns {
		return tooMany(pb.CodeTooManyRuns, s.limits.OpenRuns, "runs open; finish one")
	}
	return err
}

func (s *service) roomForApprovals(ctx context.Context, caller string, more int, now time.Time) error {
	pending, err := s.store.PendingApprovals(ctx, caller, now)
	if err == nil && pending+more > s.limits.PendingApprovals {
		return tooMany(pb.CodeTooManyApprovals, s.limits.PendingApprovals, "approvals pending; wait until one is resolved or expires")
	}
	return err
}

// countInterval bounds the entries that a call follows to count its caller's runs.
const countInterval = time.Second

func (s *service) countRuns(ctx context.Context) {
	_, _ = s.store.OpenRuns(ctx, "") // calls meet the error themselves
}

func tooMany(code string, limit int, what string) error {
	return &policy.Error{Code: code, Limit: limit, Message: fmt.Sprintf("a caller may have %d %s", limit, what)}
}
