package main

import (
	"context"
	"fmt"
	"iter"
	"strconv"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/types/known/timestamppb"

	"example.com/interlock/cmd/internal/cli"
	pb "example.com/interlock/proto/interlock/v1"
)

func runsCommand() *cobra.Command {
	target := new(cli.Target)
	cmd := cli.Group("runs", "List, start and stop runs",
		listRunsCommand(target), startCommand(target), cancelCommand(target))
	cmd.Example = "  interlock runs list --status open\n  interlock runs cancel RUN_ID"
	return target.Flags(cmd)
}

// listRunsOptions are the command line of interlock runs list.
type listRunsOptions struct {
	filter *pb.ListRunsRequest
	since  time.Time
	limit  uint
	json   bool
}

func listRunsCommand(target *cli.Target) *cobra.Command {
	o := &listRunsOptions{filter: &pb.ListRunsRequest{NewestFirst: true}}
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List runs, newest first",
		Example: `  interlock runs list --pack mars --since 24h
  interlock runs list --unfinished`,
		Args: cli.Args(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			return target.CallAsOperator(cmd, func(client pb.PolicyServiceClient) error {
				return o.list(cmd, client)
			})
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&o.filter.Pack, "pack", "", "only runs of the pack with this `NAME`")
	flags.StringVar(&o.filter.Revision, "revision", "",
		"only runs on the revision that starts with these `DIGITS`")
	flags.Var(enumFlag[pb.RunStatus]{&o.filter.Status}, "status",
		"only runs with this `STATUS`: open, complete, escalated, cancelled or expired")
	flags.BoolVar(&o.filter.Unfinished, "unfinished", false,
		"only runs that expired with required steps undone")
	flags.Var(timeFlag{&o.since}, "since",
		"only runs that were active after this `TIME`, date or duration ago")
	flags.UintVar(&o.limit, "limit", 50, "list at most `N` runs; 0 lists all")
	flags.BoolVar(&o.json, "json", false, "print them as JSON")
	return cmd
}

func (o *listRunsOptions) list(cmd *cobra.Command, client pb.PolicyServiceClient) error {
	if !o.since.IsZero() {
		o.filter.Since = timestamppb.New(o.since)
	}
	var runs []*pb.RunSummary
	more := false
	for run, err := range eachRun(cmd.Context(), client, o.filter) {
		if err != nil {
			return err
		}
		if o.limit > 0 && uint(len(runs)) == o.limit {
			more = true
			break
		}
		runs = append(runs, run)
	}
	err := o.print(cmd, runs)
	if more {
		cli.Note(cmd.ErrOrStderr(), "note: there are more; --limit 0 lists all")
	}
	return err
}

func (o *listRunsOptions) print(cmd *cobra.Command, runs []*pb.RunSummary) error {
	if o.json {
		return printer(cmd).JSON(&pb.ListRunsResponse{Runs: runs})
	}
	if len(runs) == 0 {
		cli.Note(cmd.OutOrStdout(), "No run matches.")
		return nil
	}
	rows := [][]string{
		{"RUN", "PACK", "REVISION", "STARTED", "BY", "PENDING", "STATUS", "INCIDENT"},
	}
	for _, r := range runs {
		status := pb.Word(r.Status)
		if r.Unfinished {
			status += ",UNFINISHED"
		}
		if r.Test {
			status += ",test"
		}
		rows = append(rows, []string{
			r.RunId,
			r.Pack,
			fmt.Sprintf("%.12s", r.Revision),
			timeCell(r.StartedAt),
			r.StartedBy,
			strconv.Itoa(int(r.PendingApprovals)),
			status,
			r.IncidentId,
		})
	}
	return printTable(cmd.OutOrStdout(), rows)
}

// eachRun yields the runs of every page, and stops after an error.
func eachRun(
	ctx context.Context, client pb.PolicyServiceClient, req *pb.ListRunsRequest,
) iter.Seq2[*pb.RunSummary, error] {
	return func(yield func(*pb.RunSummary, error) bool) {
		for {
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
			if page.NextPageToken == "" {
				return
			}
			req.PageToken = page.NextPageToken
		}
	}
}
