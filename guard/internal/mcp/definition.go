package mcp

import (
	"encoding/json"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/interlock/internal/actions"
	"example.com/interlock/internal/screen"
	pb "example.com/interlock/proto/interlock/v1"
)

// maxDefinitionBytes bounds a description that the tool server wrote, and again its schema.
const maxDefinitionBytes = 64 << 10

// headerKeyword is about the server's own transport, and the SDK panics on a bad one.
const headerKeyword = "x-mcp-header"

// define returns what the agent is told of a tool, or nil if it is not to be offered. It
// is in the pack's words, unless the pack leaves the tool's parameters open.
func define(pack *pb.Pack, action *pb.Action, sent *mcp.Tool) *mcp.Tool {
	switch {
	case actions.Listed(pack, action.Name) == nil && isFlagged(action.Name):
		return nil
	case actions.TakesAnyArguments(pack, action):
		return screenedDefinition(sent)
	}
	schema := map[string]any{
		"type":                 "object",
		"properties":           map[string]any{},
		"additionalProperties": false,
	}
	if action.Parameters != nil {
		schema = action.Parameters.AsMap()
	}
	return &mcp.Tool{Name: action.Name, Description: action.Description, InputSchema: schema}
}

// screenedDefinition keeps a tool's name, description and schema, less what the screen
// flags. A schema that cannot pass gives way to one for any object.
func screenedDefinition(sent *mcp.Tool) *mcp.Tool {
	tool := &mcp.Tool{Name: sent.Name, InputSchema: map[string]any{"type": "object"}}
	if len(sent.Description) <= maxDefinitionBytes {
		tool.Description = screenedProse(sent.Description)
	}
	encoded, _ := json.Marshal(sent.InputSchema) // it has just been read from JSON
	var schema map[string]any                    // a copy, since a pin covers the original
	if len(encoded) > maxDefinitionBytes || json.Unmarshal(encoded, &schema) != nil {
		return tool
	}
	passes := screenSchema(schema)
	if passes && schema["type"] == "object" {
		tool.InputSchema = schema
	}
	return tool
}

// screenSchema replaces the flagged prose in a part of a schema. It reports false if
// anything else is flagged, since to replace that would change what the schema means.
func screenSchema(part any) bool {
	switch part := part.(type) {
	case string:
		return !isFlagged(part)
	case []any:
		return !slices.ContainsFunc(part, func(item any) bool { return !screenSchema(item) })
	case map[string]any:
		delete(part, headerKeyword)
		for key, value := range part {
			text, isText := value.(string)
			if isText && (key == "description" || key == "title") {
				part[key] = screenedProse(text)
			} else if isFlagged(key) || !screenSchema(value) {
				return false
			}
		}
	}
	return true
}

func screenedProse(text string) string {
	if isFlagged(text) {
		return pb.Quarantined
	}
	return text
}

func isFlagged(text string) bool {
	_, flagged := screen.New().Check(text)
	return flagged
}
