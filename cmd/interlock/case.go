package main

import (
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"example.com/interlock/cmd/internal/cli"
	"example.com/interlock/evals"
	"example.com/interlock/internal/trace"
	pb "example.com/interlock/proto/interlock/v1"
)

func caseCommand(target *cli.Target) *cobra.Command {
	var name, path string
	cmd := &cobra.Command{
		Use:   "case RUN_ID|FILE",
		Short: "Turn a recorded run into a suite with one case",
		Long: `Write a suite whose one case repeats a run of the ledger, or of an export, and expects
what was decided then. It holds the run's evidence, withheld text too if the source has it,
and the principal, time, budgets and rows of data that its decisions read.`,
		Example: "  interlock trace case RUN_ID --name night-of-the-leak " +
			"--out ./packs/ops/suites/leak.yaml",
		Args: cli.Args(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			source := args[0]
			record := newRecordSource(cmd, target)
			writer := evals.CaseWriter{Pack: record.revision, Data: record.version}
			writeCase := func(entries trace.Entries) error {
				return writeOutput(cmd, path, func(w io.Writer) error {
					return writer.Write(w, name, entries)
				})
			}
			if namesFile(source) {
				record.lookBeside(source)
				return readExport(cmd, source, func(export io.Reader) error {
					return writeCase(trace.Whole(source, export))
				})
			}
			return target.CallAsOperator(cmd, func(client pb.PolicyServiceClient) error {
				record.ledger = client
				return writeCase(fetchRun(cmd.Context(), client, source))
			})
		},
	}
	cmd.Flags().StringVar(&name, "name", "",
		"the case's `NAME`; by default it is named after the run")
	cmd.Flags().StringVar(&path, "out", "", "write to `FILE` in place of standard output")
	return cmd
}

// namesFile reports whether an argument is a file that exists, or could not be a run's id.
func namesFile(arg string) bool {
	_, err := os.Stat(arg)
	return err == nil || strings.ContainsAny(arg, `./\-`)
}
