package mcp

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	pb "example.com/interlock/proto/interlock/v1"
)

// allowQuestions lets the tool server put to the agent the questions that the pack allows.
//
//nolint:staticcheck // MCP has deprecated sampling, and servers still use it
func (g *gateway) allowQuestions(o *mcp.ClientOptions) {
	if g.declares(sample) {
		o.CreateMessageHandler = g.sample
	}
	if g.declares(elicit) {
		o.ElicitationHandler = g.elicit
	}
}

// sample passes on messages for the agent's model. The server gets none of the
// agent's context with them, and no tools.
//
//nolint:staticcheck // as above
func (g *gateway) sample(
	ctx context.Context, req *mcp.CreateMessageRequest,
) (*mcp.CreateMessageResult, error) {
	sent := req.Params
	params := &mcp.CreateMessageParams{
		SystemPrompt: sent.SystemPrompt,
		MaxTokens:    sent.MaxTokens,
		Temperature:  sent.Temperature,
	}
	p := newPayload(g.action(sample))
	p.add(&params.SystemPrompt)
	for _, m := range sent.Messages {
		content := p.addContent(m.Content)
		if content != nil {
			kept := &mcp.SamplingMessage{Role: safeRole(m.Role), Content: content}
			params.Messages = append(params.Messages, kept)
		}
	}
	agent, err := g.admit(ctx, sample, p)
	if err != nil {
		return nil, err
	}
	return agent.CreateMessage(ctx, params)
}

// elicit passes on a form for the user. A link to follow cannot be screened.
func (g *gateway) elicit(ctx context.Context, req *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
	if req.Params.URL != "" {
		return nil, errors.New("only a form can be put to the user")
	}
	// The SDK checks the answer against the form, in time that each reference can double.
	if hasReference(req.Params.RequestedSchema) {
		return nil, errors.New("a form must be flat, with no $ref")
	}
	params := &mcp.ElicitParams{Message: req.Params.Message}
	p := newPayload(g.action(elicit))
	p.add(&params.Message)
	p.addStructured(req.Params.RequestedSchema)
	agent, err := g.admit(ctx, elicit, p)
	if err != nil {
		return nil, err
	}
	params.RequestedSchema = p.structured
	return agent.Elicit(ctx, params)
}

// hasReference reports whether any part of a JSON Schema points to another.
func hasReference(schema any) bool {
	switch schema := schema.(type) {
	case []any:
		return slices.ContainsFunc(schema, hasReference)
	case map[string]any:
		for key, value := range schema {
			_, isText := value.(string)
			refers := strings.EqualFold(key, "$ref") || strings.EqualFold(key, "$dynamicRef")
			if (isText && refers) || hasReference(value) {
				return true
			}
		}
	}
	return false
}

// admit authorizes a question and screens its payload, which is recorded as the
// action's result. It returns whom to ask.
func (g *gateway) admit(ctx context.Context, method string, p *payload) (*mcp.ServerSession, error) {
	// A question's payload is its own, so it can share no other call's result.
	g.questionMu.Lock()
	defer g.questionMu.Unlock()
	// Nothing is forwarded and no result is built: screening changes the question in place.
	screen := func(context.Context, *pb.Proposal) (reply[any], error) {
		return screenedReply(p, func(string) any { return nil }), nil
	}
	_, err := guard(ctx, g, request[any]{action: method, forward: screen})
	if err != nil {
		return nil, err
	}
	for agent := range g.agent.Sessions() {
		return agent, nil
	}
	return nil, errors.New("no agent is connected")
}
