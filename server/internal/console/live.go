package console

import (
	"context"
	"io"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"example.com/interlock/internal/trace"
	pb "example.com/interlock/proto/interlock/v1"
)

// maxWait bounds a wait for a change, because no entry announces an expiry or a
// reload.
const maxWait = 10 * time.Second

// awaitChange answers, with the cursor at the end of a run or of the ledger,
// once that is past the visit's cursor. A live page then fetches itself again.
// What it shows is always a whole reading of the ledger, so whatever happens to
// the connection or the server, no event is lost or shown twice.
func (c *Console) awaitChange(v *visit) error {
	cursor, err := c.awaitCursor(v.ctx, v.FormValue("run"), v.FormValue("after"))
	if err != nil {
		return err
	}
	v.w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	_, _ = io.WriteString(v.w, cursor)
	return nil
}

// awaitCursor returns the cursor at the end, once that has moved past after or maxWait
// has gone by.
func (c *Console) awaitCursor(ctx context.Context, run, after string) (string, error) {
	waitCtx, stopWaiting := context.WithTimeout(ctx, maxWait)
	defer stopWaiting()
	fromEnd := &pb.WatchTraceRequest{RunId: run, OnlyNew: true}
	stream, cursor, err := trace.Watch(waitCtx, c.client, fromEnd)
	if err != nil || cursor != after {
		return cursor, err
	}

	_, err = stream.Recv()
	if status.Code(err) == codes.DeadlineExceeded {
		return cursor, nil
	}
	if err != nil {
		return "", err
	}
	stopWaiting()

	// More may have come with that entry.
	_, cursor, err = trace.Watch(ctx, c.client, fromEnd)
	return cursor, err
}
