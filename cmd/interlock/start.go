package main

import (
	"errors"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/cmd/internal/cli"
	pb "example.com/interlock/proto/interlock/v1"
)

// startOptions are the command line of interlock runs start.
type startOptions struct {
	target             *cli.Target
	pack, incidentFile string
	task, key          string
	readPrincipal      func() (*structpb.Struct, error)
	json               bool
}

func startCommand(target *cli.Target) *cobra.Command {
	o := &startOptions{target: target}
	cmd := &cobra.Command{
		Use:   "start --pack NAME|DIR",
		Short: "Open a run, or find the one that is open under a key, and print its id",
		Example: `  run=$(interlock runs start --pack support --key chat-42 --principal @ann.json)
  interlock authorize --run $run --pack support --proposal refund.json`,
		Args: cli.Args(0, 0),
		RunE: o.start,
	}
	flags := cmd.Flags()
	flags.StringVar(&o.pack, "pack", "", "the `NAME` of a pack, or its folder")
	flags.StringVar(&o.incidentFile, "incident", "", "the JSON `FILE` of the incident; - is standard input")
	flags.StringVar(&o.task, "task", "", "the `TEXT` of what the user asked for")
	flags.StringVar(&o.key, "key", "", "your own `NAME` for the conversation, which finds its run again")
	flags.BoolVar(&o.json, "json", false, "print the reply as JSON")
	o.readPrincipal = cli.PrincipalFlag(cmd)
	return cmd
}

func (o *startOptions) start(cmd *cobra.Command, _ []string) error {
	if o.pack == "" {
		return cli.Usage(cmd, errors.New("give --pack"))
	}
	incident, incidentErr := cli.ReadIncident(cmd, o.incidentFile)
	principal, principalErr := o.readPrincipal()
	if err := errors.Join(incidentErr, principalErr); err != nil {
		return err
	}
	conn, name, err := connectWithPack(cmd, *o.target, o.pack)
	if err != nil {
		return err
	}
	defer conn.Close()

	req := &pb.StartRunRequest{Pack: name, Incident: incident, Task: o.task, Principal: principal, Key: o.key}
	resp, err := conn.StartRun(cmd.Context(), req)
	if err != nil {
		return err
	}
	if o.json {
		return printer(cmd).JSON(resp)
	}
	if resp.Resumed {
		cli.Note(cmd.ErrOrStderr(), "note: this run was open already")
	}
	notes := printer(cmd)
	notes.Out = cmd.ErrOrStderr()
	notes.Withholdings(resp.Withholdings)
	notes.Labels(resp.Progress.GetLabels())
	printer(cmd).Line("%s", resp.RunId)
	return nil
}
