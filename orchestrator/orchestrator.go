// Package orchestrator drives a model through a run: it shows the model what the
// server lets it see, passes on each reply unread, and carries out what is allowed.
//
// It reaches policy only through gRPC, and always as an agent. It may import
// neither package policy nor package server.
package orchestrator

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/modelclient"
	pb "example.com/interlock/proto/interlock/v1"
)

// An Orchestrator plays one scenario.
type Orchestrator struct {
	// Conn must call as an agent, with a deadline on each unary call.
	Conn grpc.ClientConnInterface
	// Pack names the pack, and lists the actions to put tools behind. Until the
	// server answers, it also says how to reach a human.
	Pack     *pb.Pack
	Scenario *Scenario
	// Task replaces the scenario's.
	Task string
	// Principal replaces the scenario's.
	Principal *structpb.Struct
	// Key names a conversation. Its open run is resumed, and is left open if it goes well.
	Key string
	// Incident replaces the scenario's example, and its further readings.
	Incident *pb.Incident
	Model    modelclient.Client
	// Approver is optional. With none, whatever needs approval is blocked.
	Approver Approver
	// Out receives the transcript.
	Out io.Writer
	// OutDir is where to write traces/latest.jsonl and the scenario's files.
	OutDir string
}

// An Approver tries to get a pending approval resolved, and reports whether to
// wait for the server's word on it. It cannot allow anything itself.
type Approver func(ctx context.Context, pending *pb.Approval) (wait bool, err error)

func (o *Orchestrator) client() pb.PolicyServiceClient {
	return pb.NewPolicyServiceClient(o.Conn)
}

func (o *Orchestrator) task() string { return cmp.Or(o.Task, o.Scenario.spec.Task) }

func (o *Orchestrator) principal() *structpb.Struct {
	return cmp.Or(o.Principal, o.Scenario.spec.Principal)
}

// incident returns what the run starts from. That may be nothing, if it has a
// task to find its own evidence for.
func (o *Orchestrator) incident() (*pb.Incident, error) {
	if incident := cmp.Or(o.Incident, o.Scenario.incident); incident != nil {
		return incident, nil
	}
	if o.task() == "" {
		const hint = "give one with --incident FILE, or a task with --task TEXT"
		return nil, fmt.Errorf("pack %s has no example incident\nhint: %s", o.Pack.Name, hint)
	}
	return new(pb.Incident), nil
}

// Run plays the scenario, and returns how the run ended, or that it is left open under
// its key. When ctx is cancelled it still closes the run and writes its files.
func (o *Orchestrator) Run(ctx context.Context) (pb.RunStatus, error) {
	r, err := o.newRun(ctx)
	if err != nil {
		return 0, err
	}
	if err := o.resetOutputs(); err != nil {
		return 0, err
	}
	if err := r.start(); err != nil {
		o.AlertIfUnanswered(err)
		return 0, err
	}
	// If this run's trace cannot be fetched, an older one must not pass for it.
	_ = os.Remove(o.TracePath()) // save reports a folder that cannot be written

	note, loopErr := r.loop(ctx)
	if pb.ErrorCode(loopErr) == pb.CodeRunClosed {
		loopErr = nil // an operator cancelled it, as the status will say
	}
	if loopErr == nil && r.staysOpen() {
		r.print.Line("OPEN: the run goes on under the key %s", o.Key)
		return pb.RunStatus_RUN_STATUS_OPEN, r.save()
	}
	status, finishErr := r.finish(note)
	saveErr := r.save()
	return status, cmp.Or(loopErr, finishErr, saveErr) // the first failure explains the later ones
}
