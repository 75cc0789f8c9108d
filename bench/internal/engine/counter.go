package engine

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"google.golang.org/grpc/metadata"

	"example.com/interlock/bench/internal/mix"
	pb "example.com/interlock/proto/interlock/v1"
)

// A ledgerCounter counts what Interlock's ledger gains. It reads through the API, so it
// holds for any store, and only when asked, so it costs a round nothing.
type ledgerCounter struct {
	client                      pb.PolicyServiceClient
	token, cursor               string
	events, decisions, outcomes int
}

// newLedgerCounter counts from the present end of the ledger.
func newLedgerCounter(
	ctx context.Context, client pb.PolicyServiceClient, data string,
) (*ledgerCounter, error) {
	token, err := os.ReadFile(filepath.Join(data, "operator.token"))
	if err != nil {
		return nil, err
	}
	c := &ledgerCounter{client: client, token: strings.TrimSpace(string(token))}
	ctx, cancel := c.asOperator(ctx)
	defer cancel()
	watch, err := client.WatchTrace(ctx, &pb.WatchTraceRequest{OnlyNew: true})
	if err != nil {
		return nil, err
	}
	header, err := watch.Header()
	cursor := header.Get("interlock-cursor")
	if len(cursor) == 0 {
		return nil, errors.Join(errors.New("the watch gave no cursor"), err)
	}
	c.cursor = cursor[0]
	return c, nil
}

// catchUp counts the entries since the last call. A watch never ends, so it
// starts a run to mark where to stop.
func (c *ledgerCounter) catchUp(ctx context.Context) error {
	ctx, cancel := c.asOperator(ctx)
	defer cancel()
	mark, err := c.client.StartRun(ctx, &pb.StartRunRequest{Pack: mix.PackName})
	if err != nil {
		return err
	}
	watch, err := c.client.WatchTrace(ctx, &pb.WatchTraceRequest{Cursor: c.cursor})
	if err != nil {
		return err
	}
	for {
		next, err := watch.Recv()
		if err != nil {
			return err
		}
		c.cursor = next.Cursor
		c.events++
		switch next.Entry.Event {
		case "decision":
			c.decisions++
		case "action_result":
			c.outcomes++
		}
		if next.Entry.RunId == mark.RunId {
			return nil
		}
	}
}

func (c *ledgerCounter) asOperator(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx = metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+c.token)
	return context.WithCancel(ctx)
}
