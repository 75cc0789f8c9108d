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
func (r *Run) seekApproval(ctx context.Context, asked *pb.AuthorizeResponse, proposal *pb.Proposal) (*pb.AuthorizeResponse, error) {
	if r.options.OnApproval != nil {
		pending, err := r.pending(ctx, asked.ApprovalId)
		if err != nil {
			return nil, err
		}
		if pending != nil { // or someone has answered already
			if wait, err := r.options.OnApproval(ctx, pending); err != nil || !wait {
				return asked, err
			}
		}
	}
	if err := r.await(ctx, asked); err != nil {
		return nil, err
	}
	// Whatever the answer, the server judges it, and words a refusal.
	spend := Propose(proposal)
	spend.ApprovalId = asked.ApprovalId
	return r.authorize(ctx, spend)
}

// pending returns the approval with its evidence, or nil if it is not pending.
func (r *Run) pending(ctx context.Context, id string) (*pb.Approval, error) {
	for req := (&pb.ListApprovalsRequest{RunId: r.ID()}); ; {
		page, err := send(ctx, r.options, r.client.ListApprovals, req)
		if err != nil {
			return nil, err
		}
		for _, a := range page.Approvals {
			if a.ApprovalId == id {
				return a, nil
			}
		}
		if req.PageToken = page.NextPageToken; req.PageToken == "" {
			return nil, nil
		}
	}
}

// await returns once the approval is no longer pending. It outlasts a restart
// of the server, but not a server that stays away.
func (r *Run) await(ctx context.Context, asked *pb.AuthorizeResponse) error {
	// The server ends the wait at expiry. This bound is for one that hangs.
	waiting, cancel := context.WithTimeout(ctx, max(0, time.Until(asked.ApprovalExpiresAt.AsTime()))+attempts*r.options.Timeout)
	defer cancel()
	req := &pb.AwaitApprovalRequest{ApprovalId: asked.ApprovalId}
	for away := time.Duration(0); ; away += reconnectPause {
		began := time.Now()
		_, err := longpoll.Call(waiting, r.client.AwaitApproval, req, largeReplies)
		if time.Since(began) > r.options.Timeout {
			away = 0
		}
		if !lost(err) || waiting.Err() != nil || away >= r.options.Timeout {
			return cmp.Or(ctx.Err(), err)
		}
		pause(waiting, reconnectPause)
	}
}
