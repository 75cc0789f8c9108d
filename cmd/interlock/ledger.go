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

const rotateKeyHelp = `Make a new signing key, and retire the present one. Servers may keep running.
Earlier exports still verify, open runs still compare their secrets, and retries still get
their answers. Console sessions end.

Run it on one replica, then copy signing.pub and signing.key to the others.
It needs the present key. If that is lost, use interlock ledger rekey.`

const rekeyHelp = `Give the ledger to the data folder's signing key, which is made if there is none.
Stop the servers first. Open runs no longer recognise their secrets, retries of earlier calls
are refused, and earlier exports verify only with the old signing.pub.

Use it only if the ledger's key is lost. To replace a key that you still have, use
interlock ledger rotate-key, which loses nothing.`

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
	m := new(migrateOptions)
	migrate := command("migrate",
		"Bring the ledger to this release's format; stop older servers first", 0, m.run)
	migrate.Flags().BoolVar(&m.force, "force", false,
		"do not check for older servers; one that is running then fails every write")
	rotate := command("rotate-key",
		"Replace the signing key and lose nothing, while servers run", 0, rotateKey)
	rotate.Long = rotateKeyHelp
	afterLoss := command("rekey",
		"Give the ledger to the data folder's key, if its own is lost; stop the servers first", 0, rekey)
	afterLoss.Long = rekeyHelp

	cmd := cli.Group("ledger", "Back up, restore, verify, prune and migrate the ledger, and replace its key",
		command("backup FILE", "Write the ledger to a new file, while servers run", 1, backup),
		command("restore FILE", "Fill a new or empty ledger from a backup", 1, restore),
		command("verify",
			"Check every run's hash chain; exit 1 if one is damaged", 0, verifyLedger),
		prune,
		migrate,
		rotate,
		afterLoss)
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
	stop := cli.Progress(cmd.ErrOrStderr(), func() string { return "Restoring " + args[0] })
	open, err := l.Restore(cmd.Context(), server.Ledger{Store: "sqlite:" + args[0]})
	stop()
	if err != nil {
		return err
	}
	cli.Note(cmd.OutOrStdout(),
		"Restored %s to %s. Tokens that were revoked since the backup work again.", args[0], l)
	warnOfOpenRuns(cmd, open, "have forgotten what they were allowed since the backup")
	return nil
}

func rotateKey(cmd *cobra.Command, l server.Ledger, _ []string) error {
	if err := migrateIfOld(cmd, l); err != nil {
		return err
	}
	current, retired, err := l.RotateKey(cmd.Context())
	if err != nil {
		return err
	}
	out := cmd.OutOrStdout()
	cli.Note(out, "The signing key is now %s. Key %s is retired.", current, retired)
	cli.Note(out, "Servers on %s take it up within seconds, with no restart.", l.DataDir)
	cli.Note(out, "Now copy signing.pub and then signing.key from there "+
		"to each other replica's data folder, and to your backup.")
	cli.Note(out, "Whoever verifies exports needs the new signing.pub.")
	return nil
}

func rekey(cmd *cobra.Command, l server.Ledger, _ []string) error {
	if err := migrateIfOld(cmd, l); err != nil {
		return err
	}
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
	if !p.dryRun {
		if err := migrateIfOld(cmd, l); err != nil {
			return err
		}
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
