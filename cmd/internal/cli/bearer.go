package cli

import (
	"context"

	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
)

// A bearer makes calls that carry a token, or none if it is empty.
type bearer struct {
	conn  *grpc.ClientConn
	token string
	hint  string // for when the server does not take it
}

// hintKey finds the bearer's hint in the context of a call.
type hintKey struct{}

func (b bearer) attach(ctx context.Context) context.Context {
	ctx = context.WithValue(ctx, hintKey{}, b.hint)
	if b.token == "" {
		return ctx
	}
	return metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+b.token)
}

// Invoke and NewStream make a grpc.ClientConnInterface.
func (b bearer) Invoke(
	ctx context.Context, method string, req, resp any, options ...grpc.CallOption,
) error {
	return b.conn.Invoke(b.attach(ctx), method, req, resp, options...)
}

func (b bearer) NewStream(
	ctx context.Context, desc *grpc.StreamDesc, method string, options ...grpc.CallOption,
) (grpc.ClientStream, error) {
	return b.conn.NewStream(b.attach(ctx), desc, method, options...)
}
