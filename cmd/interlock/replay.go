package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"sync/atomic"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/types/known/timestamppb"

	"example.com/interlock/cmd/internal/cli"
	"example.com/interlock/evals"
	"example.com/interlock/internal/trace"
	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
)

// A replayer is the command line of interlock trace replay, and what it has found so far.
type replayer struct {
	target   *cli.Target
	cmd      *cobra.Command
	packFlag string
	json     bool

	changed *cli.Pack // nil to replay each run with its own revision
	source  *recordSource
	result  evals.Replay
}

func replayCommand(target *cli.Target) *cobra.Command {
	r := &replayer{target: target}
	r.cmd = &cobra.Command{
		Use:   "replay [FILE]",
		Short: "Recompute recorded decisions, under the same policy or a changed one",
		Long: `Recompute every decision of an export or, with --since or --until, of the ledger's real
runs in that span. With --pack, show what that policy would decide otherwise, newly allowed
decisions first. Exits 0 if nothing differs, 1 if something does or the export is damaged,
and 2 for an error. With --pack it also exits 1 if the record lacks what that policy reads.

Each decision reads the versions of data that it names. They come from the pack, from
--data-file, from FILE.data, where trace export --with-data saves them, or from the ledger.`,
		Example: `  interlock trace replay run.jsonl
  interlock trace replay run.jsonl --data-file monday/fraud.txt
  interlock trace replay --pack ./packs/ops --since 168h
  interlock trace replay --pack ./packs/ops --since 168h --current-data
  interlock trace replay --pack ./packs/ops --since 2030-01-01 --until 2030-01-02T12:00:00Z`,
		Args: cli.Args(0, 1),
		RunE: r.run,
	}
	r.source = newRecordSource(r.cmd, target)
	r.result.Data = r.source.version
	r.result.Recorded = r.source.revision
	flags := r.cmd.Flags()
	flags.StringVar(&r.packFlag, "pack", "",
		"replay with the pack in `DIR`, or a shipped one, in place of the recorded revision")
	flags.Var(timeFlag{&r.result.Since}, "since",
		"count decisions from `TIME`: a date in UTC, an RFC 3339 time, "+
			"or a duration ago such as 24h")
	flags.Var(timeFlag{&r.result.Until}, "until", "count decisions before `TIME`")
	flags.StringArrayVar(&r.source.versions.paths, "data-file", nil,
		"look for the versions of data that decisions name at `PATH`, a file or a folder; may be repeated")
	flags.BoolVar(&r.result.CurrentData, "current-data", false,
		"with --pack, read that pack's data files in place of the recorded versions")
	flags.BoolVar(&r.json, "json", false, "print the result as JSON")
	return r.cmd
}

func (r *replayer) run(cmd *cobra.Command, args []string) error {
	hasSpan := cmd.Flags().Changed("since") || cmd.Flags().Changed("until")
	if len(args) == 0 && !hasSpan {
		return cli.Usage(cmd,
			errors.New("name an export, or a span of the ledger with --since or --until"))
	}
	if err := r.checkDataFlags(); err != nil {
		return err
	}
	if r.packFlag != "" {
		changed, err := cli.LoadPack(cmd, r.packFlag)
		if err != nil {
			return err
		}
		r.changed = changed
	}
	var err error
	if len(args) > 0 {
		err = r.replayExport(args[0])
	} else {
		err = r.target.CallAsOperator(cmd, r.replayLedger)
	}
	err = withDataHint(err)
	switch {
	case err == nil:
		return r.report()
	case r.json:
		return failIfDamaged(cmd.ErrOrStderr(), err)
	default:
		return failIfDamaged(cmd.OutOrStdout(), err)
	}
}

func (r *replayer) checkDataFlags() error {
	paths := r.source.versions.paths
	if r.result.CurrentData && (r.packFlag == "" || len(paths) > 0) {
		return cli.Usage(r.cmd, errors.New("--current-data reads the files of a pack, "+
			"so it needs --pack, and takes no --data-file"))
	}
	for _, path := range paths {
		if _, err := os.Stat(path); err != nil {
			return fmt.Errorf("--data-file: %w", err)
		}
	}
	return nil
}

// withDataHint says how to get past a version of data that cannot be used.
func withDataHint(err error) error {
	const otherwise = "to ask what a pack's own data would have done, add --pack and --current-data"
	if errors.Is(err, evals.ErrDataUnfit) {
		return fmt.Errorf("%w\nhint: %s", err, otherwise)
	}
	if _, ok := errors.AsType[*evals.DataError](err); ok {
		return fmt.Errorf("%w\nhint: name that version's file with --data-file, or the run's ledger with "+
			"--data or --server; %s", err, otherwise)
	}
	return err
}

func (r *replayer) replayExport(path string) error {
	r.source.lookBeside(path)
	r.result.Pack = r.packForExport
	return readExport(r.cmd, path, func(export io.Reader) error {
		return r.result.Add(trace.Whole(path, export))
	})
}

func (r *replayer) packForExport(o *pb.Observation) (*policy.Pack, error) {
	if r.changed != nil {
		return r.changed.Pack, nil
	}
	return r.source.revision(o)
}

func (r *replayer) replayLedger(client pb.PolicyServiceClient) error {
	ctx := r.cmd.Context()
	r.source.ledger = client
	r.result.Pack = r.packForLedger
	req := &pb.ListRunsRequest{Since: timestamppb.New(r.result.Since)}
	if until := r.result.Until; !until.IsZero() {
		req.Until = timestamppb.New(until)
	}
	var done atomic.Int64
	stopProgress := cli.TerminalProgress(r.cmd, func() string {
		return fmt.Sprintf("read %d runs", done.Load())
	})
	defer stopProgress()
	for run, err := range eachRun(ctx, client, req) {
		if err != nil {
			return err
		}
		if err := r.result.Add(fetchRun(ctx, client, run.RunId)); err != nil {
			return err
		}
		done.Add(1)
	}
	return nil
}

// packForLedger returns nil for a run to pass over: a test, or one of another pack than --pack.
func (r *replayer) packForLedger(o *pb.Observation) (*policy.Pack, error) {
	switch {
	case o.GetTest():
		return nil, nil
	case r.changed == nil:
		return r.source.revision(o)
	case r.changed.Info().Name == o.GetPack():
		return r.changed.Pack, nil
	}
	return nil, nil
}

func (r *replayer) report() error {
	result := &r.result
	if result.Runs == 0 {
		return errors.New("no real run of this pack has an event in that span, " +
			"so nothing was checked\n" +
			"hint: check --since, --until and --data, and the pack's name")
	}
	if result.Redacted > 0 && (r.changed != nil || result.Differences != nil || result.InDoubt > 0) {
		cli.Note(r.cmd.ErrOrStderr(), "note: this export leaves out withheld text, "+
			"so what was rejected then cannot be admitted now; export it with --withheld")
	}
	if result.OnOtherData > 0 && r.changed != nil {
		cli.Note(r.cmd.ErrOrStderr(), "note: decisions whose recorded data differs from "+
			"the pack's files: %d; to try those files, add --current-data", result.OnOtherData)
	}
	result.Sort()
	if r.json {
		if err := cli.PrintJSON(r.cmd.OutOrStdout(), result); err != nil {
			return err
		}
	} else {
		result.Print(r.cmd.OutOrStdout())
	}
	if len(result.Differences) > 0 || r.changed != nil && result.InDoubt > 0 {
		return cli.ExitNo
	}
	return nil
}
