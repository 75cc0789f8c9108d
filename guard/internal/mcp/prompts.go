package mcp

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/interlock/guard/internal/toolserver"
)

func fetchPrompt(ctx context.Context, s *toolserver.Session, arguments map[string]any, p *parcel) (func(string) mcp.GetPromptResult, error) {
	params := &mcp.GetPromptParams{Arguments: map[string]string{}}
	params.Name, _ = arguments["name"].(string)
	values, _ := arguments["arguments"].(map[string]any)
	for name, value := range values {
		params.Arguments[name], _ = value.(string)
	}
	sent, err := toolserver.Ask(ctx, s, func(ctx context.Context, c *mcp.ClientSession) (*mcp.GetPromptResult, error) {
		return c.GetPrompt(ctx, params)
	})
	if err != nil {
		return nil, err
	}
	result := mcp.GetPromptResult{Description: sent.Description, Messages: []*mcp.PromptMessage{}}
	p.add(&result.Description)
	for _, m := range sent.Messages {
		if m == nil {
			continue
		}
		if content := p.content(m.Content); content != nil {
			result.Messages = append(result.Messages, &mcp.PromptMessage{Role: role(m.Role), Content: content})
		}
	}
	return func(note string) mcp.GetPromptResult {
		for _, content := range noted(nil, note) {
			result.Messages = append(result.Messages, &mcp.PromptMessage{Role: "user", Content: content})
		}
		return result
	}, nil
}

// role keeps a server from speaking as the system.
func role(sent mcp.Role) mcp.Role {
	if sent == "assistant" {
		return sent
	}
	return "user"
}

func fetchPrompts(ctx context.Context, s *toolserver.Session, _ map[string]any, p *parcel) (func(string) mcp.ListPromptsResult, error) {
	all, err := toolserver.List(ctx, s, func(ctx context.Context, c *mcp.ClientSession, cursor string) ([]*mcp.Prompt, string, error) {
		page, err := c.ListPrompts(ctx, &mcp.ListPromptsParams{Cursor: cursor})
		if err != nil {
			return nil, "", err
		}
		return page.Prompts, page.NextCursor, nil
	})
	kept := []*mcp.Prompt{}
	for _, sent := range all {
		prompt := &mcp.Prompt{Name: sent.Name, Title: sent.Title, Description: sent.Description}
		if !p.add(&prompt.Name, &prompt.Title, &prompt.Description) {
			break
		}
		for _, a := range sent.Arguments {
			if a != nil && p.add(&a.Name, &a.Title, &a.Description) {
				prompt.Arguments = append(prompt.Arguments, a)
			}
		}
		kept = append(kept, prompt)
	}
	return func(note string) mcp.ListPromptsResult {
		return mcp.ListPromptsResult{Meta: aside(note), Cacheable: uncached, Prompts: kept}
	}, err
}
