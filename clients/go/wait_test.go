package interlock

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "example.com/interlock/proto/interlock/v1"
)

// behindProxy is a server whose operator answers at a set time, behind a proxy that
// resets a call after a minute of silence, pings or none.
type behindProxy struct {
	pb.PolicyServiceClient
	answerAt time.Time
}

func (b behindProxy) AwaitApproval(
	ctx context.Context, _ *pb.AwaitApprovalRequest, _ ...grpc.CallOption,
) (*pb.AwaitApprovalResponse, error) {
	select {
	case <-time.After(time.Until(b.answerAt)):
		return new(pb.AwaitApprovalResponse), nil
	case <-time.After(time.Minute):
		return nil, status.Error(codes.Internal, "stream terminated by RST_STREAM")
	case <-ctx.Done():
		return nil, status.FromContextError(ctx.Err()).Err()
	}
}

func TestALongWaitOutlastsAProxysIdleTimeout(t *testing.T) {
	for _, timeout := range []time.Duration{time.Second, defaultTimeout, time.Minute} {
		synctest.Test(t, func(t *testing.T) {
			answerAt := time.Now().Add(50*time.Minute + time.Millisecond)
			r := &Run{client: behindProxy{answerAt: answerAt}, options: Options{Timeout: timeout}}
			expiry := timestamppb.New(time.Now().Add(time.Hour))
			asked := &pb.AuthorizeResponse{ApprovalExpiresAt: expiry}
			err := r.await(t.Context(), asked)
			if err != nil || !time.Now().Equal(answerAt) {
				t.Errorf("with timeout %v, the wait ended %v from the answer: %v",
					timeout, time.Since(answerAt), err)
			}
		})
	}
}
