package modelclient

import (
	"bytes"
	"encoding/json"
)

// maxSilentTokens allows a truly empty reply its end mark and some white space.
const maxSilentTokens = 8

// ollamaDialect speaks Ollama's native POST /api/chat. Its OpenAI-compatible
// endpoint cannot set the context's size, nor forbid cutting the prompt.
type ollamaDialect struct {
	model         string
	contextTokens int
}

func (d ollamaDialect) encode(req Request) any {
	messages := make([]map[string]any, len(req.Messages))
	for i, m := range req.Messages {
		messages[i] = encodeMessage(m, func(arguments json.RawMessage) any { return arguments })
		if m.Role == RoleTool {
			messages[i]["tool_name"] = m.ToolName
		}
	}
	body := map[string]any{
		"model":    d.model,
		"messages": messages,
		"stream":   false,
		"think":    false,
		// By default a prompt that is too long loses its oldest messages under
		// status 200, and the task can be among them.
		"truncate": false,
		"shift":    false,
		"options": map[string]int{
			"num_ctx":     d.contextTokens,
			"num_predict": maxReplyTokens,
			"temperature": 0,
			"seed":        7,
		},
	}
	switch {
	case len(req.Tools) > 0:
		tools := make([]map[string]any, len(req.Tools))
		for i, t := range req.Tools {
			t.Parameters = ollamaParameters(t.Parameters)
			tools[i] = encodeTool(t)
		}
		body["tools"] = tools
	case len(req.Schema) > 0:
		body["format"] = forGrammar(req.Schema)
	}
	return body
}

func (ollamaDialect) decode(body []byte) (Message, error) {
	var reply struct {
		Message    json.RawMessage `json:"message"`
		Done       bool            `json:"done"`
		DoneReason string          `json:"done_reason"`
		EvalCount  int             `json:"eval_count"`
	}
	if err := json.Unmarshal(body, &reply); err != nil || reply.Message == nil {
		return Message{}, errMalformed
	}
	if !reply.Done {
		return Message{}, errUnfinished
	}
	m, err := decodeMessage(reply.Message, reply.DoneReason == "length")
	if err != nil {
		return Message{}, err
	}
	// Ollama drops a call that it cannot parse, or that names no tool on
	// offer. Only the count of tokens shows that the model said anything.
	empty := m.Content == "" && len(m.ToolCalls) == 0
	silent := empty && rawFields(reply.Message)["thinking"] == nil
	if silent && reply.EvalCount > maxSilentTokens {
		return Message{}, errDropped
	}
	return m, nil
}

// ollamaParameters rewrites the boolean schemas that Ollama answers with a 400.
// A schema that is not JSON is left for the request's encoder to report.
func ollamaParameters(schema json.RawMessage) json.RawMessage {
	decoder := json.NewDecoder(bytes.NewReader(schema))
	decoder.UseNumber()
	var v any
	if err := decoder.Decode(&v); err != nil {
		return schema
	}
	rewritten, err := json.Marshal(withoutBooleans(v))
	if err != nil {
		return schema
	}
	return rewritten
}

// withoutBooleans spells the schema true as {}, and drops the properties and
// alternatives that are false, wherever Ollama expects an object.
func withoutBooleans(v any) map[string]any {
	schema, ok := v.(map[string]any)
	if !ok {
		return map[string]any{}
	}
	properties, _ := schema["properties"].(map[string]any)
	for name, property := range properties {
		if property == false {
			delete(properties, name)
		} else {
			properties[name] = withoutBooleans(property)
		}
	}
	if alternatives, ok := schema["anyOf"].([]any); ok {
		kept := []any{}
		for _, alternative := range alternatives {
			if alternative != false {
				kept = append(kept, withoutBooleans(alternative))
			}
		}
		schema["anyOf"] = kept
	}
	return schema
}
