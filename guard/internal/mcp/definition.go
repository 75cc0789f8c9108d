package mcp

import (
	"encoding/json"
	"slices"
	"strconv"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/interlock/internal/actions"
	"example.com/interlock/internal/redact"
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
	s := definitionScreen{redact.New(pack.Redacts)}
	switch {
	case actions.Listed(pack, action.Name) == nil && !s.passes(action.Name):
		return nil
	case actions.TakesAnyArguments(pack, action):
		return s.definition(sent)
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

// A definitionScreen checks the words of a tool server that no run records. Of what a pack
// redacts it knows only the kinds that are built in.
type definitionScreen struct{ redacted *redact.Finder }

// definition keeps a tool's name, description and schema, less what the screen flags and
// the pack redacts. A schema that cannot pass gives way to one for any object.
func (s definitionScreen) definition(sent *mcp.Tool) *mcp.Tool {
	tool := &mcp.Tool{Name: sent.Name, InputSchema: map[string]any{"type": "object"}}
	if len(sent.Description) <= maxDefinitionBytes {
		tool.Description = s.prose(sent.Description)
	}
	encoded, _ := json.Marshal(sent.InputSchema) // it has just been read from JSON
	var schema map[string]any                    // a copy, since a pin covers the original
	if len(encoded) > maxDefinitionBytes || json.Unmarshal(encoded, &schema) != nil {
		return tool
	}
	passes := s.schema(schema)
	if passes && schema["type"] == "object" {
		tool.InputSchema = schema
	}
	return tool
}

// schema edits the prose in a part of a schema. It reports false if anything else
// may not pass, since to replace that would change what the schema means.
func (s definitionScreen) schema(part any) bool {
	switch part := part.(type) {
	case string:
		return s.passes(part)
	case float64:
		return s.redacted.Find(strconv.FormatFloat(part, 'f', -1, 64)) == nil
	case []any:
		return !slices.ContainsFunc(part, func(item any) bool { return !s.schema(item) })
	case map[string]any:
		delete(part, headerKeyword)
		for key, value := range part {
			text, isText := value.(string)
			if isText && (key == "description" || key == "title") {
				part[key] = s.prose(text)
			} else if !s.passes(key) || !s.schema(value) {
				return false
			}
		}
	}
	return true
}

func (s definitionScreen) passes(text string) bool {
	return !isFlagged(text) && s.redacted.Find(text) == nil
}

func (s definitionScreen) prose(text string) string {
	if isFlagged(text) {
		return pb.Quarantined
	}
	return redact.Replace(text, s.redacted.Find(text), func(match redact.Match) string {
		return redact.Mark{Kind: match.Kind}.String()
	})
}

func isFlagged(text string) bool {
	_, flagged := screen.New().Check(text)
	return flagged
}
