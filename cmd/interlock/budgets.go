package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"example.com/interlock/cmd/internal/cli"
	"example.com/interlock/internal/packspec"
	"example.com/interlock/internal/safetext"
	pb "example.com/interlock/proto/interlock/v1"
)

// pageBudgets is the largest page that a server gives.
const pageBudgets = 1000

func budgetsCommand() *cobra.Command {
	target := new(cli.Target)
	cmd := cli.Group("budgets", "See what is used of the budgets that runs share", listBudgetsCommand(target))
	cmd.Example = "  interlock budgets list --pack support"
	return target.Flags(cmd)
}

// listBudgetsOptions are the command line of interlock budgets list.
type listBudgetsOptions struct {
	target *cli.Target
	pack   string
	json   bool
}

func listBudgetsCommand(target *cli.Target) *cobra.Command {
	o := &listBudgetsOptions{target: target}
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List what is used of each budget now, and what is left",
		Example: `  interlock budgets list
  interlock budgets list --pack support --json`,
		Args: cli.Args(0, 0),
		RunE: o.run,
	}
	cmd.Flags().StringVar(&o.pack, "pack", "", "only those of the pack with this `NAME`, or in this folder")
	cmd.Flags().BoolVar(&o.json, "json", false, "print them as JSON")
	return cmd
}

func (o *listBudgetsOptions) run(cmd *cobra.Command, _ []string) error {
	conn, name, err := o.connect(cmd)
	if err != nil {
		return err
	}
	defer conn.Close()
	operator, err := conn.Operator()
	if err != nil {
		return err
	}
	budgets, err := allBudgets(cmd.Context(), operator, name)
	if err != nil {
		return err
	}
	if o.json {
		return printer(cmd).JSON(&pb.ListBudgetsResponse{Budgets: budgets})
	}
	return printBudgets(cmd, budgets)
}

// connect returns the name of the pack, which the ledger may know even if no folder does.
func (o *listBudgetsOptions) connect(cmd *cobra.Command) (conn *cli.Conn, name string, err error) {
	if o.pack != "" {
		conn, name, err = connectWithPack(cmd, *o.target, o.pack)
		if !errors.Is(err, cli.ErrNoSuchPack) {
			return conn, name, err
		}
	}
	conn, err = o.target.Connect(cmd)
	return conn, o.pack, err
}

func allBudgets(ctx context.Context, client pb.PolicyServiceClient, pack string) ([]*pb.BudgetStatus, error) {
	var budgets []*pb.BudgetStatus
	req := &pb.ListBudgetsRequest{Pack: pack, PageSize: pageBudgets}
	for {
		page, err := client.ListBudgets(ctx, req)
		if err != nil {
			return nil, err
		}
		budgets = append(budgets, page.Budgets...)
		if page.NextPageToken == "" {
			return budgets, nil
		}
		req.PageToken = page.NextPageToken
	}
}

func printBudgets(cmd *cobra.Command, budgets []*pb.BudgetStatus) error {
	if len(budgets) == 0 {
		cli.Note(cmd.OutOrStdout(), "No budget is in use.")
		return nil
	}
	rows := [][]string{{"PACK", "BUDGET", "PER", "USED", "MAX", "LEFT", "WINDOW", "NEXT FREED"}}
	for _, b := range budgets {
		window := packspec.FormatWindow(b.Window.AsDuration())
		rows = append(rows, []string{
			b.Pack, b.Budget, b.Per, amountCell(b.Used), b.Max, amountCell(b.Left), window,
			timeCell(b.FreesAt),
		})
	}
	return printTable(cmd.OutOrStdout(), rows)
}

// amountCell keeps an amount with hundreds of decimals from widening every row.
func amountCell(amount string) string { return safetext.Clip(amount, 32) }
