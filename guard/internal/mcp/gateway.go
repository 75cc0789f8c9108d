// Package mcp is the gateway between an agent and an MCP tool server. It puts each
// request to Interlock, forwards only what was allowed, and hands back only what
// Interlock has recorded and screened.
//
// Each request that could reach the tool server goes through the function guard, and
// all that comes back goes through a payload. The list of tools is the exception: see define.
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

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/structpb"

	interlock "example.com/interlock/clients/go"
	"example.com/interlock/guard/internal/toolserver"
	"example.com/interlock/internal/actions"
	"example.com/interlock/internal/safetext"
	pb "example.com/interlock/proto/interlock/v1"
)

// Config says what a gateway guards, and how. Package guard documents its fields.
type Config struct {
	Policy    grpc.ClientConnInterface
	Embedded  bool
	Pack      *pb.Pack
	Folder    string
	Principal *structpb.Struct
	Key       string
	Tools     toolserver.Server
	Log       io.Writer
}

// A gateway serves one connection of an agent.
type gateway struct {
	Config
	life  context.Context         // until the agent has gone
	agent *mcp.Server             // what the agent is connected to
	pack  atomic.Pointer[pb.Pack] // the run's, once there is one

	runMu sync.Mutex
	run   *interlock.Run // nil until it is opened

	catalog    toolCatalog
	pending    pendingCalls
	questionMu sync.Mutex // held while a question of the server's is admitted
}

// Serve guards one connection of an agent, as one run, until either it or ctx
// ends. Nothing that it started is left running when it returns.
func Serve(ctx context.Context, config Config, agent mcp.Transport) (err error) {
	if err := checkPack(config.Pack); err != nil {
		return err
	}
	life, end := context.WithCancel(ctx)
	g := newGateway(life, config)
	defer func() {
		end()
		finishErr := g.finishRun(ctx)
		g.catalog.close()
		err = errors.Join(err, finishErr)
	}()

	// A run that does nothing ends by calling for a human, and most connections call
	// no tool. So the run waits for a first call, unless the pack wants such news.
	if config.Pack.FallbackAction != "" {
		if _, err := g.openRun(life); err != nil {
			return err
		}
	} else if err := g.checkPrincipal(life); err != nil {
		return err
	}
	if _, err := g.session(life); err != nil {
		return err
	}
	err = g.agent.Run(life, agent)
	if err != nil && ctx.Err() == nil && !errors.Is(err, io.EOF) {
		return fmt.Errorf("the connection to the agent failed: %w", err)
	}
	return nil
}

func checkPack(pack *pb.Pack) error {
	for _, a := range pack.Actions {
		if IsMethod(a.Name) && a.ResultSource != "" {
			return fmt.Errorf("only a tool's result can be evidence, and %s is not a tool\n"+
				"hint: take result off that action", a.Name)
		}
	}
	return nil
}

func newGateway(life context.Context, config Config) *gateway {
	g := &gateway{Config: config, life: life}
	g.pack.Store(config.Pack)
	g.agent = mcp.NewServer(toolserver.Implementation, g.serverOptions())
	g.agent.AddReceivingMiddleware(g.receive)
	return g
}

// serverOptions offers the agent what the pack allows, in the pack's words.
func (g *gateway) serverOptions() *mcp.ServerOptions {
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
	if g.declares(sample, elicit) { // in later versions, a server cannot ask its client
		isLater := func(version string) bool { return version > toolserver.HandshakeVersion }
		o.SupportedProtocolVersions = slices.DeleteFunc(mcp.SupportedProtocolVersions(), isLater)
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
		stop := context.AfterFunc(g.life, cancel)
		defer stop()

		switch {
		case method == "tools/call":
			return g.callTool(ctx, req.(*mcp.CallToolRequest))
		case method == "tools/list":
			g.refreshCatalog(ctx)
		case IsMethod(method):
			return g.callMethod(ctx, method, req)
		}
		return next(ctx, method, req)
	}
}

// action returns what the pack says of a tool or a method, or nil.
func (g *gateway) action(name string) *pb.Action { return actions.Named(g.pack.Load(), name) }

// declares reports whether the pack has any of the methods. Only its very name lets one in.
func (g *gateway) declares(methods ...string) bool {
	pack := g.pack.Load()
	return slices.ContainsFunc(methods, func(name string) bool { return actions.Listed(pack, name) != nil })
}

func (g *gateway) log(format string, args ...any) {
	_, _ = fmt.Fprintln(g.Log, "interlock:", safetext.Line(fmt.Sprintf(format, args...)))
}
