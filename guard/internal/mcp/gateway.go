// Package mcp stands between an agent and an MCP tool server. It puts each
// request to Interlock, forwards only what was allowed, and hands back only what
// Interlock has recorded and screened.
//
// It is an ordinary client of the gRPC API: it decides nothing, and may import
// neither package policy nor package server.
package mcp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"google.golang.org/grpc"

	interlock "example.com/interlock/clients/go"
	"example.com/interlock/guard/internal/toolserver"
	"example.com/interlock/internal/safetext"
	pb "example.com/interlock/proto/interlock/v1"
)

// Config says what a gateway guards, and how.
type Config struct {
	// Policy reaches Interlock, and Pack is one that it serves.
	Policy grpc.ClientConnInterface
	Pack   *pb.Pack
	// Embedded says that Policy is in this process.
	Embedded bool
	// Folder is the run's module, for rules on paths. Optional.
	Folder string
	Tools  toolserver.Server
	// Log takes lines for whoever set the gateway up.
	Log io.Writer
}

type gateway struct {
	Config
	life  context.Context // until the agent has gone
	agent *mcp.Server
	pack  atomic.Pointer[pb.Pack] // the run's, once there is one

	opening sync.Mutex
	run     *interlock.Run

	shelf   shelf
	flights sync.Map   // of *flight, by the call's name and arguments
	asking  sync.Mutex // held while a question of the server's is admitted
}

// Serve guards one connection of an agent, as one run, until either it or ctx
// ends. Nothing that it started is left running when it returns.
func Serve(ctx context.Context, config Config, agent mcp.Transport) (err error) {
	life, end := context.WithCancel(ctx)
	defer end()
	g := &gateway{Config: config, life: life}
	g.pack.Store(config.Pack)
	for _, a := range config.Pack.Actions {
		if IsMethod(a.Name) && a.ResultSource != "" {
			return fmt.Errorf("only a tool's result can be evidence, and %s is not a tool\nhint: take result off that action", a.Name)
		}
	}
	g.agent = mcp.NewServer(toolserver.Implementation, g.options())
	g.agent.AddReceivingMiddleware(g.receive)
	defer func() {
		end()
		err = errors.Join(err, g.finish(ctx))
		g.shelf.close()
	}()

	// A run that does nothing ends by calling for a human, and most connections call
	// no tool. So the run waits for a first call, unless the pack wants such news.
	if config.Pack.FallbackAction != "" {
		if _, err := g.open(life); err != nil {
			return err
		}
	}
	if _, err := g.upstream(life, ""); err != nil {
		return err
	}
	if err := g.agent.Run(life, agent); err != nil && ctx.Err() == nil && !errors.Is(err, io.EOF) {
		return fmt.Errorf("the connection to the agent failed: %w", err)
	}
	return nil
}

// options offers the agent what the pack allows, in the pack's words.
func (g *gateway) options() *mcp.ServerOptions {
	o := &mcp.ServerOptions{
		Instructions: strings.TrimSpace(g.Pack.Description + g.folderNote()),
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{ListChanged: true}},
	}
	if g.declares(listResources, listTemplates, readResource) {
		o.Capabilities.Resources = new(mcp.ResourceCapabilities)
	}
	if g.declares(listPrompts, getPrompt) {
		o.Capabilities.Prompts = new(mcp.PromptCapabilities)
	}
	if g.declares(sample, elicit) {
		o.SupportedProtocolVersions = slices.DeleteFunc(mcp.SupportedProtocolVersions(), func(v string) bool { return v > toolserver.Handshake })
	}
	return o
}

func (g *gateway) folderNote() string {
	if g.Folder == "" {
		return ""
	}
	return "\nThe folder is " + g.Folder
}

// receive takes from the SDK each request that could reach the tool server. A
// call of a tool that is not listed is among them, so that it is denied on record.
func (g *gateway) receive(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(g.life, cancel)()
		switch {
		case method == "tools/call":
			return g.callTool(ctx, req.(*mcp.CallToolRequest))
		case method == "tools/list":
			g.review(ctx)
		case IsMethod(method) && !g.declares(method):
			return nil, &jsonrpc.Error{Code: jsonrpc.CodeMethodNotFound, Message: "the pack does not allow " + method}
		case IsMethod(method):
			return g.fetch(ctx, method, req)
		}
		return next(ctx, method, req)
	}
}

// action returns the pack's action of a name, or nil.
func (g *gateway) action(name string) *pb.Action {
	for _, a := range g.pack.Load().Actions {
		if a.Name == name {
			return a
		}
	}
	return nil
}

// declares reports whether the pack has any of the actions.
func (g *gateway) declares(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return g.action(name) != nil })
}

func (g *gateway) log(format string, args ...any) {
	_, _ = fmt.Fprintln(g.Log, "interlock:", safetext.Line(fmt.Sprintf(format, args...)))
}
