package interlock

import (
	"context"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"example.com/interlock/internal/requestid"
	pb "example.com/interlock/proto/interlock/v1"
)

const (
	defaultTimeout = 10 * time.Second
	attempts       = 3
	firstPause     = 100 * time.Millisecond
	// grace is how long an attempt outlives its context, so that an ALLOW which
	// is on its way back can still be reported as skipped.
	grace = 2 * time.Second
)

// largeReplies fits the largest bundle that a run can hold.
var largeReplies = grpc.MaxCallRecvMsgSize(64 * pb.MaxRequestBytes)

type rpc[Req, Resp any] func(context.Context, Req, ...grpc.CallOption) (Resp, error)

// requestID returns an id for a call that may be sent again.
func (r *Run) requestID() string {
	if r.options.NoRetry {
		return ""
	}
	return requestid.New()
}

// send makes a call, and again if its reply was lost. A request that writes
// must carry a request id, so that a retry gets the first answer.
func send[Req, Resp any](
	ctx context.Context, o Options, call rpc[Req, Resp], req Req,
) (Resp, error) {
	for n := 1; ctx.Err() == nil; n++ {
		resp, err := attempt(ctx, o.Timeout, call, req)
		if err != nil && ctx.Err() != nil {
			break
		}
		if !lost(err) || n == attempts || o.NoRetry {
			return resp, err
		}
		pause(ctx, firstPause<<(n-1))
	}
	var none Resp
	return none, ctx.Err()
}

// attempt makes a call once. It outlives ctx by the grace period.
func attempt[Req, Resp any](
	ctx context.Context, timeout time.Duration, call rpc[Req, Resp], req Req,
) (Resp, error) {
	lasting, cancel := context.WithTimeout(context.WithoutCancel(ctx), timeout)
	defer cancel()
	stop := context.AfterFunc(ctx, func() {
		pause(lasting, grace)
		cancel()
	})
	defer stop()
	return call(lasting, req, largeReplies)
}

// lost reports whether a call ended with no word from the server.
func lost(err error) bool {
	code := status.Code(err)
	return (code == codes.Unavailable || code == codes.DeadlineExceeded) && pb.ErrorCode(err) == ""
}

func pause(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}
