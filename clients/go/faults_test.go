package interlock_test

import (
	"context"
	"errors"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	interlock "example.com/interlock/clients/go"
	pb "example.com/interlock/proto/interlock/v1"
)

var (
	errDown = status.Error(codes.Unavailable, "connection reset")
	errLate = status.Error(codes.DeadlineExceeded, "late")
)

func TestWithNoClearAllowTheToolDoesNotRun(t *testing.T) {
	for name, tt := range map[string]struct {
		err      error
		change   func(*pb.AuthorizeResponse)
		attempts int
		noRetry  bool
	}{
		"down":            {err: errDown, attempts: 3},
		"slow":            {err: errLate, attempts: 3},
		"slow, no retry":  {err: errLate, attempts: 1, noRetry: true},
		"an error":        {err: status.Error(codes.Internal, "broken"), attempts: 1},
		"no verdict":      {change: func(r *pb.AuthorizeResponse) { r.Verdict = 0 }, attempts: 1},
		"unknown verdict": {change: func(r *pb.AuthorizeResponse) { r.Verdict = 99 }, attempts: 1},
		"no proposal":     {change: func(r *pb.AuthorizeResponse) { r.Proposal = nil }, attempts: 1},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, interlock.Options{NoRetry: tt.noRetry})
			attempts := 0
			f.tamper = func(ctx context.Context, _ string, resp any, pass func() error) error {
				if _, bounded := ctx.Deadline(); !bounded {
					t.Error("the call has no deadline")
				}
				attempts++
				err := pass()
				if err == nil && tt.change != nil {
					tt.change(resp.(*pb.AuthorizeResponse))
				}
				return tt.err
			}
			_, err := f.Do(t.Context(), fetch, f.returning(nil, nil))
			if err == nil || attempts != tt.attempts {
				t.Errorf("got %v after %d attempts, want an error after %d",
					err, attempts, tt.attempts)
			}
			f.want(t, 0, "")
		})
	}
}

func TestLostRepliesRunTheToolOnce(t *testing.T) {
	var f *fixture
	approve := func(ctx context.Context, a *pb.Approval) (bool, error) {
		return true, f.resolve(ctx, a.ApprovalId, true)
	}
	f = newFixture(t, interlock.Options{OnApproval: approve})
	lose := false
	f.tamper = func(_ context.Context, _ string, _ any, pass func() error) error {
		err := pass()
		lose = !lose // every other reply
		if lose {
			return errDown
		}
		return err
	}
	resp, err := f.Do(t.Context(), largeRefund, f.returning(nil, nil))
	if err != nil || resp.Progress.TurnsUsed != 1 {
		t.Errorf("got %v, %v", resp, err)
	}
	f.want(t, 1, "executed;")
}

func TestAnUnrecordedResultIsNotReturned(t *testing.T) {
	f := newFixture(t, interlock.Options{})
	f.tamper = func(_ context.Context, method string, _ any, pass func() error) error {
		if method == "RecordOutcome" {
			return errDown
		}
		return pass()
	}
	resp, err := f.Do(t.Context(), fetch, f.returning(hostile, nil))
	if resp != nil || !errors.Is(err, interlock.ErrUnrecorded) {
		t.Errorf("got %v, %v", resp, err)
	}
	f.want(t, 1, "")
}

func TestCancellingLosesNoOutcome(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	f := newFixture(t, interlock.Options{
		OnDecision: func(*pb.AuthorizeRequest, *pb.AuthorizeResponse) { cancel() },
	})
	if _, err := f.Do(ctx, fetch, f.returning(nil, nil)); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled before the tool: %v", err)
	}
	during, stop := context.WithCancel(t.Context())
	defer stop()
	cancelling := func(context.Context, *pb.Proposal) (any, error) {
		stop()
		return nil, nil
	}
	if _, err := f.Do(during, fetch, cancelling); err != nil {
		t.Errorf("cancelled during the tool: %v", err)
	}
	f.want(t, 0, "skipped;executed;")
}
