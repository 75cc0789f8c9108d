package evals

import (
	"context"

	"google.golang.org/protobuf/proto"

	"example.com/interlock/internal/trace"
	pb "example.com/interlock/proto/interlock/v1"
)

// traceFacts are what a run's trace says, and no reply does.
type traceFacts struct {
	skipped map[string]string // causes, by planned action
	origins map[string]string // of the step's decision
	wire    []byte            // every event, withheld parts included
}

// readTrace fetches the run's trace so far. The origins are those of the given decision.
func (p *player) readTrace(ctx context.Context, decisionID string) (traceFacts, error) {
	req := &pb.ExportTraceRequest{RunId: p.runID, IncludeWithheld: true}
	entries := trace.Fetch(ctx, p.Client, req).Entries()
	facts := traceFacts{skipped: map[string]string{}}
	err := eachEvent(entries, func(_ *pb.Entry, e *pb.Event) error {
		if s := e.GetSkipped(); s != nil {
			facts.skipped[s.Action] = pb.Word(s.Cause)
		}
		if d := e.GetDecision(); d != nil && d.DecisionId == decisionID {
			facts.origins = originsOf(d)
		}
		wire, err := proto.MarshalOptions{}.MarshalAppend(facts.wire, e)
		facts.wire = wire
		return err
	})
	return facts, err
}
