package main

import (
	"errors"
	"io"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/cmd/internal/cli"
	"example.com/interlock/internal/transcript"
	pb "example.com/interlock/proto/interlock/v1"
)

// A query is the flags that sanitize, retrieve, validate and authorize share.
type query struct {
	cli.Target
	pack, incidentFile, runID string
	json                      bool

	readPrincipal func() (*structpb.Struct, error)

	incident  *pb.Incident
	principal *structpb.Struct
}

// An askFunc makes a query's call. It prints the reply for a person, and returns it for --json.
type askFunc func(
	cmd *cobra.Command, client pb.PolicyServiceClient, out *transcript.Printer,
) (proto.Message, error)

// bind gives cmd the query's flags, and has it call ask.
func (q *query) bind(cmd *cobra.Command, ask askFunc) {
	q.Flags(cmd)
	flags := cmd.Flags()
	flags.StringVar(&q.pack, "pack", "", "the `NAME` of a pack, or its folder")
	flags.StringVar(&q.incidentFile, "incident", "",
		"the JSON `FILE` of the incident; - is standard input")
	flags.StringVar(&q.runID, "run", "",
		"the `ID` of a run, in place of --incident; it needs --pack only to read that pack's data")
	q.readPrincipal = cli.PrincipalFlag(cmd)
	flags.BoolVar(&q.json, "json", false, "print the reply as JSON")
	cmd.Args = cli.Args(0, 0)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return q.run(cmd, ask) }
}

var errPackOrRun = errors.New("give either --pack, with an optional --incident, or --run")

func (q *query) run(cmd *cobra.Command, ask askFunc) error {
	if q.pack == "" && q.runID == "" || q.runID != "" && q.incidentFile != "" {
		return cli.Usage(cmd, errPackOrRun)
	}
	var incidentErr, principalErr error
	q.incident, incidentErr = cli.ReadIncident(cmd, q.incidentFile)
	q.principal, principalErr = q.readPrincipal()
	if err := errors.Join(incidentErr, principalErr); err != nil {
		return err
	}
	conn, err := q.connect(cmd)
	if err != nil {
		return err
	}
	defer conn.Close()

	prose := printer(cmd)
	if q.json {
		prose = &transcript.Printer{Out: io.Discard}
	}
	resp, err := ask(cmd, conn, prose)
	if err != nil {
		return err
	}
	if q.json {
		if err := printer(cmd).JSON(resp); err != nil {
			return err
		}
	}
	return exitFor(resp)
}

// connect reaches the server, and turns a pack's folder into its name.
func (q *query) connect(cmd *cobra.Command) (*cli.Conn, error) {
	if q.runID != "" {
		return q.connectToRun(cmd)
	}
	conn, name, err := connectWithPack(cmd, q.Target, q.pack)
	q.pack = name
	return conn, err
}

// connectToRun reaches the server for a run. The ledger has the run's policy, but only a pack's
// own files say what its data is now.
func (q *query) connectToRun(cmd *cobra.Command) (*cli.Conn, error) {
	if q.pack == "" {
		return q.Connect(cmd)
	}
	pack, err := cli.LoadPack(cmd, q.pack)
	if err != nil {
		return nil, err
	}
	if len(pack.DataFiles()) == 0 {
		return nil, cli.Usage(cmd, errPackOrRun)
	}
	q.pack = ""
	return q.Connect(cmd, pack)
}

// connectWithPack reaches a server for the pack that a flag names, and returns the
// name that requests use for it.
func connectWithPack(
	cmd *cobra.Command, target cli.Target, nameOrDir string,
) (conn *cli.Conn, name string, err error) {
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
