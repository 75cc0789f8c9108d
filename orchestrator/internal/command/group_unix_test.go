//go:build unix

package command

import (
	"context"
	"errors"
	"io"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
)

// A grandchild holds a connection to the test, which closes only when it dies.
func TestNothingOutlivesTheCommand(t *testing.T) {
	for _, c := range []struct {
		then string
		want Output
		err  error
	}{
		{then: "wait", err: context.Canceled},
		{then: "flood", want: Output{"flood", true}},
		{then: "exit"},
	} {
		t.Run(c.then, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			listener := listen(t)
			var watcher errgroup.Group
			watcher.Go(func() error {
				conn, err := listener.Accept()
				if err != nil {
					return err
				}
				if c.err != nil {
					cancel()
				}
				// With a deadline, a failure is not a hang.
				err = conn.SetDeadline(time.Now().Add(time.Minute))
				_, survived := io.ReadAll(conn)
				return errors.Join(err, survived, conn.Close())
			})

			command := child(t, "spawn", listener.Addr().String(), c.then)
			command.MaxBytes = 5
			command.Timeout = time.Minute
			if got, err := command.Run(ctx, nil); got != c.want || !errors.Is(err, c.err) {
				t.Fatalf("got %+v, %v, want %+v, %v", got, err, c.want, c.err)
			}
			must(t, watcher.Wait())
		})
	}
}
