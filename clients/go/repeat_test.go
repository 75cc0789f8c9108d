package interlock_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	interlock "example.com/interlock/clients/go"
	pb "example.com/interlock/proto/interlock/v1"
)

func restartAs(id string) *pb.AuthorizeRequest {
	call := interlock.ToolCall("restart", "")
	call.CallId = id
	return call
}

func TestAToolThatPausesIsEnteredAgainWithinItsLimit(t *testing.T) {
	f := newFixture(t, interlock.Options{})
	pause := fmt.Errorf("which host? %w", interlock.ErrPaused)
	for range 3 {
		if _, err := f.Do(t.Context(), restartAs("a"), f.returning(nil, pause)); !errors.Is(err, pause) {
			t.Fatalf("got %v, want the tool's own error", err)
		}
	}
	first := must(f.Do(t.Context(), restartAs("a"), f.returning("done", nil)))
	again := must(f.Do(t.Context(), restartAs("a"), f.returning("twice", nil)))
	if first.Replayed || !again.Replayed || again.Result.GetStringValue() != "done" {
		t.Errorf("got %v, and then %v", first, again)
	}
	f.want(t, 4, "paused;paused;paused;executed;")
}

func TestACallThatIsCutShortIsNotRepeated(t *testing.T) {
	f := newFixture(t, interlock.Options{})
	ctx, cancel := context.WithCancel(t.Context())
	_, err := f.Do(ctx, restartAs("cancelled"), func(ctx context.Context, _ *pb.Proposal) (any, error) {
		cancel()
		return nil, ctx.Err()
	})
	if !errors.Is(err, interlock.ErrOutcomeUnknown) || !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	func() {
		defer func() { _ = recover() }()
		_, _ = f.Do(t.Context(), restartAs("panicked"), func(context.Context, *pb.Proposal) (any, error) {
			panic("midway")
		})
	}()
	for _, id := range []string{"cancelled", "panicked"} {
		_, err := f.Do(t.Context(), restartAs(id), f.returning(nil, nil))
		if !errors.Is(err, interlock.ErrOutcomeUnknown) {
			t.Errorf("%s: got %v", id, err)
		}
	}
	f.want(t, 0, "")
}

func TestGuardOnceNeedsAnID(t *testing.T) {
	f := newFixture(t, interlock.Options{})
	fetch := interlock.GuardOnce(f.Run, "fetch", func(context.Context, struct{}) (int32, error) {
		return f.ran.Add(1), nil
	})
	if _, err := fetch(t.Context(), "", struct{}{}); err == nil {
		t.Error("a call with no id was made")
	}
	f.want(t, 0, "")
}
