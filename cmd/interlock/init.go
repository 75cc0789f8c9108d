package main

import (
	"errors"
	"path/filepath"

	"github.com/spf13/cobra"

	"example.com/interlock/cmd/internal/starter"
	"example.com/interlock/internal/cli"
)

func initCommand() *cobra.Command {
	var fromMCP bool
	var tools toolFlags
	cmd := &cobra.Command{
		Use: "init DIR [--from-mcp -- COMMAND...]", Short: "Write a small working pack to start from", Args: cli.Args(1, 1),
		Long: `Write a pack that restarts a failing service, with a suite that passes its gate.
DIR must be new or empty, and gives the pack its name.

With --from-mcp, draft one for the tools of an MCP server instead. Each needs approval.`,
		Example: `  interlock pack init ./packs/ops
  interlock pack init ./packs/memory --from-mcp -- npx -y @modelcontextprotocol/server-memory`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if !fromMCP && (len(args) > 1 || tools.url != "" || tools.headers != nil) {
				return cli.Usage(cmd, errors.New("a tool server goes with --from-mcp"))
			}
			pack, err := starter.New(args[0])
			switch {
			case err == nil && fromMCP:
				err = draft(cmd, args, &tools, pack)
			case err == nil:
				err = pack.WriteExample()
			}
			if err != nil {
				return err
			}
			cli.Note(cmd.OutOrStdout(), "Wrote a pack. Its policy is %s", filepath.Join(args[0], "policy.yaml"))
			dir := filepath.ToSlash(filepath.Clean(args[0]))
			if filepath.IsLocal(dir) && dir != "." {
				dir = "./" + dir // a bare name could mean a shipped pack
			}
			cli.Note(cmd.OutOrStdout(), "Test it with: interlock-eval %q --prove-gate", dir)
			return nil
		},
	}
	cmd.Flags().BoolVar(&fromMCP, "from-mcp", false, "draft the pack from the tool list of an MCP server")
	tools.add(cmd)
	return cmd
}

func draft(cmd *cobra.Command, args []string, flags *toolFlags, pack starter.Pack) error {
	server, err := flags.server(cmd, args)
	if err != nil {
		return err
	}
	tools, err := server.ListTools(cmd.Context())
	if err != nil {
		return err
	}
	return pack.WriteDraft(tools, func(warning string) { cli.Note(cmd.ErrOrStderr(), "warning: %s", warning) })
}
