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

var errDown = status.Error(codes.Unavailable, "connection reset")

func TestWithNoClearAllowTheToolDoesNotRun(t *testing.T) {
	for name, tt := range map[string]struct {
		err      error
		change   func(*pb.AuthorizeResponse)
		attempts int
		noRetry  bool
	}{
		"down":            {err: errDown, attempts: 3},
		"slow":            {err: status.Error(codes.DeadlineExceeded, "late"), attempts: 3},
		"slow, no retry":  {err: status.Error(codes.DeadlineExceeded, "late"), attempts: 1, noRetry: true},
		"an error":        {err: status.Error(codes.Internal, "broken"), attempts: 1},
		"no verdict":      {change: func(r *pb.AuthorizeResponse) { r.Verdict = 0 }, attempts: 1},
		"unknown verdict": {change: func(r *pb.AuthorizeResponse) { r.Verdict = 99 }, attempts: 1},
		"no proposal":     {change: func(r *pb.AuthorizeResponse) { r.Proposal = nil }, attempts: 1},
	} {
		t.Run(name, func(t *testing.T) {
			d, attempts := newDesk(t, interlock.Options{NoRetry: tt.noRetry}), 0
			d.tamper = func(ctx context.Context, _ string, resp any, pass func() error) error {
				if _, bounded := ctx.Deadline(); !bounded {
					t.Error("the call has no deadline")
				}
				if attempts++; pass() == nil && tt.change != nil {
					tt.change(resp.(*pb.AuthorizeResponse))
				}
				return tt.err
			}
			if _, err := d.Do(t.Context(), fetch, d.returning(nil, nil)); err == nil || attempts != tt.attempts {
				t.Errorf("got %v after %d attempts, want an error after %d", err, attempts, tt.attempts)
			}
			d.want(t, 0, "")
		})
	}
}

func TestLostRepliesRunTheToolOnce(t *testing.T) {
	var d *desk
	d = newDesk(t, interlock.Options{OnApproval: func(ctx context.Context, a *pb.Approval) (bool, error) {
		return true, d.resolve(ctx, a.ApprovalId, true)
	}})
	lose := false
	d.tamper = func(_ context.Context, _ string, _ any, pass func() error) error {
		err := pass()
		if lose = !lose; lose {
			return errDown
		}
		return err
	}
	if resp, err := d.Do(t.Context(), largeRefund, d.returning(nil, nil)); err != nil || resp.Progress.TurnsUsed != 1 {
		t.Errorf("got %v, %v", resp, err)
	}
	d.want(t, 1, "executed;")
}

func TestAnUnrecordedResultIsNotReturned(t *testing.T) {
	d := newDesk(t, interlock.Options{})
	d.tamper = func(_ context.Context, method string, _ any, pass func() error) error {
		if method == "RecordOutcome" {
			return errDown
		}
		return pass()
	}
	if resp, err := d.Do(t.Context(), fetch, d.returning(hostile, nil)); resp != nil || !errors.Is(err, interlock.ErrUnrecorded) {
		t.Errorf("got %v, %v", resp, err)
	}
	d.want(t, 1, "")
}

func TestCancellingLosesNoOutcome(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	d := newDesk(t, interlock.Options{OnDecision: func(*pb.AuthorizeRequest, *pb.AuthorizeResponse) { cancel() }})
	if _, err := d.Do(ctx, fetch, d.returning(nil, nil)); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled before the tool: %v", err)
	}
	during, stop := context.WithCancel(t.Context())
	defer stop()
	if _, err := d.Do(during, fetch, func(context.Context, *pb.Proposal) (any, error) { stop(); return nil, nil }); err != nil {
		t.Errorf("cancelled during the tool: %v", err)
	}
	d.want(t, 0, "skipped;executed;")
}
