package server

import (
	"context"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"

	"example.com/interlock/internal/datadir"
	pb "example.com/interlock/proto/interlock/v1"
)

func TestOperatorCalls(t *testing.T) {
	f := serve(t, setup{})
	run := f.start(secrets()...)
	approval := f.ask(run, "rent")
	watch := func(ctx context.Context, req *pb.WatchTraceRequest) error {
		return errOf(must(f.WatchTrace(ctx, req)).Recv())
	}
	resolve := &pb.ResolveApprovalRequest{ApprovalId: approval, Approve: true, RequestId: "r"}
	export := &pb.ExportTraceRequest{RunId: run, IncludeWithheld: true}
	revision := &pb.GetRevisionRequest{Revision: testPacks()[0].Info().Revision}
	testCall := &pb.AuthorizeRequest{Pack: "desk", Test: true, Input: propose(run, "PING").Input}
	calls := func(ctx context.Context) []error {
		return []error{
			errOf(f.ResolveApproval(ctx, resolve)),
			errOf(f.CancelRun(ctx, &pb.CancelRunRequest{RunId: run})),
			errOf(f.ListApprovals(ctx, new(pb.ListApprovalsRequest))),
			errOf(drain(f.ExportTrace(ctx, export))),
			errOf(f.ListRuns(ctx, new(pb.ListRunsRequest))),
			errOf(f.GetRevision(ctx, revision)),
			errOf(f.StartRun(ctx, &pb.StartRunRequest{Pack: "desk", Test: true})),
			errOf(f.Authorize(ctx, testCall)),
			watch(ctx, new(pb.WatchTraceRequest)),
			watch(ctx, &pb.WatchTraceRequest{RunId: run, IncludeWithheld: true}),
		}
	}
	for _, err := range calls(f.agent) {
		refused(t, err, codes.PermissionDenied, pb.CodeOperatorRequired)
	}
	token := must(datadir.Dir(f.dir).Token())
	for _, header := range [][]string{
		{""},
		{"Bearer"},
		{token},
		{"Bearer " + token[:len(token)-1]},
		{"Bearer " + token + "x"},
		{"Bearer " + token, "x"},
	} {
		ctx := metadata.NewOutgoingContext(f.agent, metadata.MD{"authorization": header})
		for _, err := range append(calls(ctx), errOf(f.Authorize(ctx, propose(run, "PING")))) {
			refused(t, err, codes.Unauthenticated, pb.CodeTokenInvalid)
		}
	}
	equal(t, "events", f.recorded(run), []string{"observation", "decision", "approval_block"})
	for _, err := range calls(f.operator) {
		ok(t, err)
	}
}
