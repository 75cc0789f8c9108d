package main

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"regexp"
	"strconv"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/types/known/timestamppb"

	"example.com/interlock/internal/cli"
	"example.com/interlock/internal/transcript"
	pb "example.com/interlock/proto/interlock/v1"
)

// revisionDigits is enough of a revision that a slip will not name another.
var revisionDigits = regexp.MustCompile(`^[0-9a-f]{8,64}$`)

func runsCommand() *cobra.Command {
	target := new(cli.Target)
	cmd := cli.Group("runs", "List and stop runs", listRunsCommand(target), cancelCommand(target))
	cmd.Example = "  interlock runs list --status open\n  interlock runs cancel RUN_ID"
	return target.Flags(cmd)
}

func listRunsCommand(target *cli.Target) *cobra.Command {
	var asJSON bool
	var since time.Time
	var limit uint
	req := &pb.ListRunsRequest{NewestFirst: true}
	cmd := &cobra.Command{
		Use: "list", Short: "List runs, newest first", Args: cli.Args(0, 0),
		Example: "  interlock runs list --pack mars --since 24h\n  interlock runs list --unfinished",
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !since.IsZero() {
				req.Since = timestamppb.New(since)
			}
			return target.Call(cmd, true, func(client pb.PolicyServiceClient) error {
				found := new(pb.ListRunsResponse)
				for run, err := range eachRun(cmd.Context(), client, req) {
					if err != nil {
						return err
					}
					if limit > 0 && uint(len(found.Runs)) == limit {
						defer cli.Note(cmd.ErrOrStderr(), "note: there are more; --limit 0 lists all")
						break
					}
					found.Runs = append(found.Runs, run)
				}
				if asJSON {
					return (&transcript.Printer{Out: cmd.OutOrStdout()}).JSON(found)
				}
				return printRuns(cmd, found.Runs)
			})
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&req.Pack, "pack", "", "only runs of the pack with this `NAME`")
	flags.StringVar(&req.Revision, "revision", "", "only runs on the revision that starts with these `DIGITS`")
	flags.Var(word[pb.RunStatus]{&req.Status}, "status", "only runs with this `STATUS`: open, complete, escalated, cancelled or expired")
	flags.BoolVar(&req.Unfinished, "unfinished", false, "only runs that expired with required steps undone")
	flags.Var(moment{&since}, "since", "only runs that were active after this `TIME`, date or duration ago")
	flags.UintVar(&limit, "limit", 50, "list at most `N` runs; 0 lists all")
	flags.BoolVar(&asJSON, "json", false, "print them as JSON")
	return cmd
}

func printRuns(cmd *cobra.Command, runs []*pb.RunSummary) error {
	if len(runs) == 0 {
		cli.Note(cmd.OutOrStdout(), "No run matches.")
		return nil
	}
	rows := [][]string{{"RUN", "PACK", "REVISION", "STARTED", "BY", "PENDING", "STATUS", "INCIDENT"}}
	for _, r := range runs {
		status := pb.Word(r.Status)
		if r.Unfinished {
			status += ",UNFINISHED"
		}
		if r.Test {
			status += ",test"
		}
		rows = append(rows, []string{
			r.RunId, r.Pack, fmt.Sprintf("%.12s", r.Revision), when(r.StartedAt), r.StartedBy, strconv.Itoa(int(r.PendingApprovals)), status, r.IncidentId,
		})
	}
	return printTable(cmd.OutOrStdout(), rows)
}

// eachRun yields the runs of every page, and stops after an error.
func eachRun(ctx context.Context, client pb.PolicyServiceClient, req *pb.ListRunsRequest) iter.Seq2[*pb.RunSummary, error] {
	return func(yield func(*pb.RunSummary, error) bool) {
		for more := true; more; more = req.PageToken != "" {
			page, err := client.ListRuns(ctx, req)
			if err != nil {
				yield(nil, err)
				return
			}
			for _, run := range page.Runs {
				if !yield(run, nil) {
					return
				}
			}
			req.PageToken = page.NextPageToken
		}
	}
}

func cancelCommand(target *cli.Target) *cobra.Command {
	var note, revision string
	cmd := &cobra.Command{
		Use: "cancel RUN_ID | --revision DIGITS", Short: "Stop a run, or all on a revision, for good, and void their approvals", Args: cli.Args(0, 1),
		Example: `  interlock runs cancel RUN_ID --note "Handling this by hand."
  interlock runs cancel --revision 5f1c09aa73be --note "That policy was wrong."`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if (len(args) == 0) == (revision == "") {
				return cli.Usage(cmd, errors.New("name either a run or a --revision"))
			}
			if revision != "" && !revisionDigits.MatchString(revision) {
				return cli.Usage(cmd, errors.New("--revision takes at least the first 8 digits of one, as runs list shows them"))
			}
			return target.Call(cmd, true, func(client pb.PolicyServiceClient) error {
				cancel := func(id string) error {
					_, err := client.CancelRun(cmd.Context(), &pb.CancelRunRequest{RunId: id, Note: note})
					if err == nil {
						cli.Note(cmd.OutOrStdout(), "%s is cancelled", id)
					}
					return err
				}
				if revision == "" {
					return cancel(args[0])
				}
				return cancelRevision(cmd, client, revision, cancel)
			})
		},
	}
	cmd.Flags().StringVar(&revision, "revision", "", "cancel every open run on the revision that starts with these `DIGITS`")
	cmd.Flags().StringVar(&note, "note", "", "the `TEXT` that says why, for the trace")
	return cmd
}
