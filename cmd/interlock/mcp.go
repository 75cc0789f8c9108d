package main

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"example.com/interlock/guard"
	"example.com/interlock/internal/cli"
	"example.com/interlock/internal/document"
	pb "example.com/interlock/proto/interlock/v1"
)

func mcpCommand() *cobra.Command {
	var (
		target       cli.Target
		tools        toolFlags
		name, folder string
	)
	cmd := &cobra.Command{
		Use:   "mcp --pack NAME|DIR [flags] -- COMMAND...",
		Short: "Guard an MCP tool server, with no change to the agent",
		Long: `Stand between an agent, on standard input and output, and an MCP tool server.
The agent sees only the tools that the pack declares. Each call is authorized first,
and each result is recorded and screened. One connection is one run.

Put this in the agent's MCP configuration, in place of the server's own command.`,
		Example: `  interlock mcp --pack files -- npx -y @modelcontextprotocol/server-filesystem /srv/app
  interlock mcp --pack ./tickets --url https://tickets.example.com/mcp --header 'Authorization: Bearer ${TOKEN}'`,
		Args: cli.Args(0, 0),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if name == "" {
				return cli.Usage(cmd, errors.New("name a pack with --pack"))
			}
			config := guard.MCPConfig{Log: cmd.ErrOrStderr()}
			if config.Tools, err = tools.server(cmd, args); err != nil {
				return err
			}
			conn, name, err := connectWithPack(cmd, target, name)
			if err != nil {
				return err
			}
			defer conn.Close()
			if config.Pack, err = served(cmd, conn, name); err != nil {
				return err
			}
			if config.Folder, err = folderFor(config.Pack, folder, config.Tools); err != nil {
				return err
			}
			config.Policy, config.Embedded = conn, target.Server == ""
			// An agent that has gone must not end this process before it has tidied up.
			signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
			return guard.ServeMCP(cmd.Context(), config, new(mcp.StdioTransport))
		},
	}
	cmd.Flags().StringVar(&name, "pack", "", "the `NAME` of a pack, or its folder")
	cmd.Flags().StringVar(&folder, "folder", "", "the `DIR` that the pack's rules read as module; by default the one folder that COMMAND names")
	tools.add(cmd)
	return target.Flags(cmd)
}

func served(cmd *cobra.Command, conn *cli.Conn, name string) (*pb.Pack, error) {
	list, err := conn.ListPacks(cmd.Context(), new(pb.ListPacksRequest))
	if err != nil {
		return nil, err
	}
	var names []string
	for _, pack := range list.Packs {
		if names = append(names, pack.Name); pack.Name == name {
			return pack, nil
		}
	}
	return nil, fmt.Errorf("the server has no pack %q for this caller\nhint: %s", name, document.Choices("it has", names))
}

// folderFor returns the absolute folder that the pack's rules are about, if any.
func folderFor(pack *pb.Pack, folder string, tools guard.ToolServer) (string, error) {
	if folder == "" && pack.McpNeedsFolder {
		named := slices.DeleteFunc(slices.Clone(tools.Command), func(arg string) bool {
			info, err := os.Stat(arg)
			return arg == tools.Command[0] || err != nil || !info.IsDir()
		})
		if len(named) != 1 {
			return "", fmt.Errorf("pack %s guards one folder, and the tool server's command names %d that exist\nhint: name it with --folder DIR", pack.Name, len(named))
		}
		folder = named[0]
	}
	if folder == "" {
		return "", nil
	}
	if folder[0] == '~' {
		return "", fmt.Errorf("--folder %s starts with ~, which only a shell expands\nhint: write the whole path", folder)
	}
	return filepath.Abs(folder)
}
