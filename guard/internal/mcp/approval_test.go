package mcp_test

import (
	"context"
	"strings"
	"testing"
)

// waiting returns once a call has told the agent that it waits. Calls with equal
// arguments are told apart by how they are written.
func (r *rig) waiting(arguments string) {
	for p := range r.progress {
		if contains(r.t, p.Message, "waiting for an operator"); p.ProgressToken == arguments {
			return
		}
	}
}

func TestACallWaitsForItsApproval(t *testing.T) {
	t.Parallel()
	r := newRig(t, setup{})
	result := r.start(t.Context(), "write", `{"n": 1}`)
	first, second := <-r.progress, <-r.progress
	contains(t, second.Message, r.pending()[0].ApprovalId)
	equal(t, "progress grows", second.Progress > first.Progress, true)
	equal(t, "another call meanwhile", r.call("echo", `{}`), "done")
	equal(t, "reached", r.reached(), "echo {}")
	r.resolve(true)
	equal(t, "result", <-result, "done")

	result = r.start(t.Context(), "write", `{"n":1}`)
	r.waiting(`{"n":1}`)
	r.resolve(false)
	contains(t, <-result, "ERROR", "an operator rejected write: not today")
	equal(t, "reached", r.reached(), "echo {}\nwrite {\"n\":1}")
}

func TestACallWaitsForTheApprovalThatReplacesItsOwn(t *testing.T) {
	t.Parallel()
	r := newRig(t, setup{})
	result := r.start(t.Context(), "write", `{"n": 1}`)
	r.waiting(`{"n": 1}`)
	first := r.pending()[0].ApprovalId
	r.call("rows", `{"result": {"content": [], "structuredContent": {"owner": "ada"}}}`)
	r.resolve(true)
	for p := range r.progress {
		if !strings.HasSuffix(p.Message, first) {
			contains(t, p.Message, r.pending()[0].ApprovalId)
			break
		}
	}
	r.resolve(true)
	equal(t, "result", <-result, "done")
}

func TestACallThatIsMadeAgainJoinsItsApproval(t *testing.T) {
	t.Parallel()
	const first, again = `{"n": 1, "result": {"content": []}}`, `{"result": {"content": []}, "n": 1.0}`
	for name, retry := range map[string]func(r *rig, giveUp func()) <-chan string{
		"after it was cancelled": func(r *rig, giveUp func()) <-chan string {
			giveUp()
			eventually(r.t, "the first call has ended", func() bool { return r.awaiting.Load() == 0 })
			defer r.resolve(true)
			defer r.waiting(again)
			return r.start(r.t.Context(), "write", again)
		},
		"after it was cancelled and approved": func(r *rig, giveUp func()) <-chan string {
			giveUp()
			eventually(r.t, "the first call has ended", func() bool { return r.awaiting.Load() == 0 })
			r.resolve(true)
			return r.start(r.t.Context(), "write", again)
		},
		"before it was cancelled": func(r *rig, giveUp func()) <-chan string {
			result := r.start(r.t.Context(), "write", again)
			r.waiting(again)
			giveUp()
			eventually(r.t, "the second call asks", func() bool { return r.record() == "needs_approval needs_approval" })
			r.resolve(true)
			return result
		},
		"while the first still waits": func(r *rig, _ func()) <-chan string {
			defer r.resolve(true)
			defer r.waiting(again)
			return r.start(r.t.Context(), "write", again)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, setup{})
			ctx, giveUp := context.WithCancel(t.Context())
			defer giveUp()
			abandoned := r.start(ctx, "write", first)
			eventually(t, "the first call waits", func() bool { return r.awaiting.Load() == 1 })
			equal(t, "result", <-retry(r, giveUp), "")
			<-abandoned
			equal(t, "runs of the tool", strings.Count(r.reached(), "write"), 1)
			equal(t, "pending approvals", len(r.pending()), 0)
		})
	}
}

func TestAnApprovalEndsWithItsConnection(t *testing.T) {
	t.Parallel()
	r := newRig(t, setup{})
	result := r.start(t.Context(), "write", `{}`)
	r.waiting(`{}`)
	r.stop()
	<-r.ended
	<-result
	equal(t, "pending approvals", len(r.pending()), 0)
	equal(t, "reached", r.reached(), "")
}

func TestARetryGetsTheResultOfAnApprovedCallThatWasGivenUp(t *testing.T) {
	t.Parallel()
	const meet = `{"as": "meet"}`
	for _, finished := range []bool{false, true} {
		r := newRig(t, setup{more: "  approved: {needs: [approval], parameters: {properties: {as: {type: string}}}}\n"})
		ctx, giveUp := context.WithCancel(t.Context())
		abandoned := r.start(ctx, "approved", meet)
		r.waiting(meet)
		r.resolve(true)
		eventually(t, "the tool runs", func() bool { return r.reached() != "" })
		giveUp()
		<-abandoned
		eventually(t, "the gateway has heard", func() bool { return r.cancels.Load() == 1 })
		if finished {
			r.call("act", meet)
			eventually(t, "the tool has ended", func() bool { return strings.Count(r.record(), "executed") == 2 })
		}
		result := r.start(t.Context(), "approved", meet)
		if !finished {
			r.call("act", meet)
		}
		equal(t, "result", <-result, "done")
		equal(t, "runs of the tool", strings.Count(r.reached(), "approved"), 1)

		r.start(t.Context(), "approved", `{"as":"meet"}`)
		r.waiting(`{"as":"meet"}`) // that result is given once
		r.stop()
	}
}

func TestAnApprovedCallCanStillBeCancelled(t *testing.T) {
	t.Parallel()
	r := newRig(t, setup{more: "  approved: {needs: [approval], parameters: {properties: {as: {type: string}}}}\n"})
	ctx, giveUp := context.WithCancel(t.Context())
	abandoned := r.start(ctx, "approved", `{"as": "wait"}`)
	r.waiting(`{"as": "wait"}`)
	r.resolve(true)
	eventually(t, "the tool runs", func() bool { return r.reached() != "" })
	giveUp()
	<-abandoned
	eventually(t, "the server hears of it", func() bool { return strings.HasSuffix(r.reached(), "cancelled") })
	contains(t, r.call("approved", `{"as": "wait"}`), "ERROR", "may or may not have run")
}
