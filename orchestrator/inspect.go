package orchestrator

import (
	"context"

	"example.com/interlock/internal/transcript"
	pb "example.com/interlock/proto/interlock/v1"
)

// Inspect prints what a model would be shown. It asks none, and records nothing.
func (o *Orchestrator) Inspect(ctx context.Context) error {
	p := &transcript.Printer{Out: o.Out}
	incident, err := o.incident()
	if err != nil {
		return err
	}
	tools, err := o.Scenario.openTools(o.Pack, p)
	if err != nil {
		return err
	}
	resp, err := o.sanitize(ctx, incident)
	if err != nil {
		return err
	}
	p.Task(o.task(), tools.unavailable)
	p.Evidence(resp.Bundle, resp.Withholdings)
	return p.JSON(resp.Bundle)
}

func (o *Orchestrator) sanitize(
	ctx context.Context, incident *pb.Incident,
) (*pb.SanitizeResponse, error) {
	req := &pb.SanitizeRequest{Pack: o.Pack.Name, Incident: incident, Principal: o.principal()}
	return o.client().Sanitize(ctx, req)
}
