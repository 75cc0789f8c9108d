package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/types/known/timestamppb"

	"example.com/interlock/evals"
	"example.com/interlock/internal/cli"
	"example.com/interlock/internal/trace"
	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
)

type replayer struct {
	*cli.Target
	cmd       *cobra.Command
	changed   *cli.Pack // nil to replay each run with its own revision
	revisions map[string]*policy.Pack
	result    evals.Replay
}

func replayCommand(target *cli.Target) *cobra.Command {
	r := &replayer{Target: target, revisions: map[string]*policy.Pack{}}
	var pack string
	var asJSON bool
	cmd := &cobra.Command{
		Use: "replay [FILE]", Short: "Recompute recorded decisions, under the same policy or a changed one", Args: cli.Args(0, 1),
		Long: `Recompute every decision of an export or, with --since or --until, of the ledger's real
runs in that span. With --pack, show what that policy would decide otherwise, newly allowed
decisions first. Exits 0 if nothing differs, 1 if something does or the export is damaged,
and 2 for an error.`,
		Example: `  interlock trace replay run.jsonl
  interlock trace replay --pack ./packs/ops --since 168h
  interlock trace replay --pack ./packs/ops --since 2030-01-01 --until 2030-01-02T12:00:00Z`,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			span := cmd.Flags().Changed("since") || cmd.Flags().Changed("until")
			if r.cmd = cmd; len(args) == 0 && !span {
				return cli.Usage(cmd, errors.New("name an export, or a span of the ledger with --since or --until"))
			}
			if pack != "" {
				if r.changed, err = cli.LoadPack(cmd, pack); err != nil {
					return err
				}
			}
			if len(args) > 0 {
				err = r.file(args[0])
			} else {
				err = target.Call(cmd, true, r.ledger)
			}
			switch {
			case err == nil:
				return r.report(asJSON)
			case asJSON:
				return failIfDamaged(cmd.ErrOrStderr(), err)
			}
			return failIfDamaged(cmd.OutOrStdout(), err)
		},
	}
	cmd.Flags().StringVar(&pack, "pack", "", "replay with the pack in `DIR`, or a shipped one, in place of the recorded revision")
	cmd.Flags().Var(moment{&r.result.Since}, "since", "count decisions from `TIME`: a date in UTC, an RFC 3339 time, or a duration ago such as 24h")
	cmd.Flags().Var(moment{&r.result.Until}, "until", "count decisions before `TIME`")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the result as JSON")
	return cmd
}

func (r *replayer) file(path string) error {
	r.result.Pack = func(o *pb.Observation) (pack *policy.Pack, err error) {
		if r.changed != nil {
			return r.changed.Pack, nil
		}
		if shipped, err := cli.LoadShipped(o.GetPack()); err == nil && shipped.Info().Revision == o.Revision {
			return shipped.Pack, nil
		}
		err = r.Call(r.cmd, true, func(client pb.PolicyServiceClient) error {
			pack, err = r.revision(client, o)
			return err
		})
		return pack, err
	}
	return readExport(r.cmd, path, func(export io.Reader) error { return r.result.Add(trace.Whole(path, export)) })
}

func (r *replayer) revision(client pb.PolicyServiceClient, o *pb.Observation) (*policy.Pack, error) {
	if pack := r.revisions[o.GetRevision()]; pack != nil {
		return pack, nil
	}
	resp, err := client.GetRevision(r.cmd.Context(), &pb.GetRevisionRequest{Revision: o.GetRevision()})
	if pb.ErrorCode(err) == pb.CodePackUnknown {
		return nil, fmt.Errorf("the ledger does not have revision %.12s of pack %s\nhint: name the run's ledger with --data or --server, or its policy with --pack", o.GetRevision(), o.GetPack())
	}
	if err != nil {
		return nil, err
	}
	pack, err := policy.CompileRevision(o.GetRevision(), resp.Files)
	if err != nil {
		return nil, fmt.Errorf("revision %.12s of pack %s: %w", o.GetRevision(), o.GetPack(), err)
	}
	r.revisions[o.Revision] = pack
	return pack, nil
}

func (r *replayer) ledger(client pb.PolicyServiceClient) error {
	r.result.Pack = func(o *pb.Observation) (*policy.Pack, error) {
		switch {
		case o.GetTest(), r.changed != nil && r.changed.Info().Name != o.GetPack():
			return nil, nil
		case r.changed != nil:
			return r.changed.Pack, nil
		}
		return r.revision(client, o)
	}
	req := &pb.ListRunsRequest{Since: timestamppb.New(r.result.Since)}
	if until := r.result.Until; !until.IsZero() {
		req.Until = timestamppb.New(until)
	}
	var done atomic.Int64
	defer cli.Progress(cli.Bystander(r.cmd), func() string { return fmt.Sprintf("read %d runs", done.Load()) })()
	for run, err := range eachRun(r.cmd.Context(), client, req) {
		if err == nil {
			err = withRun(r.cmd.Context(), client, run.RunId, r.result.Add)
		}
		if err != nil {
			return err
		}
		done.Add(1)
	}
	return nil
}

// withRun lets use stream a run from the server, withheld text included.
func withRun(ctx context.Context, operator pb.PolicyServiceClient, id string, use func(trace.Entries) error) error {
	return use(trace.Fetch(ctx, operator, &pb.ExportTraceRequest{RunId: id, IncludeWithheld: true}).Entries())
}

func (r *replayer) report(asJSON bool) error {
	result := &r.result
	if result.Runs == 0 {
		return errors.New("no real run of this pack has an event in that span, so nothing was checked\nhint: check --since, --until and --data, and the pack's name")
	}
	if result.Redacted > 0 && (r.changed != nil || result.Differences != nil) {
		cli.Note(r.cmd.ErrOrStderr(), "note: this export leaves out withheld text, so what was rejected then cannot be admitted now; export it with --withheld")
	}
	if result.Sort(); !asJSON {
		result.Print(r.cmd.OutOrStdout())
	} else if err := cli.PrintJSON(r.cmd.OutOrStdout(), result); err != nil {
		return err
	}
	if len(result.Differences) > 0 {
		return cli.ExitNo
	}
	return nil
}
