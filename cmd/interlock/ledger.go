package main

import (
	"errors"
	"time"

	"github.com/spf13/cobra"

	"example.com/interlock/cmd/internal/cli"
	"example.com/interlock/server"
)

// A ledgerJob works on a ledger directly, with no server.
type ledgerJob func(cmd *cobra.Command, l server.Ledger, args []string) error

func ledgerCommand() *cobra.Command {
	target := new(cli.Target)
	command := func(use, short string, argCount int, job ledgerJob) *cobra.Command {
		return &cobra.Command{
			Use:   use,
			Short: short,
			Args:  cli.Args(argCount, argCount),
			RunE: func(cmd *cobra.Command, args []string) error {
				return job(cmd, server.Ledger{DataDir: target.Data, Store: target.StoreURL()}, args)
			},
		}
	}
	p := new(pruneOptions)
	prune := command("prune --before TIME", "Remove the runs that ended before a time", 0, p.run)
	prune.Flags().Var(timeFlag{&p.before}, "before", "a `TIME`, date or duration ago")
	prune.Flags().BoolVar(&p.dryRun, "dry-run", false, "only count them")

	cmd := cli.Group("ledger", "Back up, restore, verify and prune the ledger",
		command("backup FILE", "Write the ledger to a new file, while servers run", 1, backup),
		command("restore FILE", "Fill a new or empty ledger from a backup", 1, restore),
		command("verify",
			"Check every run's hash chain; exit 1 if one is damaged", 0, verifyLedger),
		prune,
		command("rekey",
			"Give the ledger to the data folder's signing key; stop the servers first", 0, rekey))
	cmd.Example = `  interlock ledger backup backup.db
  interlock ledger restore backup.db --store postgres://interlock@db/interlock
  interlock ledger prune --before 2160h`
	target.DataFlags(cmd)
	return cmd
}

func backup(cmd *cobra.Command, l server.Ledger, args []string) error {
	if err := l.Backup(cmd.Context(), args[0]); err != nil {
		return err
	}
	cli.Note(cmd.OutOrStdout(),
		"Wrote %s. It holds withheld text. Keep a copy of signing.key and signing.pub too.",
		args[0])
	return nil
}

func restore(cmd *cobra.Command, l server.Ledger, args []string) error {
	open, err := l.Restore(cmd.Context(), server.Ledger{Store: "sqlite:" + args[0]})
	if err != nil {
		return err
	}
	cli.Note(cmd.OutOrStdout(),
		"Restored %s to %s. Tokens that were revoked since the backup work again.", args[0], l)
	warnOfOpenRuns(cmd, open, "have forgotten what they were allowed since the backup")
	return nil
}

func rekey(cmd *cobra.Command, l server.Ledger, _ []string) error {
	open, err := l.Rekey(cmd.Context())
	if err != nil {
		return err
	}
	cli.Note(cmd.OutOrStdout(),
		"%s now belongs to the key in %s. Earlier exports verify only with the old signing.pub.",
		l, l.DataDir)
	warnOfOpenRuns(cmd, open, "no longer recognise the secrets that they hold")
	return nil
}

func warnOfOpenRuns(cmd *cobra.Command, open int, why string) {
	if open > 0 {
		cli.Note(cmd.ErrOrStderr(), "warning: the open runs (%d) %s; "+
			"see interlock runs list --status open, and cancel them", open, why)
	}
}

func verifyLedger(cmd *cobra.Command, l server.Ledger, _ []string) error {
	damaged := false
	runs, entries, err := l.Verify(cmd.Context(), func(fault error) {
		damaged = true
		cli.Note(cmd.OutOrStdout(), "FAIL: %v", fault)
	})
	switch {
	case err != nil:
		return err
	case damaged:
		return cli.ExitNo
	}
	cli.Note(cmd.OutOrStdout(), "OK: %s is whole. Runs: %d. Events: %d.", l, runs, entries)
	return nil
}

type pruneOptions struct {
	before time.Time
	dryRun bool
}

func (p *pruneOptions) run(cmd *cobra.Command, l server.Ledger, _ []string) error {
	if p.before.IsZero() {
		return cli.Usage(cmd, errors.New("say with --before how old a run must be"))
	}
	runs, err := l.Prune(cmd.Context(), p.before, p.dryRun)
	if err != nil && runs == 0 {
		return err
	}
	// One that failed part of the way has still removed some.
	if p.dryRun {
		cli.Note(cmd.OutOrStdout(), "Runs that would be removed: %d", runs)
	} else {
		cli.Note(cmd.OutOrStdout(), "Runs removed: %d", runs)
	}
	return err
}
