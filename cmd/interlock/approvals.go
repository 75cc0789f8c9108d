package main

import (
	"time"

	"github.com/spf13/cobra"

	"example.com/interlock/internal/cli"
	"example.com/interlock/internal/transcript"
	pb "example.com/interlock/proto/interlock/v1"
)

func approvalsCommand() *cobra.Command {
	target := new(cli.Target)
	cmd := cli.Group("approvals", "List, approve and reject what agents wait for",
		listCommand(target),
		resolveCommand(target, "approve", "Let one exact action run, once", true),
		resolveCommand(target, "reject", "Refuse an action; the note goes back to the agent", false))
	cmd.Example = "  interlock approvals list\n  interlock approvals approve APPROVAL_ID"
	return target.Flags(cmd)
}

func listCommand(target *cli.Target) *cobra.Command {
	var asJSON bool
	req := new(pb.ListApprovalsRequest)
	cmd := &cobra.Command{
		Use: "list", Short: "List the pending approvals", Example: "  interlock approvals list --json", Args: cli.Args(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			return target.Call(cmd, true, func(client pb.PolicyServiceClient) error {
				all := new(pb.ListApprovalsResponse)
				for more := true; more; more = req.PageToken != "" {
					page, err := client.ListApprovals(cmd.Context(), req)
					if err != nil {
						return err
					}
					all.Approvals, req.PageToken = append(all.Approvals, page.Approvals...), page.NextPageToken
				}
				out := &transcript.Printer{Out: cmd.OutOrStdout()}
				if asJSON {
					return out.JSON(all)
				}
				if len(all.Approvals) == 0 {
					out.Line("No approval is pending.")
				}
				for _, a := range all.Approvals {
					out.Approval(a, time.Now())
				}
				return nil
			})
		},
	}
	cmd.Flags().StringVar(&req.RunId, "run", "", "list only those of the run with this `ID`")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print them as JSON")
	return cmd
}

func resolveCommand(target *cli.Target, verb, short string, approve bool) *cobra.Command {
	var asJSON bool
	req := &pb.ResolveApprovalRequest{Approve: approve}
	cmd := &cobra.Command{
		Use: verb + " APPROVAL_ID", Short: short, Args: cli.Args(1, 1),
		Example: "  interlock approvals " + verb + ` APPROVAL_ID --note "Checked with the crew."`,
		RunE: func(cmd *cobra.Command, args []string) error {
			return target.Call(cmd, true, func(client pb.PolicyServiceClient) error {
				req.ApprovalId = args[0]
				resp, err := client.ResolveApproval(cmd.Context(), req)
				if err != nil {
					return err
				}
				out, a := &transcript.Printer{Out: cmd.OutOrStdout()}, resp.Approval
				if asJSON {
					return out.JSON(resp)
				}
				out.Line("%s is %s: %s %s", a.ApprovalId, pb.Word(a.State), a.Proposal.GetAction(), a.Proposal.GetTarget())
				return nil
			})
		},
	}
	cmd.Flags().StringVar(&req.Note, "note", "", "the `TEXT` that says why, for the trace")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the approval as JSON")
	return cmd
}
