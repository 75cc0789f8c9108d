package server

import (
	"context"
	"math/rand/v2"
	"time"

	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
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

// A backoff paces the attempts of one call. Its zero value is ready for the first conflict.
type backoff struct {
	conflicts     int
	firstConflict time.Time
	maxPause      time.Duration
}

// wait pauses after a conflict, and returns an error if there is to be no other attempt.
// The pauses are random, so that writers who collided do not collide again.
func (b *backoff) wait(ctx context.Context) error {
	b.conflicts++
	if b.conflicts == 1 {
		b.firstConflict = time.Now()
		b.maxPause = firstPause
	}
	if b.conflicts == maxAttempts || time.Since(b.firstConflict) >= maxRetryTime {
		return errContended
	}
	select {
	case <-time.After(rand.N(b.maxPause)):
	case <-ctx.Done():
		return ctx.Err()
	}
	b.maxPause = min(2*b.maxPause, longestPause)
	return nil
}
