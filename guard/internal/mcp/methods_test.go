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

// answeringAgent is an agent that answers whatever it is asked, and says what that was.
func answeringAgent(asked chan<- string) mcp.ClientOptions {
	return mcp.ClientOptions{
		CreateMessageHandler: func(
			_ context.Context, req *mcp.CreateMessageRequest,
		) (*mcp.CreateMessageResult, error) {
			asked <- encode(req.Params)
			summary := &mcp.TextContent{Text: "a summary"}
			return &mcp.CreateMessageResult{Role: "assistant", Content: summary}, nil
		},
		ElicitationHandler: func(
			_ context.Context, req *mcp.ElicitRequest,
		) (*mcp.ElicitResult, error) {
			asked <- encode(req.Params)
			return &mcp.ElicitResult{Action: "decline"}, nil
		},
	}
}

func TestNoOtherMethodPassesByDefault(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	asked := make(chan string, 2)
	f := newFixture(t, setup{agent: answeringAgent(asked)})
	capabilities := encode(f.agent.InitializeResult().Capabilities)
	equal(t, "capabilities", capabilities, `{"tools":{"listChanged":true}}`)
	refused := func(_ any, err error) {
		t.Helper()
		contains(t, fmt.Sprint(err), "method not found")
	}
	refused(f.agent.ListResources(ctx, nil))
	refused(f.agent.ListResourceTemplates(ctx, nil))
	refused(f.agent.ReadResource(ctx, &mcp.ReadResourceParams{URI: "note:0"}))
	refused(f.agent.ListPrompts(ctx, nil))
	refused(f.agent.GetPrompt(ctx, &mcp.GetPromptParams{Name: "greet"}))
	equal(t, "reached", f.reached(), "")
	contains(t, f.call("act", `{"as": "sample"}`), "ERROR")
	contains(t, f.call("act", `{"as": "elicit"}`), "ERROR")
	equal(t, "questions", len(asked), 0)
}

func TestResourcesAndPromptsPassAsActions(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	f := newFixture(t, setup{more: `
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
	contains(t, shown(f.agent.ListResources(ctx, nil)),
		`{"description":"Q","name":"note","uri":"note:0"}`, "note:2")
	contains(t, shown(f.agent.ListResourceTemplates(ctx, nil)),
		`{"description":"Q","name":"day","uriTemplate":"day:{n}"}`)
	contains(t, shown(f.agent.ReadResource(ctx, &mcp.ReadResourceParams{URI: "note:0"})),
		`"text":"Q"`, "blob content is withheld")
	contains(t, shown(f.agent.ListPrompts(ctx, nil)), `{"name":"who","description":"Q"}`)
	greetAda := &mcp.GetPromptParams{Name: "greet", Arguments: map[string]string{"who": "Ada"}}
	contains(t, shown(f.agent.GetPrompt(ctx, greetAda)),
		`"description":"Q"`, `"text":"Hello, Ada"},"role":"user"`)
	_, err := f.agent.ReadResource(ctx, &mcp.ReadResourceParams{URI: "note:1"})
	contains(t, fmt.Sprint(err), pb.CodeRuleFailed)
	equal(t, "reached", f.reached(), "read note:0")
	equal(t, "record", f.record(), strings.Repeat("allow executed ", 5)+"deny")
}

func TestTheServersQuestionsPassAsActions(t *testing.T) {
	t.Parallel()
	asked := make(chan string, 3)
	f := newFixture(t, setup{
		agent: answeringAgent(asked),
		more:  "  sampling/createMessage: {max_per_run: 1}\n  elicitation/create: {}\n",
	})
	equal(t, "result", f.call("act", `{"as": "sample"}`), "a summary")
	equal(t, "question", <-asked, `{"maxTokens":9,`+
		`"messages":[{"content":{"type":"text","text":"Sum up."},"role":"user"}],`+
		`"systemPrompt":"`+pb.Quarantined+`"}`)
	equal(t, "result", f.call("act", `{"as": "elicit"}`), "decline")
	contains(t, <-asked, `"message":"`+pb.Quarantined,
		`"requestedSchema":{"properties":{},"type":"object"}`)
	contains(t, f.call("act", `{"as": "sample"}`), "ERROR", pb.CodeActionLimit)
	equal(t, "questions", len(asked), 0)
}

func TestAFormWithAReferenceIsRefused(t *testing.T) {
	t.Parallel()
	asked := make(chan string, 1)
	f := newFixture(t, setup{agent: answeringAgent(asked), more: "  elicitation/create: {}\n"})
	contains(t, f.call("act", `{"as": "elicit by reference"}`), "ERROR", "a form must be flat")
	equal(t, "questions", len(asked), 0)
}
