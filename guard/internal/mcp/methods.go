package mcp

import (
	"context"
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/interlock/guard/internal/toolserver"
	pb "example.com/interlock/proto/interlock/v1"
)

// The methods of MCP that a pack allows by declaring an action of that name.
const (
	listResources = "resources/list"
	listTemplates = "resources/templates/list"
	readResource  = "resources/read"
	listPrompts   = "prompts/list"
	getPrompt     = "prompts/get"
	sample        = "sampling/createMessage"
	elicit        = "elicitation/create"
)

// IsMethod reports whether an action of this name stands for a method, not a tool.
func IsMethod(name string) bool {
	switch name {
	case listResources, listTemplates, readResource, listPrompts, getPrompt, sample, elicit:
		return true
	}
	return false
}

// uncached keeps a client from reusing an answer without asking again.
var uncached = mcp.Cacheable{CacheScope: "private"}

// A fetcher forwards an allowed method, and gathers its answer in a payload.
type fetcher[R any] func(
	ctx context.Context, s *toolserver.Session, arguments map[string]any, p *payload,
) (builder[R], error)

// callMethod answers a request for the server's resources or prompts.
func (g *gateway) callMethod(
	ctx context.Context, method string, req mcp.Request,
) (mcp.Result, error) {
	if !g.declares(method) {
		return nil, &jsonrpc.Error{
			Code:    jsonrpc.CodeMethodNotFound,
			Message: "the pack does not allow " + method,
		}
	}
	noArguments := map[string]any{}
	switch req := req.(type) {
	case *mcp.ReadResourceRequest:
		arguments := map[string]any{"uri": req.Params.URI}
		return guardMethod(ctx, g, method, req, arguments, fetchResource)
	case *mcp.GetPromptRequest:
		return guardMethod(ctx, g, method, req, promptArguments(req.Params), fetchPrompt)
	case *mcp.ListResourcesRequest:
		return guardMethod(ctx, g, method, req, noArguments, fetchResources)
	case *mcp.ListResourceTemplatesRequest:
		return guardMethod(ctx, g, method, req, noArguments, fetchTemplates)
	default:
		return guardMethod(ctx, g, method, req, noArguments, fetchPrompts)
	}
}

// guardMethod guards a method as the action of its name.
func guardMethod[R any](
	ctx context.Context,
	g *gateway,
	method string,
	req mcp.Request,
	arguments map[string]any,
	fetch fetcher[R],
) (*R, error) {
	forward := func(ctx context.Context, allowed *pb.Proposal) (reply[R], error) {
		session, err := g.session(ctx)
		if err != nil {
			return reply[R]{}, err
		}
		p := newPayload(g.action(method))
		build, err := fetch(ctx, session, allowed.Arguments.AsMap(), p)
		if err != nil {
			return reply[R]{}, err
		}
		return screenedReply(p, build), nil
	}
	encoded, _ := json.Marshal(arguments) // only strings
	result, err := guard(ctx, g, request[R]{
		action:    method,
		arguments: encoded,
		progress:  progressOf(req),
		forward:   forward,
	})
	if err != nil {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: err.Error()}
	}
	return &result, nil
}
