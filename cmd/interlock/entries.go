package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"

	"github.com/spf13/cobra"

	"example.com/interlock/cmd/internal/cli"
	"example.com/interlock/internal/trace"
	pb "example.com/interlock/proto/interlock/v1"
)

// fetchRun streams a run's entries from the server, withheld text included.
func fetchRun(ctx context.Context, operator pb.PolicyServiceClient, id string) trace.Entries {
	req := &pb.ExportTraceRequest{RunId: id, IncludeWithheld: true}
	return trace.Fetch(ctx, operator, req).Entries()
}

// readExport lets read stream a file, with progress.
func readExport(cmd *cobra.Command, path string, read func(io.Reader) error) error {
	file, err := cli.Open(cmd, path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	export := &countingReader{ctx: cmd.Context(), r: file}
	stopProgress := cli.TerminalProgress(cmd, func() string {
		return fmt.Sprintf("read %d MiB", export.bytes.Load()>>20)
	})
	err = read(export)
	stopProgress()
	if cmd.Context().Err() != nil {
		return errors.New("interrupted")
	}
	return err
}

// A countingReader counts what is read, and stops at an interrupt.
type countingReader struct {
	ctx   context.Context
	r     io.Reader
	bytes atomic.Int64
}

func (c *countingReader) Read(p []byte) (int, error) {
	n, err := c.r.Read(p)
	c.bytes.Add(int64(n))
	if err != nil {
		return n, err
	}
	return n, c.ctx.Err()
}

// failIfDamaged reports damage as a failed check, not as an error.
func failIfDamaged(w io.Writer, err error) error {
	if damage, ok := errors.AsType[*trace.Damage](err); ok {
		cli.Note(w, "FAIL: %v", damage)
		return cli.ExitNo
	}
	return err
}
