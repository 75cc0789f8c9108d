package cli

import (
	"context"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/protobuf/proto"

	pb "example.com/interlock/proto/interlock/v1"
)

const (
	callTimeout = 20 * time.Second
	// maxResponseBytes fits the largest bundle or entry that a run can hold.
	maxResponseBytes = 64 * pb.MaxRequestBytes
)

var connectParams = grpc.ConnectParams{
	MinConnectTimeout: 5 * time.Second,
	Backoff: backoff.Config{
		BaseDelay:  100 * time.Millisecond,
		Multiplier: 1.6,
		Jitter:     0.2,
		MaxDelay:   2 * time.Second,
	},
}

// keepaliveParams hold a quiet connection open through a proxy, most of which end one
// after a minute. The server allows a ping every 5 seconds, with or without a call.
var keepaliveParams = keepalive.ClientParameters{Time: 20 * time.Second, PermitWithoutStream: true}

// dialOptions are those of every connection, to a server in this process or to another.
func (c *Conn) dialOptions() []grpc.DialOption {
	return []grpc.DialOption{
		grpc.WithNoProxy(),
		grpc.WithConnectParams(connectParams),
		grpc.WithKeepaliveParams(keepaliveParams),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(maxResponseBytes)),
		grpc.WithUnaryInterceptor(c.interceptUnary),
		grpc.WithStreamInterceptor(c.interceptStream),
	}
}

// interceptUnary gives each call a deadline, except the one whose purpose is to wait,
// and explains its error.
func (c *Conn) interceptUnary(
	ctx context.Context, method string, req, resp any,
	cc *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption,
) error {
	if method != pb.PolicyService_AwaitApproval_FullMethodName {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, callTimeout)
		defer cancel()
	}
	err := invoke(ctx, method, req, resp, cc, options...)
	if err == nil {
		return nil
	}
	if m, ok := req.(proto.Message); ok && proto.Size(m) > pb.MaxRequestBytes {
		return explainTooLarge(err, proto.Size(m))
	}
	return c.explain(ctx, err)
}

// interceptStream explains the errors of a stream.
func (c *Conn) interceptStream(
	ctx context.Context, desc *grpc.StreamDesc, cc *grpc.ClientConn,
	method string, open grpc.Streamer, options ...grpc.CallOption,
) (grpc.ClientStream, error) {
	stream, err := open(ctx, desc, cc, method, options...)
	if err != nil {
		return nil, c.explain(ctx, err)
	}
	return explainedStream{ClientStream: stream, conn: c, ctx: ctx}, nil
}

type explainedStream struct {
	grpc.ClientStream
	conn *Conn
	ctx  context.Context
}

func (s explainedStream) RecvMsg(m any) error {
	err := s.ClientStream.RecvMsg(m)
	return s.conn.explain(s.ctx, err)
}
