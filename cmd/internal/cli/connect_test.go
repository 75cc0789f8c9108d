package cli

import (
	"context"
	"net"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/test/bufconn"

	"example.com/interlock/server"
)

// cutWhenIdle is a connection through a proxy that ends it after 30 seconds of silence.
type cutWhenIdle struct{ net.Conn }

func (c cutWhenIdle) Read(p []byte) (int, error) {
	cut := time.AfterFunc(30*time.Second, func() { _ = c.Close() })
	defer cut.Stop()
	return c.Conn.Read(p)
}

// The clock is synctest's. The server is the real one, since it hangs up on too many pings.
func TestAQuietWatchOutlastsAProxysIdleTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, err := server.New(t.Context(), server.Config{DataDir: t.TempDir()})
		if err != nil {
			t.Fatal(err)
		}
		listener := bufconn.Listen(1 << 16)
		go func() { _ = s.Serve(listener) }()
		c := &Conn{embedded: s}
		throughProxy := func(ctx context.Context, _ string) (net.Conn, error) {
			conn, err := listener.DialContext(ctx)
			return cutWhenIdle{conn}, err
		}
		plainText := grpc.WithTransportCredentials(insecure.NewCredentials())
		if err := c.dial("proxy", grpc.WithContextDialer(throughProxy), plainText); err != nil {
			t.Fatal(err)
		}
		defer c.Close()

		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Second)
		defer cancel()
		began := time.Now()
		watch, err := healthpb.NewHealthClient(c).Watch(ctx, new(healthpb.HealthCheckRequest))
		for err == nil {
			_, err = watch.Recv()
		}
		if lasted := time.Since(began); lasted < 100*time.Second {
			t.Errorf("the watch ended after %v: %v", lasted, err)
		}
	})
}
