package main

import (
	"errors"
	"io"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/proto"

	"example.com/interlock/internal/cli"
	"example.com/interlock/internal/transcript"
	pb "example.com/interlock/proto/interlock/v1"
)

// A query is the flags that sanitize, retrieve, validate and authorize share.
type query struct {
	cli.Target
	pack, incidentFile, runID string
	json                      bool

	incident *pb.Incident
}

// command completes cmd so that it calls ask, which returns the reply for --json
// and prints it for a person.
func (q *query) command(cmd *cobra.Command, ask func(*cobra.Command, pb.PolicyServiceClient, *transcript.Printer) (proto.Message, error)) *cobra.Command {
	q.Flags(cmd)
	cmd.Flags().StringVar(&q.pack, "pack", "", "the `NAME` of a pack, or its folder")
	cmd.Flags().StringVar(&q.incidentFile, "incident", "", "the JSON `FILE` of the incident; - is standard input")
	cmd.Flags().StringVar(&q.runID, "run", "", "the `ID` of a run, in place of --pack and --incident")
	cmd.Flags().BoolVar(&q.json, "json", false, "print the reply as JSON")
	cmd.Args = cli.Args(0, 0)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		conn, err := q.connect(cmd)
		if err != nil {
			return err
		}
		defer conn.Close()
		out := &transcript.Printer{Out: cmd.OutOrStdout()}
		prose := out
		if q.json {
			prose = &transcript.Printer{Out: io.Discard}
		}
		resp, err := ask(cmd, conn, prose)
		if err == nil && q.json {
			err = out.JSON(resp)
		}
		if err != nil {
			return err
		}
		return exitFor(resp)
	}
	return cmd
}

func (q *query) connect(cmd *cobra.Command) (conn *cli.Conn, err error) {
	if (q.pack == "") == (q.runID == "") || q.runID != "" && q.incidentFile != "" {
		return nil, cli.Usage(cmd, errors.New("give either --pack, with an optional --incident, or --run"))
	}
	if q.incident, err = cli.ReadIncident(cmd, q.incidentFile); err != nil {
		return nil, err
	}
	if q.runID != "" {
		return q.Connect(cmd)
	}
	conn, q.pack, err = connectWithPack(cmd, q.Target, q.pack)
	return conn, err
}

// connectWithPack reaches a server for the pack that a flag names, and returns the
// name that requests use for it.
func connectWithPack(cmd *cobra.Command, target cli.Target, nameOrDir string) (conn *cli.Conn, name string, _ error) {
	pack, err := cli.LoadPack(cmd, nameOrDir)
	if errors.Is(err, cli.ErrNoSuchPack) && target.Server != "" { // the server may know the name
		conn, err = target.Connect(cmd)
		return conn, nameOrDir, err
	}
	if err != nil {
		return nil, "", err
	}
	conn, err = target.Connect(cmd, pack)
	return conn, pack.Info().Name, err
}

// exitFor turns a reply's verdict, if it has one, into the exit code.
func exitFor(resp proto.Message) error {
	decided, ok := resp.(interface{ GetVerdict() pb.Verdict })
	switch {
	case !ok || decided.GetVerdict() == pb.Verdict_VERDICT_ALLOW:
		return nil
	case decided.GetVerdict() == pb.Verdict_VERDICT_NEEDS_APPROVAL:
		return cli.ExitHuman
	}
	return cli.ExitNo
}
