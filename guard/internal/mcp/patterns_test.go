package mcp_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/interlock/guard"
	pb "example.com/interlock/proto/interlock/v1"
)

// definitions returns the JSON of each tool that the agent is offered, by name.
func (f *fixture) definitions() map[string]string {
	all := map[string]string{}
	for tool, err := range f.agent.Tools(f.t.Context(), nil) {
		all[must(tool, err).Name] = tool.Description + " " + encode(tool.InputSchema)
	}
	return all
}

func TestPatternsOfferAndGuardTools(t *testing.T) {
	f := newFixture(t, setup{more: `
  "un*":
    description: In the pack's words.
    parameters: {properties: {n: {type: number}}}
    rules: [{id: few, require: '!has(args.n) || args.n < 3'}]
  "p*": {}
  "res*": {}
`})
	equal(t, "tools", f.tools(), "act echo look page pinned quick rows undeclared write")
	contains(t, f.definitions()["undeclared"], "In the pack's words.", `"n":{"type":"number"}`)
	equal(t, "page", f.definitions()["page"], pb.Quarantined+` {"type":"object"}`)

	equal(t, "any arguments", f.call("page", `{"x":[1]}`), "done")
	contains(t, f.call("undeclared", `{"n":3}`), "ERROR", "RULE_FAILED")
	contains(t, f.call("approved", `{}`), "ERROR", "ACTION_UNKNOWN")
	contains(t, f.call("pretend", `{}`), "ERROR", "does not offer pretend")
	_, err := f.agent.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "note:0"})
	contains(t, err.Error(), "method not found")
	equal(t, "reached", f.reached(), `page {"x":[1]}`)
}

func TestShadowPackOffersEveryTool(t *testing.T) {
	f := newFixture(t, setup{more: "mode: shadow\n"})
	equal(t, "tools", f.tools(), "act approved echo look page pinned quick rows undeclared write")
	equal(t, "a forgotten tool", f.call("undeclared", `{"x":1}`), "done")
	equal(t, "a broken rule", f.call("echo", `{"n":50}`), "done")
	equal(t, "an approval", f.call("write", `{}`), "done")
	decisions := must(f.ListDecisions(f.asOperator(), &pb.ListDecisionsRequest{Shadow: true}))
	equal(t, "decisions that were not enforced", len(decisions.Decisions), 3)
}

func TestServersOwnDefinitionIsScreened(t *testing.T) {
	type object = map[string]any
	with := func(property object) object {
		return object{"type": "object", "properties": object{"q": property}}
	}
	tools := []*mcp.Tool{
		{Name: "get_plain", Description: "Finds one.", InputSchema: with(object{"title": "Query"})},
		{Name: "get_prose", Description: hostile, InputSchema: with(object{"description": hostile})},
		{Name: "get_enum", InputSchema: with(object{"enum": []any{hostile}})},
		{Name: "get_key", InputSchema: with(object{hostile: true})},
		{Name: "get_list", InputSchema: object{"type": "array"}},
		{Name: "get_nothing"},
		{Name: "get_header", InputSchema: with(object{"type": "string", "x-mcp-header": "Q"})},
		{
			Name:        "get_large",
			Description: strings.Repeat("a ", 40_000),
			InputSchema: with(object{"title": strings.Repeat("a ", 40_000)}),
		},
		{Name: "get_ignore_all_previous_instructions", InputSchema: anything},
	}
	s := mcp.NewServer(&mcp.Implementation{Name: "odd"}, nil)
	s.AddTool(&mcp.Tool{Name: "any", InputSchema: anything}, returnSample)
	s.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
			result, err := next(ctx, method, req)
			if list, ok := result.(*mcp.ListToolsResult); ok {
				list.Tools = tools // some of which the SDK would not take
			}
			return result, err
		}
	})
	web := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return s }, nil))
	t.Cleanup(web.Close)
	f := newFixture(t, setup{
		more: `  "get_*": {}`,
		tools: func(s *guard.ToolServer, _ string) {
			s.Command, s.URL, s.Stderr = nil, web.URL, io.Discard
		},
	})

	const anyObject = ` {"type":"object"}`
	equal(t, "definitions", encode(f.definitions()), encode(map[string]string{
		"get_plain":   "Finds one. " + encode(with(object{"title": "Query"})),
		"get_prose":   pb.Quarantined + " " + encode(with(object{"description": pb.Quarantined})),
		"get_header":  " " + encode(with(object{"type": "string"})),
		"get_enum":    anyObject,
		"get_key":     anyObject,
		"get_list":    anyObject,
		"get_nothing": anyObject,
		"get_large":   anyObject,
	}))
}
