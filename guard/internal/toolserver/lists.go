package toolserver

import (
	"context"
	"fmt"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// maxListed bounds the items of a server's list, and the number of its pages.
const maxListed = 10_000

// Tools returns the server's tools.
func (s *Session) Tools(ctx context.Context) ([]*mcp.Tool, error) {
	offers := s.client.InitializeResult().Capabilities
	if offers == nil || offers.Tools == nil {
		return nil, nil
	}
	return list(ctx, s, func(ctx context.Context, cursor string) (*page[mcp.Tool], error) {
		got, err := s.client.ListTools(ctx, &mcp.ListToolsParams{Cursor: cursor})
		if err != nil {
			return nil, err
		}
		return &page[mcp.Tool]{got.Tools, got.NextCursor}, nil
	})
}

// Resources returns the server's resources.
func (s *Session) Resources(ctx context.Context) ([]*mcp.Resource, error) {
	return list(ctx, s, func(ctx context.Context, cursor string) (*page[mcp.Resource], error) {
		got, err := s.client.ListResources(ctx, &mcp.ListResourcesParams{Cursor: cursor})
		if err != nil {
			return nil, err
		}
		return &page[mcp.Resource]{got.Resources, got.NextCursor}, nil
	})
}

// ResourceTemplates returns the server's resource templates.
func (s *Session) ResourceTemplates(ctx context.Context) ([]*mcp.ResourceTemplate, error) {
	type templates = page[mcp.ResourceTemplate]
	return list(ctx, s, func(ctx context.Context, cursor string) (*templates, error) {
		params := &mcp.ListResourceTemplatesParams{Cursor: cursor}
		got, err := s.client.ListResourceTemplates(ctx, params)
		if err != nil {
			return nil, err
		}
		return &templates{got.ResourceTemplates, got.NextCursor}, nil
	})
}

// Prompts returns the server's prompts.
func (s *Session) Prompts(ctx context.Context) ([]*mcp.Prompt, error) {
	return list(ctx, s, func(ctx context.Context, cursor string) (*page[mcp.Prompt], error) {
		got, err := s.client.ListPrompts(ctx, &mcp.ListPromptsParams{Cursor: cursor})
		if err != nil {
			return nil, err
		}
		return &page[mcp.Prompt]{got.Prompts, got.NextCursor}, nil
	})
}

type page[T any] struct {
	items []*T
	next  string // the cursor of the next page, if there is one
}

// list returns the items of every page of a list, less any that is null.
func list[T any](
	ctx context.Context, s *Session, fetch func(ctx context.Context, cursor string) (*page[T], error),
) ([]*T, error) {
	var all []*T
	cursor := ""
	for pages := 0; pages < maxListed && len(all) < maxListed; pages++ {
		got, err := Ask(ctx, s, func(ctx context.Context, _ *mcp.ClientSession) (*page[T], error) {
			return fetch(ctx, cursor)
		})
		if err != nil {
			return nil, err
		}
		all = append(all, got.items...)
		if got.next == "" {
			return slices.DeleteFunc(all, func(item *T) bool { return item == nil }), nil
		}
		cursor = got.next
	}
	return nil, fmt.Errorf("the tool server's list goes on past %d items or pages", maxListed)
}
