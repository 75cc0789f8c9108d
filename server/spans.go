package server

import (
	"context"

	"go.opentelemetry.io/contrib/instrumentation/google.golang.org/grpc/otelgrpc"
	"go.opentelemetry.io/contrib/instrumentation/google.golang.org/grpc/otelgrpc/filters"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"
	"google.golang.org/grpc"

	pb "example.com/interlock/proto/interlock/v1"
)

// spans gives each call a span, under its caller's if it sent a traceparent.
func spans(tracing trace.TracerProvider) grpc.ServerOption {
	if tracing == nil {
		return grpc.EmptyServerOption{}
	}
	handler := otelgrpc.NewServerHandler(
		otelgrpc.WithTracerProvider(tracing),
		otelgrpc.WithPropagators(propagation.TraceContext{}),
		otelgrpc.WithFilter(filters.Not(filters.HealthCheck())))
	return grpc.StatsHandler(handler)
}

// annotateSpan names the run and the decision that a call recorded. It adds nothing
// that came from evidence or a model.
func annotateSpan(ctx context.Context, run *pb.RunSummary, events []*pb.Event) {
	span := trace.SpanFromContext(ctx)
	if !span.IsRecording() {
		return
	}
	span.SetAttributes(
		attribute.String("interlock.run_id", run.RunId),
		attribute.String("interlock.pack", run.Pack),
		attribute.String("interlock.revision", run.Revision))
	for _, e := range events {
		d := e.GetDecision()
		if d == nil {
			continue
		}
		span.SetAttributes(
			attribute.String("interlock.decision_id", d.DecisionId),
			attribute.String("interlock.verdict", pb.Word(d.Verdict)))
		if d.ShadowVerdict != pb.Verdict_VERDICT_UNSPECIFIED {
			span.SetAttributes(attribute.String("interlock.shadow_verdict", pb.Word(d.ShadowVerdict)))
		}
	}
}
