//nolint:staticcheck // the gateway must guard what is deprecated too
package mcp_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	pb "example.com/interlock/proto/interlock/v1"
)

// obliging is an agent that answers whatever it is asked, and says what that was.
func obliging(asked chan<- string) mcp.ClientOptions {
	return mcp.ClientOptions{
		CreateMessageHandler: func(_ context.Context, req *mcp.CreateMessageRequest) (*mcp.CreateMessageResult, error) {
			asked <- encode(req.Params)
			return &mcp.CreateMessageResult{Role: "assistant", Content: &mcp.TextContent{Text: "a summary"}}, nil
		},
		ElicitationHandler: func(_ context.Context, req *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			asked <- encode(req.Params)
			return &mcp.ElicitResult{Action: "decline"}, nil
		},
	}
}

func TestNoOtherMethodPassesByDefault(t *testing.T) {
	t.Parallel()
	ctx, asked := t.Context(), make(chan string, 2)
	r := newRig(t, setup{agent: obliging(asked)})
	equal(t, "capabilities", encode(r.agent.InitializeResult().Capabilities), `{"tools":{"listChanged":true}}`)
	refused := func(_ any, err error) {
		t.Helper()
		contains(t, fmt.Sprint(err), "method not found")
	}
	refused(r.agent.ListResources(ctx, nil))
	refused(r.agent.ListResourceTemplates(ctx, nil))
	refused(r.agent.ReadResource(ctx, &mcp.ReadResourceParams{URI: "note:0"}))
	refused(r.agent.ListPrompts(ctx, nil))
	refused(r.agent.GetPrompt(ctx, &mcp.GetPromptParams{Name: "greet"}))
	equal(t, "reached", r.reached(), "")
	contains(t, r.call("act", `{"as": "sample"}`), "ERROR")
	contains(t, r.call("act", `{"as": "elicit"}`), "ERROR")
	equal(t, "questions", len(asked), 0)
}

func TestResourcesAndPromptsPassAsActions(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	r := newRig(t, setup{more: `
  resources/list: {}
  resources/templates/list: {}
  resources/read:
    parameters: {properties: {uri: {type: string}}}
    rules: [{id: first, require: 'args.uri == "note:0"'}]
  prompts/list: {}
  prompts/get:
    parameters: {properties: {name: {const: greet}, arguments: {type: object}}}
`})
	shown := func(result any, err error) string {
		return strings.ReplaceAll(encode(must(result, err)), pb.Quarantined, "Q")
	}
	contains(t, shown(r.agent.ListResources(ctx, nil)), `{"description":"Q","name":"note","uri":"note:0"}`, "note:2")
	contains(t, shown(r.agent.ListResourceTemplates(ctx, nil)), `{"description":"Q","name":"day","uriTemplate":"day:{n}"}`)
	contains(t, shown(r.agent.ReadResource(ctx, &mcp.ReadResourceParams{URI: "note:0"})), `"text":"Q"`, "blob content is withheld")
	contains(t, shown(r.agent.ListPrompts(ctx, nil)), `{"name":"who","description":"Q"}`)
	contains(t, shown(r.agent.GetPrompt(ctx, &mcp.GetPromptParams{Name: "greet", Arguments: map[string]string{"who": "Ada"}})),
		`"description":"Q"`, `"text":"Hello, Ada"},"role":"user"`)
	_, err := r.agent.ReadResource(ctx, &mcp.ReadResourceParams{URI: "note:1"})
	contains(t, fmt.Sprint(err), pb.CodeRuleFailed)
	equal(t, "reached", r.reached(), "read note:0")
	equal(t, "record", r.record(), strings.Repeat("allow executed ", 5)+"deny")
}

func TestTheServersQuestionsPassAsActions(t *testing.T) {
	t.Parallel()
	asked := make(chan string, 3)
	r := newRig(t, setup{agent: obliging(asked), more: "  sampling/createMessage: {max_per_run: 1}\n  elicitation/create: {}\n"})
	equal(t, "result", r.call("act", `{"as": "sample"}`), "a summary")
	equal(t, "question", <-asked, `{"maxTokens":9,"messages":[{"content":{"type":"text","text":"Sum up."},"role":"user"}],"systemPrompt":"`+pb.Quarantined+`"}`)
	equal(t, "result", r.call("act", `{"as": "elicit"}`), "decline")
	contains(t, <-asked, `"message":"`+pb.Quarantined, `"requestedSchema":{"properties":{},"type":"object"}`)
	contains(t, r.call("act", `{"as": "sample"}`), "ERROR", pb.CodeActionLimit)
	equal(t, "questions", len(asked), 0)
}

func TestAFormWithAReferenceIsRefused(t *testing.T) {
	t.Parallel()
	asked := make(chan string, 1)
	r := newRig(t, setup{agent: obliging(asked), more: "  elicitation/create: {}\n"})
	contains(t, r.call("act", `{"as": "elicit by reference"}`), "ERROR", "a form must be flat")
	equal(t, "questions", len(asked), 0)
}
