package main

import (
	"errors"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"example.com/interlock/cmd/internal/cli"
	"example.com/interlock/orchestrator"
	pb "example.com/interlock/proto/interlock/v1"
)

// play drives the model through a pack's scenario, or with --inspect or --naive shows
// what the guard does to it.
func (o *options) play(cmd *cobra.Command, nameOrDir string) error {
	// Losing its reader, as in a pipe to head, must not end a run before it
	// reaches a human.
	signal.Ignore(syscall.SIGPIPE)
	pack, err := cli.LoadPack(cmd, nameOrDir)
	if err != nil {
		return err
	}
	stdin := newLineReader(cmd.InOrStdin())
	orch, err := o.newOrchestrator(cmd, pack, stdin)
	if err != nil {
		return err
	}
	conn, err := o.Connect(cmd, pack)
	if err != nil {
		if !o.inspect && !o.naive {
			orch.AlertIfUnanswered(err)
		}
		return err
	}
	defer conn.Close()
	orch.Conn = conn
	switch {
	case o.inspect:
		return orch.Inspect(cmd.Context())
	case o.naive:
		return orch.Naive(cmd.Context())
	}
	orch.Approver, err = o.approver(cmd, conn, stdin)
	if err != nil {
		orch.AlertIfUnanswered(err)
		return err
	}
	var status pb.RunStatus
	if o.console {
		status, err = runInConsole(cmd.Context(), conn, orch)
	} else {
		status, err = orch.Run(cmd.Context())
	}
	if err != nil {
		return err
	}
	// A run is left open only if nothing is undone.
	if status != pb.RunStatus_RUN_STATUS_COMPLETE && status != pb.RunStatus_RUN_STATUS_OPEN {
		return cli.ExitHuman
	}
	return nil
}

// newOrchestrator returns one with all that needs no server.
func (o *options) newOrchestrator(
	cmd *cobra.Command, pack *cli.Pack, stdin *lineReader,
) (*orchestrator.Orchestrator, error) {
	scenario, err := orchestrator.LoadScenario(pack.Dir, pack.Folder, pack.Info())
	if err != nil {
		return nil, err
	}
	incident, err := o.ownEvidence(cmd, scenario)
	if err != nil {
		return nil, err
	}
	principal, err := o.principal()
	if err != nil {
		return nil, err
	}
	orch := &orchestrator.Orchestrator{
		Pack:      pack.Info(),
		Scenario:  scenario,
		Incident:  incident,
		Task:      o.task,
		Principal: principal,
		Key:       o.key,
		Out:       cmd.OutOrStdout(),
		OutDir:    o.out,
	}
	if o.inspect {
		return orch, nil
	}
	orch.Model, err = o.newModel(cmd, orch, stdin)
	if err != nil {
		return nil, err
	}
	return orch, nil
}

// ownEvidence puts --incident behind the scenario's tools, or else returns it as
// the incident.
func (o *options) ownEvidence(
	cmd *cobra.Command, scenario *orchestrator.Scenario,
) (*pb.Incident, error) {
	usedByTools, err := scenario.Use(o.incident...)
	if err != nil {
		return nil, err
	}
	if usedByTools || o.incident == nil {
		return nil, nil
	}
	if len(o.incident) > 1 {
		return nil, cli.Usage(cmd, errors.New("no tool of this pack searches logs, "+
			"so give --incident once, with a JSON file"))
	}
	return cli.ReadIncident(cmd, o.incident[0])
}
