package main

import (
	"github.com/spf13/cobra"

	"example.com/interlock/cmd/internal/cli"
	pb "example.com/interlock/proto/interlock/v1"
)

func decisionsCommand() *cobra.Command {
	target := new(cli.Target)
	cmd := cli.Group("decisions", "Find decisions, and see why they went as they did",
		listDecisionsCommand(target), explainCommand(target))
	cmd.Example = "  interlock decisions list --verdict deny --since 7d\n" +
		"  interlock decisions explain DECISION_ID"
	return target.Flags(cmd)
}

func explainCommand(target *cli.Target) *cobra.Command {
	asJSON := false
	cmd := &cobra.Command{
		Use:   "explain DECISION_ID",
		Short: "Show a decision's rules, the values that they read, its approval and its outcome",
		Example: `  interlock decisions explain DECISION_ID
  interlock decisions explain DECISION_ID --json`,
		Args: cli.Args(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return target.CallAsOperator(cmd, func(client pb.PolicyServiceClient) error {
				req := &pb.ExplainDecisionRequest{DecisionId: args[0]}
				explanation, err := client.ExplainDecision(cmd.Context(), req)
				if err != nil {
					return err
				}
				if asJSON {
					return printer(cmd).JSON(explanation)
				}
				printer(cmd).Explanation(explanation)
				return nil
			})
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the explanation as JSON")
	return cmd
}
