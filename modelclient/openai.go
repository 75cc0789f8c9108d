package modelclient

import (
	"encoding/json"
	"strings"
)

// openAIDialect speaks POST /chat/completions, as OpenAI, llama.cpp, vLLM and
// Gemini serve it.
type openAIDialect struct {
	model     string
	maxTokens int
}

func (d openAIDialect) encode(req Request) any {
	messages := make([]map[string]any, 0, len(req.Messages))
	for _, m := range joinUserMessages(req.Messages) {
		wire := encodeMessage(m, func(arguments json.RawMessage) any { return string(arguments) })
		if m.Role == RoleTool {
			wire["name"] = m.ToolName // Gemini may not find it from the id.
		}
		// Some servers refuse empty text, and to leave the message out would
		// break templates that need the roles to alternate.
		if m.Content == "" {
			wire["content"] = "(empty)"
			if len(m.ToolCalls) > 0 {
				wire["content"] = nil
			}
		}
		messages = append(messages, wire)
	}
	// Sampling is left to the server: Gemini refuses a seed, and OpenAI's
	// reasoning models refuse a temperature, as they do max_tokens.
	body := map[string]any{
		"model":                 d.model,
		"messages":              messages,
		"stream":                false,
		"max_completion_tokens": d.maxTokens,
	}
	switch {
	case len(req.Tools) > 0:
		tools := make([]map[string]any, len(req.Tools))
		for i, t := range req.Tools {
			t.Parameters = forGrammar(t.Parameters)
			tools[i] = encodeTool(t)
		}
		body["tools"] = tools
	case len(req.Schema) > 0:
		body["response_format"] = map[string]any{
			"type":        "json_schema",
			"json_schema": map[string]any{"name": "reply", "schema": forGrammar(req.Schema)},
		}
	}
	return body
}

// joinUserMessages joins each run of user messages, for templates that need the roles
// to alternate.
func joinUserMessages(messages []Message) []Message {
	var joined []Message
	for _, m := range messages {
		last := len(joined) - 1
		if last >= 0 && m.Role == RoleUser && joined[last].Role == RoleUser {
			joined[last].Content += "\n" + m.Content
		} else {
			joined = append(joined, m)
		}
	}
	return joined
}

func (d openAIDialect) decode(body []byte) (Message, error) {
	var reply struct {
		Object  string `json:"object"`
		Choices []struct {
			Message      *json.RawMessage `json:"message"`
			FinishReason string           `json:"finish_reason"`
		} `json:"choices"`
		Usage struct {
			CompletionTokens int `json:"completion_tokens"`
		} `json:"usage"`
	}
	if err := json.Unmarshal(body, &reply); err != nil {
		return Message{}, errMalformed
	}
	if reply.Choices == nil && reply.Object != "chat.completion" {
		return Message{}, errMalformed
	}
	if len(reply.Choices) == 0 {
		return Message{}, errBlocked
	}
	choice := reply.Choices[0]
	// vLLM has labelled a cut-off reply "tool_calls", so the count decides too.
	cutOff := choice.FinishReason == "length" || reply.Usage.CompletionTokens >= d.maxTokens
	switch {
	case choice.Message == nil && cutOff:
		return Message{}, errCutOff
	case choice.Message == nil, strings.HasPrefix(choice.FinishReason, "content_filter"):
		return Message{}, errBlocked
	}
	return decodeMessage(*choice.Message, cutOff)
}
