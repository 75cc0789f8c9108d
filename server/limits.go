package server

import (
	"fmt"
	"sync"

	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
	"example.com/interlock/server/internal/auth"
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

var errOverloaded = &policy.Error{
	Code:    pb.CodeOverloaded,
	Message: "the server is at work on as much as it takes from this caller; wait and retry",
}

// admit counts a call against its caller's limits. It never waits.
func (s *service) admit(caller *auth.Caller, rule methodRule) error {
	if err := s.admitRate(caller, rule); err != nil {
		return err
	}
	if rule.waits {
		return s.admitWatcher(caller)
	}
	taken := s.calls.take(&caller.Usage.Calls, 1)
	if !taken {
		return errOverloaded
	}
	return nil
}

func (s *service) admitRate(caller *auth.Caller, rule methodRule) error {
	// A page of the console is many calls.
	overseeing := caller.Role != pb.Role_ROLE_AGENT && rule.who != auth.Actors
	if caller.Usage.Rate == nil || rule.unrated || overseeing {
		return nil
	}
	allowed := caller.Usage.Rate.Allow()
	if allowed {
		return nil
	}
	return &policy.Error{
		Code:    pb.CodeRateLimited,
		Message: fmt.Sprintf("a caller may make %g calls a second; wait and retry", s.limits.Rate),
	}
}

func (s *service) admitWatcher(caller *auth.Caller) error {
	limit := s.limits.Watchers
	watchers := caller.Usage.Watchers.Add(1)
	if limit > 0 && watchers > int64(limit) {
		caller.Usage.Watchers.Add(-1)
		return tooMany(pb.CodeTooManyWatchers, limit, "watches and waits open; end one")
	}
	return nil
}

// release gives back what admit took.
func (s *service) release(caller *auth.Caller, rule methodRule) {
	if rule.waits {
		caller.Usage.Watchers.Add(-1)
	} else {
		s.calls.give(&caller.Usage.Calls, 1)
	}
}

func tooMany(code string, limit int, what string) error {
	return &policy.Error{
		Code:    code,
		Limit:   limit,
		Message: fmt.Sprintf("a caller may have %d %s", limit, what),
	}
}

// A pool is a capacity that callers share. None may hold more than it leaves
// free, so those who flood the server are refused while others still find room.
type pool struct {
	mu         sync.Mutex
	size, used int // a size of zero is no limit
}

// take adds n to what a caller holds, if there is room. One who holds nothing needs only
// that n is free.
func (p *pool) take(held *int, n int) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	leftFree := p.size - p.used - n
	withinShare := *held+n <= leftFree
	firstThatFits := *held <= 0 && leftFree >= 0
	if p.size > 0 && !withinShare && !firstThatFits {
		return false
	}
	*held += n
	p.used += n
	return true
}

func (p *pool) give(held *int, n int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	*held -= n
	p.used -= n
}
