package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"example.com/interlock/cmd/internal/cli"
	"example.com/interlock/evals"
	"example.com/interlock/internal/packspec"
	"example.com/interlock/orchestrator"
)

func packCommand() *cobra.Command {
	cmd := cli.Group("pack", "Work on a pack", initCommand(), checkCommand(), exposureCommand())
	cmd.Example = "  interlock pack init ./packs/ops\n  interlock pack check ./packs/ops\n" +
		"  interlock pack exposure ./packs/ops"
	return cmd
}

func checkCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "check NAME|DIR",
		Short: "Compile a pack, and report every fault",
		Long: `Compile a pack, and report every fault with its file, line and column.
Exits 2 if there is one. Warnings do not change the exit code.`,
		Example: "  interlock pack check ./packs/ops",
		Args:    cli.Args(1, 1),
		RunE:    checkPack,
	}
}

func checkPack(cmd *cobra.Command, args []string) error {
	pack, err := cli.LoadPack(cmd, args[0])
	if err != nil {
		return err
	}
	info := pack.Info()
	_, scenarioErr := orchestrator.LoadScenario(pack.Dir, pack.Folder, info)
	_, testsErr := evals.LoadFor(pack.Pack, pack.Dir, pack.Folder)
	if errors.Is(testsErr, evals.ErrNoSuite) {
		testsErr = nil
	}
	if err := errors.Join(scenarioErr, testsErr); err != nil {
		return err
	}
	for _, warning := range append(pack.Warnings(), cli.DataWarnings(pack.Pack)...) {
		_, _ = fmt.Fprintln(cmd.ErrOrStderr(), warning)
	}
	cli.Note(cmd.OutOrStdout(), "ok: pack %s, revision %s", info.Name, info.Revision)
	out, data := cmd.OutOrStdout(), pack.Data()
	for _, name := range packspec.Names(data) {
		cli.Note(out, "data %s: %d keys, digest %s", name, data[name].Len(), data[name].Digest())
	}
	if info.Shadow {
		cli.Note(out, "note: it is in shadow mode, so only a rule with mode: enforce stops a call")
	}
	return nil
}
