package main

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"example.com/interlock/internal/cli"
	"example.com/interlock/internal/longpoll"
	"example.com/interlock/internal/transcript"
	"example.com/interlock/orchestrator"
	pb "example.com/interlock/proto/interlock/v1"
)

// approver returns who answers requests for approval, or nil if nobody can.
func (o *options) approver(cmd *cobra.Command, conn *cli.Conn, keys *keyboard) (orchestrator.Approver, error) {
	out := &transcript.Printer{Out: cmd.OutOrStdout()}
	if o.wait || o.console && !o.approve {
		return o.awaiting(cmd, conn, out), nil
	}
	screens := []io.Writer{cmd.OutOrStdout(), cmd.ErrOrStderr()}
	screen := slices.IndexFunc(screens, func(w io.Writer) bool { return cli.Terminal(w) })
	if !o.approve && (screen < 0 || !cli.Terminal(cmd.InOrStdin())) {
		return nil, nil
	}
	// If the server is down, say that, and not that its token is missing.
	if _, err := conn.ListPacks(cmd.Context(), new(pb.ListPacksRequest)); err != nil {
		return nil, err
	}
	operator, err := conn.Operator()
	if err == nil {
		// Find out now, not mid-incident, whether the server takes the token.
		if _, refused := operator.ListPacks(cmd.Context(), new(pb.ListPacksRequest)); pb.ErrorCode(refused) == pb.CodeTokenInvalid {
			err = refused
		}
	}
	switch {
	case o.approve && err != nil:
		return nil, err
	case o.approve:
		return func(ctx context.Context, a *pb.Approval) (bool, error) {
			return resolve(ctx, operator, out, a, true, "--approve")
		}, nil
	case err != nil:
		cli.Note(cmd.ErrOrStderr(), "note: without this server's operator token, whatever needs approval is blocked; see --data and --wait")
		return nil, nil
	}
	return asking(operator, keys, screens[screen], out), nil
}

func (o *options) awaiting(cmd *cobra.Command, agent pb.PolicyServiceClient, out *transcript.Printer) orchestrator.Approver {
	var where string
	if o.Server != "" {
		where = " --server " + o.Server
	}
	if o.Server == "" || cmd.Flags().Changed("data") {
		where += fmt.Sprintf(" --data %q", o.Data)
	}
	return func(ctx context.Context, a *pb.Approval) (bool, error) {
		out.Approval(a, time.Now())
		if o.console {
			out.Line("WAITING: answer in the console")
		} else {
			out.Line("WAITING: answer with: interlock approvals approve %s%s", a.ApprovalId, where)
		}
		resp, err := longpoll.Call(ctx, agent.AwaitApproval, &pb.AwaitApprovalRequest{ApprovalId: a.ApprovalId})
		if err == nil {
			report(out, resp.Approval)
		}
		return err == nil, err
	}
}

// asking shows the exact action, and takes anything but a plain yes for no.
func asking(operator pb.PolicyServiceClient, keys *keyboard, screen io.Writer, out *transcript.Printer) orchestrator.Approver {
	return func(ctx context.Context, a *pb.Approval) (bool, error) {
		(&transcript.Printer{Out: screen}).Approval(a, time.Now())
		_, _ = fmt.Fprintf(screen, "Approve %s? [y/N] ", a.Proposal.GetAction())
		line, err := keys.line(ctx)
		if err != nil { // the end of input is not an answer
			_, _ = fmt.Fprintln(screen)
		}
		if ctx.Err() != nil {
			return false, ctx.Err()
		}
		answer := strings.ToLower(strings.TrimSpace(line))
		return resolve(ctx, operator, out, a, err == nil && (answer == "y" || answer == "yes"), "answered at the terminal")
	}
}

func resolve(ctx context.Context, operator pb.PolicyServiceClient, out *transcript.Printer, a *pb.Approval, yes bool, note string) (bool, error) {
	resp, err := operator.ResolveApproval(ctx, &pb.ResolveApprovalRequest{ApprovalId: a.ApprovalId, Approve: yes, Note: note})
	if pb.ErrorCode(err) == pb.CodeApprovalNotPending {
		// It expired, or someone else answered. Their yes does not undo this no.
		return yes, nil
	}
	if err == nil {
		report(out, resp.Approval)
	}
	return err == nil, err
}

func report(out *transcript.Printer, a *pb.Approval) {
	if a.ResolvedBy != "" {
		out.Event(&pb.Event{Body: &pb.Event_ApprovalResolved{ApprovalResolved: &pb.Resolution{
			Approved: a.State != pb.ApprovalState_APPROVAL_STATE_REJECTED, ResolvedBy: a.ResolvedBy, Note: a.Note,
		}}})
	}
}
