package main

import (
	"context"

	"example.com/interlock/internal/trace"
	"example.com/interlock/internal/transcript"
	pb "example.com/interlock/proto/interlock/v1"
)

// labelsOfRun reads a run's labels from its trace, for a reply that does not carry them.
func labelsOfRun(ctx context.Context, client pb.PolicyServiceClient, runID string) ([]*pb.Label, error) {
	var labels []*pb.Label
	for line, err := range trace.Fetch(ctx, client, &pb.ExportTraceRequest{RunId: runID}) {
		if err != nil {
			return nil, err
		}
		event, _ := trace.Open(line.Entry) // a later release's event is passed over
		labels = append(labels, transcript.LabelsGained(event)...)
	}
	return labels, nil
}
