package toolserver

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// maxListed bounds the items of a server's list, and the number of its pages.
const maxListed = 10_000

// List returns every page of a list. page fetches the one at a cursor.
func List[T any](ctx context.Context, s *Session, page func(ctx context.Context, c *mcp.ClientSession, cursor string) (items []*T, next string, _ error)) (all []*T, _ error) {
	type part struct {
		items []*T
		next  string
	}
	for cursor, pages := "", 0; max(pages, len(all)) < maxListed; pages++ {
		got, err := Ask(ctx, s, func(ctx context.Context, c *mcp.ClientSession) (p part, err error) {
			p.items, p.next, err = page(ctx, c, cursor)
			return p, err
		})
		if err != nil {
			return nil, err
		}
		if all, cursor = append(all, got.items...), got.next; cursor == "" {
			return slices.DeleteFunc(all, func(item *T) bool { return item == nil }), nil
		}
	}
	return nil, fmt.Errorf("the tool server's list goes on past %d items or pages", maxListed)
}

// Tools returns the server's tools.
func (s *Session) Tools(ctx context.Context) ([]*mcp.Tool, error) {
	if offers := s.client.InitializeResult().Capabilities; offers == nil || offers.Tools == nil {
		return nil, nil
	}
	return List(ctx, s, func(ctx context.Context, c *mcp.ClientSession, cursor string) ([]*mcp.Tool, string, error) {
		page, err := c.ListTools(ctx, &mcp.ListToolsParams{Cursor: cursor})
		if err != nil {
			return nil, "", err
		}
		return page.Tools, page.NextCursor, nil
	})
}

// Pin returns the digest of a tool's definition. Packs hold these, so it names
// each part itself, and does not depend on how the SDK writes a tool.
func Pin(t *mcp.Tool) string {
	hints := cmp.Or(t.Annotations, new(mcp.ToolAnnotations))
	definition, _ := json.Marshal([]any{ // all of it was read from JSON
		t.Name, t.Title, t.Description, t.InputSchema, t.OutputSchema,
		hints.Title, hints.ReadOnlyHint, hints.DestructiveHint, hints.IdempotentHint, hints.OpenWorldHint,
	})
	return fmt.Sprintf("sha256:%x", sha256.Sum256(definition))
}
