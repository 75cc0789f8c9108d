package interlock_test

import (
	"context"
	"errors"
	"slices"
	"testing"

	interlock "example.com/interlock/clients/go"
	pb "example.com/interlock/proto/interlock/v1"
)

func TestACallWaitsForTheOperator(t *testing.T) {
	asked := make(chan string, 1)
	d := newDesk(t, interlock.Options{OnDecision: func(_ *pb.AuthorizeRequest, resp *pb.AuthorizeResponse) {
		if resp.ApprovalId != "" {
			asked <- resp.ApprovalId
		}
	}})
	for _, approve := range []bool{true, false} { // a rejection holds, so it comes last
		resolved := make(chan error)
		go func() { resolved <- d.resolve(t.Context(), <-asked, approve) }()
		_, err := d.Do(t.Context(), largeRefund, d.returning(nil, nil))
		if <-resolved != nil || approve && err != nil || !approve && refusalCode(err) != pb.CodeApprovalRejected {
			t.Errorf("approve = %v: %v", approve, err)
		}
	}
	d.want(t, 1, "executed;")
}

func TestWithoutWaitingTheSameCallSpendsALaterApprovalOnce(t *testing.T) {
	d := newDesk(t, interlock.Options{OnApproval: interlock.NoWait})
	_, err := d.Do(t.Context(), largeRefund, d.returning(nil, nil))
	refusal, ok := errors.AsType[*interlock.Refusal](err)
	if !ok || d.resolve(t.Context(), refusal.Decision.ApprovalId, true) != nil {
		t.Fatalf("got %v, want a pending approval", err)
	}
	if _, err := d.Do(t.Context(), largeRefund, d.returning(nil, nil)); err != nil {
		t.Error(err)
	}
	if _, err := d.Do(t.Context(), largeRefund, d.returning(nil, nil)); refusalCode(err) != pb.CodeApprovalRequired {
		t.Errorf("the approval was spent twice: %v", err)
	}
	d.want(t, 1, "executed;")
}

func TestCancellingEndsTheWait(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	d := newDesk(t, interlock.Options{OnApproval: func(context.Context, *pb.Approval) (bool, error) { cancel(); return true, nil }})
	if _, err := d.Do(ctx, largeRefund, d.returning(nil, nil)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	d.want(t, 0, "")
}

func TestACallWaitsAgainWhenAnotherRuleAsks(t *testing.T) {
	var d *desk
	var shown []int
	d = newDesk(t, interlock.Options{OnApproval: func(ctx context.Context, a *pb.Approval) (bool, error) {
		shown = append(shown, len(a.Reasons))
		must(d.Do(ctx, fetch, func(context.Context, *pb.Proposal) (any, error) { return "a page", nil }))
		return true, d.resolve(ctx, a.ApprovalId, true)
	}})
	if _, err := d.Do(t.Context(), interlock.ToolCall("shred", ""), d.returning(nil, nil)); err != nil || !slices.Equal(shown, []int{1, 2}) {
		t.Errorf("got %v, after approvals with %v reasons", err, shown)
	}
	d.want(t, 1, "executed;executed;executed;")
}
