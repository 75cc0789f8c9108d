package server

import (
	"context"
	"strconv"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"

	"example.com/interlock/internal/trace"
	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
	"example.com/interlock/server/internal/auth"
	"example.com/interlock/server/internal/runstore"
)

// WatchTrace reads the ledger at the watcher's own pace. There is no buffer for
// a slow watcher to fill, so it neither misses an entry nor delays one.
func (s *service) WatchTrace(
	req *pb.WatchTraceRequest, stream grpc.ServerStreamingServer[pb.WatchTraceResponse],
) error {
	ctx := stream.Context()
	head, err := s.traceHead(ctx, req.RunId)
	if err != nil {
		return err
	}
	after, err := watchStart(req, head)
	if err != nil {
		return err
	}
	header := metadata.Pairs(pb.CursorHeader, watchCursor(req.RunId, after))
	if err := stream.SendHeader(header); err != nil {
		return err
	}

	waiter := s.changes.subscribe(req.RunId, "")
	defer waiter.close()
	for {
		page, err := s.store.Read(ctx, req.RunId, after)
		if err != nil {
			return err
		}
		if len(page) == 0 {
			if err := waiter.wait(ctx, time.Time{}); err != nil {
				return err
			}
		}
		for _, record := range page {
			after = record.Cursor
			resp := &pb.WatchTraceResponse{
				Entry:  view(record.Entry, req.IncludeWithheld),
				Cursor: watchCursor(req.RunId, after),
			}
			if err := stream.Send(resp); err != nil {
				return err
			}
		}
	}
}

func watchCursor(runID string, position int64) string {
	return runID + "@" + strconv.FormatInt(position, 10)
}

// watchStart returns the position in the ledger after which a watch begins.
func watchStart(req *pb.WatchTraceRequest, head int64) (int64, error) {
	if req.Cursor == "" {
		if req.OnlyNew {
			return head, nil
		}
		return 0, nil
	}
	digits, sameRun := strings.CutPrefix(req.Cursor, req.RunId+"@")
	position, err := strconv.ParseInt(digits, 10, 64)
	if !sameRun || err != nil || position < 0 || position > head {
		return 0, invalid("cursor", "it does not come from a watch with this run_id on this ledger")
	}
	return position, nil
}

// ExportTrace checks the chain as it goes, so that it never signs a broken one.
func (s *service) ExportTrace(
	req *pb.ExportTraceRequest, stream grpc.ServerStreamingServer[pb.ExportTraceResponse],
) error {
	if req.RunId == "" {
		return invalid("run_id", "name the run to export")
	}
	ctx := stream.Context()
	head, err := s.traceHead(ctx, req.RunId)
	if err != nil {
		return err
	}
	chain := trace.Chain{RunID: req.RunId}
	for {
		page, err := s.store.Read(ctx, req.RunId, int64(chain.Sequence))
		if err != nil {
			return err
		}
		if len(page) == 0 {
			return runstore.ErrUnknown
		}
		for _, record := range page {
			if err := runstore.Follow(&chain, record.Entry); err != nil {
				return err
			}
			resp := &pb.ExportTraceResponse{Entry: view(record.Entry, req.IncludeWithheld)}
			if record.Cursor == head {
				resp.Signature = trace.Sign(s.keys.held().Signing, resp.Entry)
				return stream.Send(resp)
			}
			if err := stream.Send(resp); err != nil {
				return err
			}
		}
	}
}

// traceHead checks that the caller may read a trace, and returns where it ends.
func (s *service) traceHead(ctx context.Context, runID string) (int64, error) {
	// To load the run refuses an agent that did not start it. The other roles need no such
	// check, and so can read a run that cannot be rebuilt.
	if auth.CallerOf(ctx).Role == pb.Role_ROLE_AGENT {
		if _, err := inspect(ctx, s, runID, nothing); err != nil {
			return 0, err
		}
	}
	head, err := s.store.Head(ctx, runID)
	if err != nil {
		return 0, err
	}
	if head == 0 && runID != "" {
		return 0, runstore.ErrUnknown
	}
	return head, nil
}

// nothing is the policyCall of a read that only loads its run.
func nothing(*policy.Run, time.Time) (struct{}, error) { return struct{}{}, nil }

// view takes the withheld part out of an entry, unless it is wanted.
func view(entry *pb.Entry, withheld bool) *pb.Entry {
	if !withheld {
		entry.Withheld = ""
	}
	return entry
}
