// Package interlock guards the tools of a Go agent with an Interlock server.
// [Start] opens a run, and [Guard] or [Run.Do] puts each tool call to the server.
// A tool runs only on an ALLOW, and at most once for each. With the server down,
// slow or answering something unknown, it does not run.
//
// The package decides nothing, and may import neither package policy nor
// package server. For the other RPCs, use the generated client with [Run.ID].
package interlock

import (
	"cmp"
	"context"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	pb "example.com/interlock/proto/interlock/v1"
)

// Options adjust a run. The zero value is ready to use. The hooks are called on
// the goroutine of the call that they are about.
type Options struct {
	// OnApproval is told of a pending approval, with its cited evidence, and
	// reports whether to wait for an operator's answer. Nil always waits.
	OnApproval func(ctx context.Context, pending *pb.Approval) (wait bool, err error)
	// OnDecision is told of each decision before it is acted on. It must change
	// neither message. A ShadowVerdict and its reasons are for people, not for the model.
	OnDecision func(*pb.AuthorizeRequest, *pb.AuthorizeResponse)
	// Timeout bounds each attempt at an RPC, but not the wait for an approval.
	// Zero means 10 seconds.
	Timeout time.Duration
	// NoRetry sends each call once, with no request id, so the server need not keep
	// its answer. It suits a server in the same process, with a Timeout that is longer
	// than the server waits for its ledger.
	NoRetry bool
}

// NoWait is an OnApproval that never waits. The call is refused and its approval
// stays pending; once that is granted, the same call goes through.
func NoWait(context.Context, *pb.Approval) (bool, error) { return false, nil }

// A Run is an open run. It is safe for concurrent use.
type Run struct {
	client  pb.PolicyServiceClient
	options Options
	started *pb.StartRunResponse
	labels  knownLabels
}

// Start opens a run, or resumes the one that is open under the request's Key. Close it
// with [Run.Finish]: with a key, only when the whole conversation is over.
func Start(
	ctx context.Context, conn grpc.ClientConnInterface, req *pb.StartRunRequest, options Options,
) (*Run, error) {
	options.Timeout = cmp.Or(options.Timeout, defaultTimeout)
	r := &Run{client: pb.NewPolicyServiceClient(conn), options: options}
	req = proto.CloneOf(req)
	req.RequestId = r.requestID()
	started, err := send(ctx, r.options, r.client.StartRun, req)
	if err != nil {
		return nil, err
	}
	r.started = started
	r.labels.update(started.Progress)
	return r, nil
}

// ID names the run in other RPCs. Whoever knows it can act in the run.
func (r *Run) ID() string { return r.started.RunId }

// Started returns the server's answer to Start: the pack's actions, the bundle
// that a model may see, and the plan if there is one. Do not change it.
func (r *Run) Started() *pb.StartRunResponse { return r.started }

// Resumed reports whether the run was open already, under the key given to Start.
func (r *Run) Resumed() bool { return r.started.Resumed }

// AddEvidence adds the request's events, and those in its payload, to the run. It
// returns what a model may see of them.
func (r *Run) AddEvidence(
	ctx context.Context, req *pb.AddEvidenceRequest,
) (*pb.AddEvidenceResponse, error) {
	req = proto.CloneOf(req)
	req.RunId = r.ID()
	req.RequestId = r.requestID()
	resp, err := send(ctx, r.options, r.client.AddEvidence, req)
	r.labels.update(resp.GetProgress())
	return resp, err
}

// Finish closes the run, even if ctx is cancelled. The note is for the trace.
//
// If the run is not complete, the response holds the pack's fallback: Finish
// runs it with the tool, and records that. With a nil tool, reaching a human is
// left to the caller. The response is set whenever the run was closed.
func (r *Run) Finish(
	ctx context.Context, note string, fallback Tool,
) (*pb.FinishRunResponse, error) {
	ctx = context.WithoutCancel(ctx)
	req := &pb.FinishRunRequest{RunId: r.ID(), Note: clip(note), RequestId: r.requestID()}
	resp, err := send(ctx, r.options, r.client.FinishRun, req)
	if err != nil {
		return nil, err
	}
	r.labels.update(resp.Progress)
	issued := resp.GetFallback()
	if issued.GetProposal() == nil || fallback == nil {
		return resp, nil
	}
	_, err = r.execute(ctx, permit{decisionID: issued.DecisionId, proposal: issued.Proposal}, fallback)
	return resp, err
}
