package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	pb "example.com/interlock/proto/interlock/v1"
)

const (
	callTimeout = 20 * time.Second
	// maxResponseBytes fits the largest bundle or entry that a run can hold.
	maxResponseBytes = 64 * pb.MaxRequestBytes

	tlsHint = "name the server's authority with --tls-ca and, if it asks for one, your certificate with --tls-cert and --tls-key"
)

var connectParams = grpc.ConnectParams{
	MinConnectTimeout: 5 * time.Second,
	Backoff:           backoff.Config{BaseDelay: 100 * time.Millisecond, Multiplier: 1.6, Jitter: 0.2, MaxDelay: 2 * time.Second},
}

// keepaliveParams hold a quiet connection open through a proxy, most of which end one
// after a minute. The server allows a ping every 5 seconds, with or without a call.
var keepaliveParams = keepalive.ClientParameters{Time: 20 * time.Second, PermitWithoutStream: true}

// unary gives each call a deadline, except the one whose purpose is to wait.
func (c *Conn) unary(ctx context.Context, method string, req, resp any, cc *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
	if method != pb.PolicyService_AwaitApproval_FullMethodName {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, callTimeout)
		defer cancel()
	}
	err := invoke(ctx, method, req, resp, cc, options...)
	if m, ok := req.(proto.Message); ok && err != nil && proto.Size(m) > pb.MaxRequestBytes {
		return callError{status.Convert(err), fmt.Sprintf("the request is %d bytes, and the limit is 4 MiB; send less at a time", proto.Size(m))}
	}
	return c.explain(ctx, err)
}

func (c *Conn) stream(ctx context.Context, desc *grpc.StreamDesc, cc *grpc.ClientConn, method string, open grpc.Streamer, options ...grpc.CallOption) (grpc.ClientStream, error) {
	s, err := open(ctx, desc, cc, method, options...)
	if err != nil {
		return nil, c.explain(ctx, err)
	}
	return explainedStream{s, c, ctx}, nil
}

type explainedStream struct {
	grpc.ClientStream
	conn *Conn
	ctx  context.Context
}

func (s explainedStream) RecvMsg(m any) error {
	return s.conn.explain(s.ctx, s.ClientStream.RecvMsg(m))
}

// A callError is a gRPC status, worded for the person who ran the command.
type callError struct {
	status *status.Status
	text   string
}

func (e callError) Error() string              { return e.text }
func (e callError) GRPCStatus() *status.Status { return e.status }

func (c *Conn) explain(ctx context.Context, err error) error {
	if err == nil || errors.Is(err, io.EOF) {
		return err
	}
	st := status.Convert(err)
	text := st.Message()
	switch code := pb.ErrorCode(err); {
	case code == pb.CodeTokenInvalid, code == pb.CodeTokenRequired, code == pb.CodePackForbidden:
		text += fmt.Sprint("\nhint: ", ctx.Value(hintKey{}))
	case code == pb.CodeRunUnknown:
		text += "\nhint: check the id, and use the --server or --data, and the token, that the run used"
	case code != "":
	case st.Code() == codes.Canceled:
		text = "interrupted"
	case c.target.Server == "":
	case st.Code() == codes.DeadlineExceeded:
		text = fmt.Sprintf("the server at %s did not answer in time; check that interlock serve is running well there", c.target.Server)
	case st.Code() == codes.Unavailable && strings.Contains(text, "tls: "):
		_, cause, _ := strings.Cut(text, "tls: ")
		text = fmt.Sprintf("no TLS connection to %s: %s\nhint: %s", c.target.Server, strings.TrimRight(cause, `"\`), tlsHint)
	case st.Code() == codes.Unavailable, st.Code() == codes.Unimplemented:
		if text = fmt.Sprintf("cannot reach an Interlock server at %s; start one with: interlock serve --listen %[1]s", c.target.Server); !strings.Contains(st.Message(), "dial tcp") {
			text += " (if one is there and has TLS, give --tls-ca)"
		}
	}
	return callError{st, text}
}
