package main

import (
	"errors"
	"io"

	"github.com/spf13/cobra"

	"example.com/interlock/cmd/internal/cli"
	"example.com/interlock/internal/trace"
	pb "example.com/interlock/proto/interlock/v1"
)

func traceCommand() *cobra.Command {
	target := new(cli.Target)
	cmd := cli.Group("trace", "Follow, export, verify and replay what was decided",
		watchCommand(target),
		exportCommand(target),
		verifyCommand(target),
		replayCommand(target),
		caseCommand(target))
	cmd.Example = `  interlock trace watch
  interlock trace export RUN_ID > run.jsonl
  interlock trace verify run.jsonl`
	return target.Flags(cmd)
}

func exportCommand(target *cli.Target) *cobra.Command {
	var path string
	var withData bool
	req := new(pb.ExportTraceRequest)
	cmd := &cobra.Command{
		Use:   "export RUN_ID",
		Short: "Write a run as signed JSON Lines",
		Example: `  interlock trace export RUN_ID --withheld --out run.jsonl
  interlock trace export RUN_ID --with-data --out run.jsonl`,
		Args: cli.Args(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			req.RunId = args[0]
			if withData && path == "" {
				return cli.Usage(cmd, errors.New("--with-data saves beside the export, so it needs --out"))
			}
			call := target.CallAsAnyone
			if req.IncludeWithheld || withData {
				call = target.CallAsOperator
			}
			return call(cmd, func(client pb.PolicyServiceClient) error {
				stream, err := client.ExportTrace(cmd.Context(), req)
				if err != nil {
					return err
				}
				err = writeOutput(cmd, path, func(w io.Writer) error {
					return trace.Write(w, stream)
				})
				if err != nil || !withData {
					return err
				}
				return saveVersions(cmd, client, path)
			})
		},
	}
	cmd.Flags().BoolVar(&req.IncludeWithheld, "withheld", false,
		"include the text that was kept from the model; operators only")
	cmd.Flags().BoolVar(&withData, "with-data", false,
		"also save the versions of data that the run read, in the folder FILE.data; operators only")
	cmd.Flags().StringVar(&path, "out", "", "write to `FILE` in place of standard output")
	return cmd
}
