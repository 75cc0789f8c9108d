package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"example.com/interlock/cmd/internal/cli"
	"example.com/interlock/internal/safetext"
	"example.com/interlock/policy"
)

func exposureCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "exposure NAME|DIR",
		Short: "List what a hijacked agent could still do",
		Long: `List each action that can run with no approval once the agent has read untrusted text,
the worst first: the arguments that an attacker chooses, those that are limited and by what,
and the labels and secrets that the run may hold. What it cannot tell counts as exposed.
Exits 0 whatever it finds, and 2 if the pack does not compile.`,
		Example: "  interlock pack exposure ./packs/ops\n  interlock pack exposure files --json",
		Args:    cli.Args(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			pack, err := cli.LoadPack(cmd, args[0])
			if err != nil {
				return err
			}
			if asJSON {
				return printExposureJSON(cmd.OutOrStdout(), pack.Pack)
			}
			return printExposure(cmd.OutOrStdout(), pack.Pack)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object a line, for each exposed action")
	return cmd
}

func printExposureJSON(w io.Writer, pack *policy.Pack) error {
	report, err := pack.Exposure()
	if err != nil {
		return err
	}
	for _, action := range report.Exposed {
		line, err := safetext.Marshal(action)
		if err != nil {
			return err
		}
		if _, err := fmt.Fprintf(w, "%s\n", line); err != nil {
			return err
		}
	}
	return nil
}
