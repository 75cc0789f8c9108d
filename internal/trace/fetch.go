package trace

import (
	"context"
	"io"

	"google.golang.org/grpc"

	pb "example.com/interlock/proto/interlock/v1"
)

// Fetch yields what a run holds now, and ends the call when its reader stops. The
// server checks the hash chain as it sends, and ends with CHAIN_BROKEN where that fails.
func Fetch(ctx context.Context, client pb.PolicyServiceClient, req *pb.ExportTraceRequest) Lines {
	return func(yield func(Line, error) bool) {
		ctx, stop := context.WithCancel(ctx)
		defer stop()
		stream, err := client.ExportTrace(ctx, req)
		if err != nil {
			yield(Line{}, err)
			return
		}
		Received(stream)(yield)
	}
}

// Opening fetches the first event of a run, and no more of it.
func Opening(
	ctx context.Context,
	client pb.PolicyServiceClient,
	runID string,
) (*pb.Observation, error) {
	for line, err := range Fetch(ctx, client, &pb.ExportTraceRequest{RunId: runID}) {
		if err != nil {
			return nil, err
		}
		event, err := Open(line.Entry)
		return event.GetObservation(), err
	}
	return nil, io.EOF
}

// Watch opens a watch, and waits to hear the cursor that it starts at.
func Watch(
	ctx context.Context,
	client pb.PolicyServiceClient,
	req *pb.WatchTraceRequest,
	options ...grpc.CallOption,
) (stream pb.PolicyService_WatchTraceClient, cursor string, err error) {
	stream, err = client.WatchTrace(ctx, req, options...)
	if err != nil {
		return nil, "", err
	}
	header, _ := stream.Header()
	if cursors := header[pb.CursorHeader]; len(cursors) > 0 {
		return stream, cursors[0], nil
	}
	_, err = stream.Recv() // a watch that was refused has no header
	return stream, "", err
}
