package interlock

import (
	"cmp"
	"context"
	"time"

	"example.com/interlock/internal/longpoll"
	pb "example.com/interlock/proto/interlock/v1"
)

const reconnectPause = time.Second

// seekApproval returns the decision that stands once an operator has had a say.
func (r *Run) seekApproval(
	ctx context.Context, deadline time.Time, asked *pb.AuthorizeResponse, proposal *pb.Proposal,
	callID string,
) (*pb.AuthorizeResponse, error) {
	answered, err := r.isAnsweredBy(ctx, deadline, asked)
	if err != nil {
		return nil, err
	}
	if !answered {
		return asked, nil
	}
	// Whatever the answer, the server judges it, and words a refusal.
	spend := Propose(proposal)
	spend.CallId = callID
	if callID == "" { // or the server knows which approval the call waits for
		spend.ApprovalId = asked.ApprovalId
	}
	return r.authorize(ctx, spend)
}

// isAnsweredBy waits for an operator until the deadline, if the host wants that.
func (r *Run) isAnsweredBy(
	ctx context.Context, deadline time.Time, asked *pb.AuthorizeResponse,
) (bool, error) {
	if asked.ApprovalGranted {
		return true, nil
	}
	wait, err := r.shouldWait(ctx, asked.ApprovalId)
	if err != nil || !wait {
		return false, err
	}
	return r.awaitUntil(ctx, deadline, asked)
}

// shouldWait puts a pending approval to the host's OnApproval, if there is one.
func (r *Run) shouldWait(ctx context.Context, approvalID string) (bool, error) {
	if r.options.OnApproval == nil {
		return true, nil
	}
	pending, err := r.pending(ctx, approvalID)
	if err != nil {
		return false, err
	}
	if pending == nil { // someone has answered already, so the wait ends at once
		return true, nil
	}
	return r.options.OnApproval(ctx, pending)
}

// pending returns the approval with its evidence, or nil if it is not pending.
func (r *Run) pending(ctx context.Context, id string) (*pb.Approval, error) {
	req := &pb.ListApprovalsRequest{RunId: r.ID()}
	for {
		page, err := send(ctx, r.options, r.client.ListApprovals, req)
		if err != nil {
			return nil, err
		}
		for _, a := range page.Approvals {
			if a.ApprovalId == id {
				return a, nil
			}
		}
		if page.NextPageToken == "" {
			return nil, nil
		}
		req.PageToken = page.NextPageToken
	}
}

// awaitUntil is await, but ends at the deadline unless that is zero.
func (r *Run) awaitUntil(
	ctx context.Context, deadline time.Time, asked *pb.AuthorizeResponse,
) (answered bool, err error) {
	// Not a context's deadline, which the server would be told of, and could reach first.
	waiting, stopWaiting := context.WithCancel(ctx)
	defer stopWaiting()
	if !deadline.IsZero() {
		timer := time.AfterFunc(time.Until(deadline), stopWaiting)
		defer timer.Stop()
	}
	err = r.await(waiting, asked)
	if err == nil || waiting.Err() == nil {
		return err == nil, err
	}
	pending, err := r.pending(ctx, asked.ApprovalId) // an answer may have been there all along
	return pending == nil, err
}

// await returns once the approval is no longer pending. It outlasts a restart
// of the server, but not a server that stays away.
func (r *Run) await(ctx context.Context, asked *pb.AuthorizeResponse) error {
	// The server ends the wait at expiry. This bound is for one that hangs.
	untilExpiry := max(0, time.Until(asked.ApprovalExpiresAt.AsTime()))
	waiting, cancel := context.WithTimeout(ctx, untilExpiry+attempts*r.options.Timeout)
	defer cancel()

	req := &pb.AwaitApprovalRequest{ApprovalId: asked.ApprovalId}
	var away time.Duration // how long the server has been out of reach
	for {
		began := time.Now()
		_, err := longpoll.Call(waiting, r.client.AwaitApproval, req, largeReplies)
		if time.Since(began) > r.options.Timeout {
			away = 0
		}
		if !lost(err) || waiting.Err() != nil || away >= r.options.Timeout {
			return cmp.Or(ctx.Err(), err)
		}
		pause(waiting, reconnectPause)
		away += reconnectPause
	}
}
