package toolserver

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Pin returns the digest of a tool's definition. Packs hold these, so it names
// each part itself, and does not depend on how the SDK writes a tool.
func Pin(t *mcp.Tool) string {
	var hints mcp.ToolAnnotations
	if t.Annotations != nil {
		hints = *t.Annotations
	}
	parts := []any{
		t.Name,
		t.Title,
		t.Description,
		t.InputSchema,
		t.OutputSchema,
		hints.Title,
		hints.ReadOnlyHint,
		hints.DestructiveHint,
		hints.IdempotentHint,
		hints.OpenWorldHint,
	}
	definition, _ := json.Marshal(parts) // all of it was read from JSON
	return fmt.Sprintf("sha256:%x", sha256.Sum256(definition))
}
