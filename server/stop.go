package server

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// linger is how long a stopping server leaves its last replies to be read.
	linger = time.Second
	// handshakeWait bounds a connection that sends nothing, which even a forced
	// stop waits for.
	handshakeWait = 10 * time.Second
)

// working counts the calls that a stop should wait for.
type working struct{ begun, ended atomic.Int64 }

func (w *working) begin() { w.begun.Add(1) }
func (w *working) end()   { w.ended.Add(1) }

// awaitQuiet returns once no call has been at work for linger, or ctx is done.
func (w *working) awaitQuiet(ctx context.Context) {
	for {
		ended := w.ended.Load()
		select {
		case <-ctx.Done():
			return
		case <-time.After(linger):
		}
		if w.begun.Load() == ended {
			return
		}
	}
}

// Stop ends watches and waits, lets other calls finish until ctx is done, and
// closes the ledger.
func (s *Server) Stop(ctx context.Context) error {
	s.health.Shutdown()
	s.stop()

	// A graceful stop alone would wait for ever on a watcher that does not read,
	// and on health and reflection streams, which only their clients end.
	ctx, stopped := context.WithCancel(ctx)
	var forcing sync.WaitGroup
	forcing.Go(func() {
		s.service.working.awaitQuiet(ctx)
		s.grpc.Stop()
	})
	s.grpc.GracefulStop()
	stopped()
	forcing.Wait()

	s.background.Wait()
	return s.service.store.Close()
}
