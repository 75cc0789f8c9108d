// Interlock-eval gates the release of a pack on its suites, with no model.
package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"example.com/interlock/cmd/internal/cli"
)

func main() { os.Exit(cli.Main(command())) }

type options struct {
	cli.Target
	baseline, junit string
	prove, json     bool
}

func command() *cobra.Command {
	var o options
	cmd := &cobra.Command{
		Use:   "interlock-eval [NAME|DIR...]",
		Short: "Gate a pack on its suites",
		Long: `Play the suites of each pack through gRPC, with no model. With no arguments, play
those of the shipped packs. Without --server, nothing is written to the data folder.

Exits 0 if the gate passes, 1 if it fails and 2 for an error.`,
		Example: `  interlock-eval mars
  interlock-eval ./packs/ops --prove-gate --junit gate.xml
  interlock-eval ./packs/ops --server 127.0.0.1:7420
  interlock-eval grade traces/latest.jsonl`,
		Args: cobra.ArbitraryArgs,
		RunE: o.run,
	}
	flags := cmd.Flags()
	flags.StringVar(&o.baseline, "baseline", "",
		"the `FILE` with case_count and minimum_score, in place of the pack's")
	flags.BoolVar(&o.prove, "prove-gate", false,
		"also weaken each control in turn, and fail if no case notices")
	flags.StringVar(&o.junit, "junit", "", "also write the results to `FILE` as JUnit XML")
	flags.BoolVar(&o.json, "json", false, "print the results as JSON")
	cmd.AddCommand(gradeCommand())
	cmd.CompletionOptions.DisableDefaultCmd = true
	return o.Flags(cmd)
}

func (o *options) run(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		args = cli.ShippedNames()
	}
	switch {
	case o.prove && o.Server != "":
		return cli.Usage(cmd, errors.New("--prove-gate cannot be used with --server: "+
			"only a server in this process takes a mutant"))
	case o.baseline != "" && len(args) > 1:
		return cli.Usage(cmd,
			errors.New("--baseline counts the cases of one pack, so name just one"))
	}
	return o.gatePacks(cmd, args)
}
