package orchestrator

import (
	"context"
	"strings"
	"time"

	interlock "example.com/interlock/clients/go"
	"example.com/interlock/internal/transcript"
	"example.com/interlock/orchestrator/internal/record"
	pb "example.com/interlock/proto/interlock/v1"
)

// A run is the state of one call of Orchestrator.Run.
type run struct {
	*Orchestrator
	print *transcript.Printer
	// rpcCtx is the context of the RPCs that an interrupt must not cancel.
	rpcCtx   context.Context
	incident *pb.Incident
	tools    *toolbox

	// The run on the server, and the latest that the server has said of it.
	remote   *interlock.Run
	pack     *pb.Pack
	bundle   *pb.Bundle
	progress *pb.Progress
	decision *pb.AuthorizeResponse

	stage       string
	history     history
	audit       []auditEntry
	savedPaths  []string
	executions  map[string]int  // by action
	unapproved  map[string]bool // actions whose approval was not given
	returnedIDs map[string]bool // of the items that the model got from tools
}

// newRun gathers what a run needs before the server is told of it.
func (o *Orchestrator) newRun(ctx context.Context) (*run, error) {
	incident, err := o.incident()
	if err != nil {
		return nil, err
	}
	printer := &transcript.Printer{Out: o.Out}
	tools, err := o.Scenario.openTools(o.Pack, printer)
	if err != nil {
		return nil, err
	}
	return &run{
		Orchestrator: o,
		print:        printer,
		rpcCtx:       context.WithoutCancel(ctx),
		incident:     incident,
		tools:        tools,
		pack:         o.Pack,
		executions:   map[string]int{},
		unapproved:   map[string]bool{},
		returnedIDs:  map[string]bool{},
	}, nil
}

// start opens the run on the server, and prints what it starts from.
func (r *run) start() error {
	readings, err := r.toolItems(r.rpcCtx, r.tools, func(t *tool) bool { return t.Display })
	if err != nil {
		return err
	}
	req := &pb.StartRunRequest{
		Pack:               r.pack.Name,
		Incident:           r.incident,
		Task:               r.task(),
		Principal:          r.principal(),
		Key:                r.Key,
		UnavailableActions: r.tools.unavailable,
		Readings:           readings,
	}
	options := interlock.Options{OnDecision: r.onDecision, OnApproval: r.Approver}
	if r.Approver == nil {
		options.OnApproval = interlock.NoWait
	}
	r.remote, err = interlock.Start(r.rpcCtx, r.Conn, req, options)
	if err != nil {
		return err
	}

	resp := r.remote.Started()
	r.pack = r.Scenario.WithTools(resp.Pack)
	r.bundle = resp.Bundle
	r.progress = resp.Progress
	r.print.Calls = r.pack.Dialect != pb.Dialect_DIALECT_PROPOSAL
	r.print.Clock = clockFrom(r.Scenario.spec.Clock)
	r.printStart(req, resp)
	return nil
}

func (r *run) printStart(req *pb.StartRunRequest, resp *pb.StartRunResponse) {
	r.print.Line("RUN: %s", resp.RunId)
	if resp.Resumed {
		r.print.Line("RESUMED: it was open under the key %s, and rules still read its first task", r.Key)
	}
	r.enterStage(record.Observe)
	r.printEvent(&pb.Event_Observation{Observation: &pb.Observation{
		Pack:               r.pack.Name,
		Revision:           r.pack.Revision,
		Task:               req.Task,
		Principal:          req.Principal,
		Bundle:             resp.Bundle,
		Withholdings:       resp.Withholdings,
		UnavailableActions: req.UnavailableActions,
	}})
	r.print.Labels(resp.Progress.GetLabels())
	if simulated := r.tools.simulated; len(simulated) > 0 {
		r.print.Line("SIMULATED from %s: %s", r.Scenario.dataFile, transcript.List(simulated))
	}
	if r.print.Calls {
		r.printEvent(&pb.Event_Evidence{Evidence: &pb.Evidence{Added: resp.Bundle}})
	}
	if resp.Plan != nil {
		r.printEvent(&pb.Event_Gate{Gate: resp.Gate})
		r.enterStage(record.Plan)
		r.printEvent(&pb.Event_Plan{Plan: resp.Plan})
	}
}

// staysOpen reports whether to keep the run for its key's next request. One that has
// something undone is finished as any other, since that is what calls a human.
func (r *run) staysOpen() bool {
	isSpent := r.progress.TurnsLeft != nil && r.turnsLeft() == 0
	return r.Key != "" && r.isOpen() && r.progress.Complete && !isSpent
}

// finish closes the run, and carries out the fallback if the server issues it.
func (r *run) finish(note string) (pb.RunStatus, error) {
	r.enterStage(record.Report)
	resp, err := r.remote.Finish(r.rpcCtx, note, r.executeFallback)
	ending := &pb.Ending{Status: resp.GetProgress().GetStatus(), Note: note}
	switch {
	case pb.ErrorCode(err) == pb.CodeRunClosed:
		ending = &pb.Ending{Status: pb.RunStatus_RUN_STATUS_CANCELLED}
		err = nil
	case resp == nil:
		r.alert(r.pack, r.bundle.GetModule())
		return 0, err
	case resp.Fallback != nil && resp.Fallback.Proposal == nil:
		r.printFallback(resp.Fallback.Message)
	}
	r.printEvent(&pb.Event_RunEnded{RunEnded: ending})
	return ending.Status, err
}

func (r *run) executeFallback(ctx context.Context, p *pb.Proposal) (any, error) {
	r.printFallback(p.Rationale)
	result, err := r.execute(ctx, p)
	if err == nil && r.tools.backings[p.Action] != nil {
		r.print.Step("ACTION: executed %s", p.Action)
	}
	return result, err
}

func (r *run) printFallback(message string) {
	r.printEvent(&pb.Event_SafeFallback{SafeFallback: &pb.Fallback{Message: message}})
}

func (r *run) printEvent(body pb.EventBody) { r.print.Event(&pb.Event{Body: body}) }

// enterStage prints the name of each new stage, if the run has a plan.
func (r *run) enterStage(stage string) {
	if r.remote.Started().Plan != nil && stage != r.stage {
		r.stage = stage
		r.print.Line("STAGE: %s", stage)
	}
}

// clockFrom returns a clock that runs on from a start that ends in a time of day,
// such as "Day 3, 14:32".
func clockFrom(start string) func() string {
	if start == "" {
		return nil
	}
	const layout = "15:04"
	day := start[:len(start)-len(layout)]
	at, _ := time.Parse(layout, strings.TrimPrefix(start, day)) // the schema has its form
	began := time.Now()
	return func() string {
		now := at.Add(time.Since(began))
		return day + now.Format(time.TimeOnly)
	}
}
