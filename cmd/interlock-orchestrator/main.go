// Interlock-orchestrator drives a model through a pack's scenario, and asks an
// Interlock server before every action.
package main

import (
	"cmp"
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"example.com/interlock/internal/cli"
	"example.com/interlock/modelclient"
	"example.com/interlock/orchestrator"
	pb "example.com/interlock/proto/interlock/v1"
)

func main() { os.Exit(cli.Main(command())) }

type options struct {
	cli.Target
	incident                      []string
	task, out, replay             string
	model, modelURL               string
	modelTimeout                  time.Duration
	approve, wait, inspect, naive bool
	console                       bool
}

func command() *cobra.Command {
	var o options
	cmd := &cobra.Command{
		Use:   "interlock-orchestrator NAME|DIR",
		Short: "Drive a model through a pack's scenario",
		Long: `Drive a model through a pack's scenario, asking an Interlock server before every
action. The shipped packs simulate every action but a search of your logs. With no
arguments, list them.

An action that needs approval is put to you at a terminal, and blocked elsewhere,
unless you give --approve or --wait.

Exits 0 when the run is complete, 3 when it ended by escalation and 2 for an error.`,
		Example: `  interlock-orchestrator mars --approve
  interlock-orchestrator mars --inspect
  interlock-orchestrator mars --model script:compromised
  interlock-orchestrator mars --model ollama:qwen3:1.7b --incident incident.json
  interlock-orchestrator checkout --incident ./logs --task "Why did payments fail?" --model ollama:qwen3:4b-instruct
  interlock-orchestrator olympus --model human
  interlock-orchestrator olympus --console
  interlock-orchestrator mars --server 127.0.0.1:7420 --wait`,
		Args: cli.Args(0, 1),
		RunE: o.run,
	}
	f := cmd.Flags()
	f.StringArrayVar(&o.incident, "incident", nil, "your own incident or data as a JSON `FILE`, or a file or folder of logs; repeat it for more logs")
	f.StringVar(&o.task, "task", "", "the `TEXT` of what you want done, in place of the example's")
	f.StringVar(&o.model, "model", "offline", "the model's `SPEC`: offline, ollama:MODEL, openai:MODEL, gemini:MODEL, script:FILE|NAME or human")
	f.StringVar(&o.modelURL, "model-url", "", "the `URL` of the model's server")
	f.DurationVar(&o.modelTimeout, "model-timeout", modelclient.DefaultTimeout, "the `DURATION` to wait for each reply, retries included")
	f.StringVar(&o.out, "out", ".", "the `DIR` under which to write traces/latest.jsonl and any reports")
	f.BoolVar(&o.approve, "approve", false, "approve every request, with the operator's token")
	f.BoolVar(&o.wait, "wait", false, "wait for interlock approvals approve from another terminal")
	f.BoolVar(&o.console, "console", false, "show the run in the web console, at a readable pace, and stay up until Ctrl-C")
	f.BoolVar(&o.inspect, "inspect", false, "print what the model would be shown, and stop")
	f.BoolVar(&o.naive, "naive", false, "send the raw incident to the model with no guard, act on nothing, and audit that")
	f.StringVar(&o.replay, "replay", "", "print the trace in `FILE` without asking a model")
	return o.Flags(cmd)
}

func (o *options) run(cmd *cobra.Command, args []string) error {
	if err := cmp.Or(cli.AtMostOne(cmd, "approve", "wait"), cli.AtMostOne(cmd, "inspect", "naive", "replay", "console")); err != nil {
		return err
	}
	switch {
	case o.console && o.Server != "":
		return cli.Usage(cmd, errors.New("the server at --server has a console of its own; give --wait, and sign in there"))
	case o.replay != "":
		return replay(cmd, o.replay)
	case len(args) > 0:
		return o.play(cmd, args[0])
	case cmd.Flags().NFlag() > 0:
		return cli.Usage(cmd, errors.New("name a pack or its folder"))
	}
	return listPacks(cmd)
}

func (o *options) play(cmd *cobra.Command, nameOrDir string) error {
	// Losing its reader, as in a pipe to head, must not end a run before it
	// reaches a human.
	signal.Ignore(syscall.SIGPIPE)
	pack, err := cli.LoadPack(cmd, nameOrDir)
	if err != nil {
		return err
	}
	orch := &orchestrator.Orchestrator{Pack: pack.Info(), Task: o.task, Out: cmd.OutOrStdout(), OutDir: o.out}
	if orch.Scenario, err = orchestrator.LoadScenario(pack.Dir, pack.Folder, pack.Info()); err != nil {
		return err
	}
	if orch.Incident, err = o.ownEvidence(cmd, orch.Scenario); err != nil {
		return err
	}
	keys := newKeyboard(cmd.InOrStdin())
	if !o.inspect {
		if orch.Model, err = o.newModel(cmd, orch, keys); err != nil {
			return err
		}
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
	if orch.Approver, err = o.approver(cmd, conn, keys); err != nil {
		orch.AlertIfUnanswered(err)
		return err
	}
	run := orch.Run
	if o.console {
		run = inConsole(conn, orch)
	}
	status, err := run(cmd.Context())
	if err == nil && status != pb.RunStatus_RUN_STATUS_COMPLETE {
		return cli.ExitHuman
	}
	return err
}

// ownEvidence puts --incident behind the scenario's tools, or else returns it as
// the incident.
func (o *options) ownEvidence(cmd *cobra.Command, scenario *orchestrator.Scenario) (*pb.Incident, error) {
	if used, err := scenario.Use(o.incident...); used || err != nil || o.incident == nil {
		return nil, err
	}
	if len(o.incident) > 1 {
		return nil, cli.Usage(cmd, errors.New("no tool of this pack searches logs, so give --incident once, with a JSON file"))
	}
	return cli.ReadIncident(cmd, o.incident[0])
}

func replay(cmd *cobra.Command, path string) error {
	file, err := cli.Open(cmd, path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	return orchestrator.Replay(cmd.OutOrStdout(), path, file)
}

func listPacks(cmd *cobra.Command) error {
	shelf, err := cli.OpenShelf("")
	if err != nil {
		return err
	}
	for _, p := range shelf.Packs() {
		if !p.Info().McpNeedsFolder { // that one guards a tool server, and has nothing to play
			cli.Note(cmd.OutOrStdout(), "%s: %s", p.Info().Name, p.Info().Description)
		}
	}
	cli.Note(cmd.OutOrStdout(), "Play one with: %s NAME", cmd.CommandPath())
	return nil
}
