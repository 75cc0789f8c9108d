package modelclient

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
)

// wireMessage is the part of an assistant's message that both dialects share.
type wireMessage struct {
	Content   string `json:"content"`
	ToolCalls []struct {
		ID       string `json:"id"`
		Function struct {
			Name      string          `json:"name"`
			Arguments json.RawMessage `json:"arguments"`
		} `json:"function"`
	} `json:"tool_calls"`

	// Reasoning has three names. It is never the answer, whatever it holds.
	Thinking         any `json:"thinking"`
	Reasoning        any `json:"reasoning"`
	ReasoningContent any `json:"reasoning_content"`
}

// decodeMessage reads an assistant's message. Nothing is kept of one that was
// cut off, not even the calls that look whole.
func decodeMessage(raw json.RawMessage, cutOff bool) (Message, error) {
	var wire wireMessage
	if err := json.Unmarshal(raw, &wire); err != nil {
		return Message{}, errMalformed
	}
	if cutOff {
		thought := wire.Thinking != nil || wire.Reasoning != nil || wire.ReasoningContent != nil
		if thought && wire.Content == "" && len(wire.ToolCalls) == 0 {
			return Message{}, errStillThinking
		}
		return Message{}, errCutOff
	}
	m := Message{Role: RoleAssistant, Content: wire.Content}
	for _, call := range wire.ToolCalls {
		m.ToolCalls = append(m.ToolCalls, ToolCall{
			ID:        call.ID,
			Name:      call.Function.Name,
			Arguments: decodeArguments(call.Function.Arguments),
		})
	}
	if len(m.ToolCalls) > 0 {
		m.raw = raw
	}
	return m, nil
}

// decodeArguments accepts an object, or a string that holds one. It never goes
// through a map, which would round numbers and hide repeated keys from the
// policy.
func decodeArguments(raw json.RawMessage) json.RawMessage {
	var text string
	if len(raw) > 0 {
		if err := json.Unmarshal(raw, &text); err != nil {
			return raw
		}
	}
	text = strings.TrimSpace(text)
	if text == "" {
		text = "{}"
	}
	if !json.Valid([]byte(text)) {
		return raw
	}
	return json.RawMessage(text)
}

// assignCallIDs replaces ids that are empty or repeated, so that each result can
// name its call. The reply's position keeps them apart from earlier turns'.
func assignCallIDs(calls []ToolCall, position int) {
	taken := map[string]bool{"": true}
	for i := range calls {
		if taken[calls[i].ID] {
			calls[i].ID = fmt.Sprintf("call_%d_%d", position, i)
		}
		taken[calls[i].ID] = true
	}
}

// replyText is everything in a reply that a caller can see.
func replyText(m Message) string {
	parts := []string{m.Content}
	for _, call := range m.ToolCalls {
		parts = append(parts, call.ID, call.Name, string(call.Arguments))
	}
	return strings.Join(parts, "")
}

// encodeMessage writes m over the JSON that it came from, so that fields
// unknown here, such as Gemini's extra_content, go back unchanged.
func encodeMessage(m Message, encodeArguments func(json.RawMessage) any) map[string]any {
	wire := rawFields(m.raw)
	wire["role"] = m.Role
	wire["content"] = m.Content
	if m.Role == RoleTool {
		wire["tool_call_id"] = m.ToolCallID
	}

	var received []json.RawMessage
	if raw, ok := wire["tool_calls"].(json.RawMessage); ok {
		_ = json.Unmarshal(raw, &received) // decodeMessage has read it as a list.
		delete(wire, "tool_calls")
	}
	var calls []map[string]any
	for i, call := range m.ToolCalls {
		fields := map[string]any{}
		if i < len(received) {
			fields = rawFields(received[i])
		}
		// Servers parse the arguments of past calls too. Broken ones, sent back
		// as they came, would fail every later turn.
		arguments := call.Arguments
		if !bytes.HasPrefix(bytes.TrimSpace(arguments), []byte("{")) {
			arguments = json.RawMessage("{}")
		}
		fields["id"] = call.ID
		fields["type"] = "function"
		fields["function"] = map[string]any{
			"name":      call.Name,
			"arguments": encodeArguments(arguments),
		}
		calls = append(calls, fields)
	}
	if calls != nil {
		wire["tool_calls"] = calls
	}
	return wire
}

// rawFields opens a JSON object and leaves its values raw. Anything else has no
// fields.
func rawFields(object json.RawMessage) map[string]any {
	var raw map[string]json.RawMessage
	_ = json.Unmarshal(object, &raw)
	fields := make(map[string]any, len(raw))
	for name, value := range raw {
		fields[name] = value
	}
	return fields
}

func encodeTool(t Tool) map[string]any {
	if len(t.Parameters) == 0 {
		t.Parameters = json.RawMessage(`{"type":"object","properties":{}}`)
	}
	return map[string]any{
		"type": "function",
		"function": map[string]any{
			"name":        t.Name,
			"description": t.Description,
			"parameters":  t.Parameters,
		},
	}
}
