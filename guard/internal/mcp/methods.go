package mcp

import (
	"context"
	"encoding/json"
	"slices"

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
	return slices.Contains([]string{listResources, listTemplates, readResource, listPrompts, getPrompt, sample, elicit}, name)
}

// A fetcher forwards an allowed method, and gathers its answer in a parcel. What it
// returns finishes the result, once the parcel is screened.
type fetcher[R any] func(ctx context.Context, s *toolserver.Session, arguments map[string]any, p *parcel) (func(note string) R, error)

// fetch guards a request for the server's resources or prompts.
func (g *gateway) fetch(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
	switch req := req.(type) {
	case *mcp.ReadResourceRequest:
		return pass(ctx, g, method, req, map[string]any{"uri": req.Params.URI}, fetchResource)
	case *mcp.GetPromptRequest:
		arguments := map[string]any{"name": req.Params.Name}
		if len(req.Params.Arguments) > 0 {
			arguments["arguments"] = req.Params.Arguments
		}
		return pass(ctx, g, method, req, arguments, fetchPrompt)
	case *mcp.ListResourcesRequest:
		return pass(ctx, g, method, req, map[string]any{}, fetchResources)
	case *mcp.ListResourceTemplatesRequest:
		return pass(ctx, g, method, req, map[string]any{}, fetchTemplates)
	default:
		return pass(ctx, g, method, req, map[string]any{}, fetchPrompts)
	}
}

func pass[R any](ctx context.Context, g *gateway, method string, req mcp.Request, arguments map[string]any, fetch fetcher[R]) (*R, error) {
	encoded, _ := json.Marshal(arguments) // only strings
	result, err := guard(ctx, g, request[R]{method, encoded, progressOf(req), func(ctx context.Context, allowed *pb.Proposal) (none reply[R], _ error) {
		session, err := g.upstream(ctx, "")
		if err != nil {
			return none, err
		}
		p := newParcel(g.action(method))
		build, err := fetch(ctx, session, allowed.Arguments.AsMap(), p)
		if err != nil {
			return none, err
		}
		return wrap(p, build), nil
	}})
	if err != nil {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: err.Error()}
	}
	return &result, nil
}

// uncached keeps a client from reusing an answer without asking again.
var uncached = mcp.Cacheable{CacheScope: "private"}

// aside carries a note on a list, which has no place for text.
func aside(note string) mcp.Meta {
	if note == "" {
		return nil
	}
	return mcp.Meta{"interlock/note": note}
}
