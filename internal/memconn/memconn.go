// Package memconn connects to a gRPC server in the same process, on no port.
package memconn

import (
	"context"
	"math"
	"net"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/test/bufconn"
)

const bufferBytes = 64 << 10

// Dial has serve accept on a listener in memory, and returns a connection to it. The
// listener lasts until the server stops. Replies may be of any size, unless an option
// says otherwise.
func Dial(serve func(net.Listener) error, options ...grpc.DialOption) (*grpc.ClientConn, error) {
	listener := bufconn.Listen(bufferBytes)
	go func() { _ = serve(listener) }() // it ends only when the server stops
	defaults := []grpc.DialOption{
		grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) {
			return listener.DialContext(ctx)
		}),
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(math.MaxInt32)),
	}
	return grpc.NewClient("passthrough:///memory", append(defaults, options...)...)
}
