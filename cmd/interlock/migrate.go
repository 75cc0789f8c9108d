package main

import (
	"fmt"
	"sync/atomic"

	"github.com/spf13/cobra"

	"example.com/interlock/cmd/internal/cli"
	"example.com/interlock/server"
)

type migrateOptions struct{ force bool }

func (m *migrateOptions) run(cmd *cobra.Command, l server.Ledger, _ []string) error {
	if err := m.showProgress(cmd, l); err != nil {
		return err
	}
	cli.Note(cmd.OutOrStdout(), "%s has this release's format.", l)
	return nil
}

// migrateIfOld shows the progress of the migration that a job would otherwise make in silence.
func migrateIfOld(cmd *cobra.Command, l server.Ledger) error {
	return new(migrateOptions).showProgress(cmd, l)
}

func (m *migrateOptions) showProgress(cmd *cobra.Command, l server.Ledger) error {
	var done, total atomic.Int64
	stop := cli.Progress(cmd.ErrOrStderr(), func() string {
		if total.Load() == 0 {
			return "Waiting for the ledger"
		}
		return fmt.Sprintf("Migrating the ledger: %d of %d events", done.Load(), total.Load())
	})
	progress := func(events, all int64) {
		done.Store(events)
		total.Store(all)
	}
	err := l.Migrate(cmd.Context(), server.MigrateOptions{Progress: progress, Force: m.force})
	stop()
	if err == nil && total.Load() > 0 {
		cli.Note(cmd.ErrOrStderr(), "Events migrated: %d. Older releases can no longer open the ledger.",
			total.Load())
	}
	return err
}
