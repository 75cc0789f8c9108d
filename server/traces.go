package server

import (
	"context"
	"strconv"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"

	"example.com/interlock/internal/trace"
	pb "example.com/interlock/proto/interlock/v1"
)

// WatchTrace reads the ledger at the watcher's own pace. There is no buffer for
// a slow watcher to fill, so it neither misses an entry nor delays one.
func (s *service) WatchTrace(req *pb.WatchTraceRequest, stream grpc.ServerStreamingServer[pb.WatchTraceResponse]) error {
	ctx := stream.Context()
	head, err := s.traceHead(ctx, req.RunId)
	if err != nil {
		return err
	}
	var after int64
	if req.Cursor != "" {
		position, ours := strings.CutPrefix(req.Cursor, req.RunId+"@")
		if after, err = strconv.ParseInt(position, 10, 64); !ours || err != nil || after < 0 || after > head {
			return invalid("cursor", "it does not come from a watch with this run_id on this ledger")
		}
	} else if req.OnlyNew {
		after = head
	}
	cursor := func() string { return req.RunId + "@" + strconv.FormatInt(after, 10) }
	if err := stream.SendHeader(metadata.Pairs(pb.CursorHeader, cursor())); err != nil {
		return err
	}
	waiter := s.changes.subscribe(req.RunId, "")
	defer waiter.close()
	for {
		page, err := s.store.Read(ctx, req.RunId, after)
		if err == nil && len(page) == 0 {
			err = waiter.wait(ctx, time.Time{})
		}
		if err != nil {
			return err
		}
		for _, record := range page {
			after = record.Cursor
			if err := stream.Send(&pb.WatchTraceResponse{Entry: view(record.Entry, req.IncludeWithheld), Cursor: cursor()}); err != nil {
				return err
			}
		}
	}
}

// ExportTrace checks the chain as it goes, so that it never signs a broken one.
func (s *service) ExportTrace(req *pb.ExportTraceRequest, stream grpc.ServerStreamingServer[pb.ExportTraceResponse]) error {
	if req.RunId == "" {
		return invalid("run_id", "name the run to export")
	}
	head, err := s.traceHead(stream.Context(), req.RunId)
	if err != nil {
		return err
	}
	for chain := (trace.Chain{RunID: req.RunId}); ; {
		page, err := s.store.Read(stream.Context(), req.RunId, int64(chain.Sequence))
		if err != nil {
			return err
		}
		if len(page) == 0 {
			return errRunUnknown
		}
		for _, record := range page {
			if err := chain.FollowFull(record.Entry); err != nil {
				return brokenChain{req.RunId, chain.Sequence + 1, err}
			}
			entry := view(record.Entry, req.IncludeWithheld)
			if record.Cursor == head {
				return stream.Send(&pb.ExportTraceResponse{Entry: entry, Signature: trace.Sign(s.key, entry)})
			}
			if err := stream.Send(&pb.ExportTraceResponse{Entry: entry}); err != nil {
				return err
			}
		}
	}
}

// traceHead checks that the caller may read a trace, and returns where it ends.
// The other roles can read a run that cannot be rebuilt.
func (s *service) traceHead(ctx context.Context, runID string) (int64, error) {
	if callerOf(ctx).Role == pb.Role_ROLE_AGENT {
		if err := s.inRun(ctx, runID, func(*run, time.Time) error { return nil }); err != nil {
			return 0, err
		}
	}
	head, err := s.store.Head(ctx, runID)
	if err == nil && head == 0 && runID != "" {
		err = errRunUnknown
	}
	return head, err
}

// view takes the withheld part out of an entry, unless it is wanted.
func view(entry *pb.Entry, withheld bool) *pb.Entry {
	if !withheld {
		entry.Withheld = ""
	}
	return entry
}
