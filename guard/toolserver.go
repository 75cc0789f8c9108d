package guard

import (
	"context"
	"io"
	"net/http"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/interlock/guard/internal/toolserver"
)

// A ToolServer says how to reach an MCP tool server: by a Command or at a URL.
type ToolServer struct {
	// Command starts a server that speaks on its standard input and output.
	Command []string
	// Stderr takes the command's standard error, as lines of plain text. A Command
	// needs one.
	Stderr io.Writer

	// URL is that of a server that speaks streamable HTTP.
	URL string
	// Header is sent with each request to the URL.
	Header http.Header

	// Timeout is how long the server may leave a request with no answer and no
	// progress. It must be above zero.
	Timeout time.Duration
}

// ListTools starts or reaches the server, asks for its tools, and disconnects.
// Whatever it returns, errors included, is untrusted.
func (s ToolServer) ListTools(ctx context.Context) ([]*mcp.Tool, error) {
	session, err := toolserver.Server(s).Connect(ctx, mcp.ClientOptions{})
	if err != nil {
		return nil, err
	}
	defer session.Close()
	return session.Tools(ctx)
}

// Pin returns the digest of a tool's definition, as an action's mcp.pin holds it.
// The gateway withholds a tool that differs from its pin.
func Pin(tool *mcp.Tool) string {
	return toolserver.Pin(tool)
}
