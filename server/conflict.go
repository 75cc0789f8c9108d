package server

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
	"example.com/interlock/server/internal/ledger"
)

// A call that keeps conflicting pauses for about three seconds in all. Attempts at a
// large run, or behind many other callers, are slow, so time sets an end too.
const (
	maxAttempts  = 64
	maxRetryTime = 10 * time.Second
	firstPause   = time.Millisecond
	longestPause = 100 * time.Millisecond
)

var errContended = &policy.Error{
	Code:    pb.CodeOverloaded,
	Message: "other writers kept getting to the run first, so nothing was recorded; wait and retry",
}

// retryConflicts makes attempts until one ends in anything but a conflict, which has
// recorded nothing. The pauses are random, so that writers who collided do not collide again.
func retryConflicts[Resp any](ctx context.Context, attempt func() (Resp, error)) (Resp, error) {
	var none Resp
	var firstConflict time.Time
	maxPause := firstPause
	for attempts := 1; ; attempts++ {
		resp, err := attempt()
		if !errors.Is(err, ledger.ErrConflict) {
			return resp, err
		}
		if attempts == 1 {
			firstConflict = time.Now()
		}
		if attempts == maxAttempts || time.Since(firstConflict) >= maxRetryTime {
			return none, errContended
		}
		select {
		case <-time.After(rand.N(maxPause)):
		case <-ctx.Done():
			return none, ctx.Err()
		}
		maxPause = min(2*maxPause, longestPause)
	}
}
