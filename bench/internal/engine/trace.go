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

// A trace counts what Interlock's ledger gains. It reads through the API, so it
// holds for any store, and only when asked, so it costs a round nothing.
type trace struct {
	client            pb.PolicyServiceClient
	token, cursor     string
	events, decisions int
}

// follow begins a trace at the present end of the ledger.
func follow(ctx context.Context, client pb.PolicyServiceClient, data string) (*trace, error) {
	token, err := os.ReadFile(filepath.Join(data, "operator.token"))
	if err != nil {
		return nil, err
	}
	t := &trace{client: client, token: strings.TrimSpace(string(token))}
	ctx, cancel := t.asOperator(ctx)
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
	t.cursor = cursor[0]
	return t, nil
}

// catchUp counts the entries since the last call. A watch never ends, so it
// starts a run to mark where to stop.
func (t *trace) catchUp(ctx context.Context) error {
	ctx, cancel := t.asOperator(ctx)
	defer cancel()
	mark, err := t.client.StartRun(ctx, &pb.StartRunRequest{Pack: mix.PackName})
	if err != nil {
		return err
	}
	watch, err := t.client.WatchTrace(ctx, &pb.WatchTraceRequest{Cursor: t.cursor})
	if err != nil {
		return err
	}
	for {
		next, err := watch.Recv()
		if err != nil {
			return err
		}
		t.cursor = next.Cursor
		t.events++
		if next.Entry.Event == "decision" {
			t.decisions++
		}
		if next.Entry.RunId == mark.RunId {
			return nil
		}
	}
}

func (t *trace) asOperator(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithCancel(metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+t.token))
}
