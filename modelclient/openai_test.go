package modelclient

import (
	"encoding/json"
	"testing"
)

func TestOpenAIRequest(t *testing.T) {
	m := startMock(t, says(`{"role":"assistant","content":"hi","reasoning_content":"hmm"}`))
	req := Request{Messages: hello.Messages, Schema: json.RawMessage(`{"type":"object"}`)}
	if reply := mustComplete(t, m.client(t, "openai:org/m"), req); reply.Content != "hi" {
		t.Errorf("reply = %+v", reply)
	}
	m.wantSent(t, "", `{
		"model": "org/m", "messages": [{"role": "user", "content": "hello"}],
		"stream": false, "max_completion_tokens": 4096,
		"response_format": {"type": "json_schema",
			"json_schema": {"name": "reply", "schema": {"type": "object"}}}}`)
}

func TestOpenAITools(t *testing.T) {
	m := startMock(t, says(`{}`))
	mustComplete(t, m.client(t, "openai:m"), Request{
		Messages: hello.Messages,
		Schema:   json.RawMessage(`{"type":"object"}`),
		Tools:    []Tool{{Name: "ping", Description: "Pings."}},
	})
	m.wantSent(t, "response_format", `null`)
	m.wantSent(t, "tools", `[{"type": "function", "function": {
		"name": "ping", "description": "Pings.",
		"parameters": {"type": "object", "properties": {}}}}]`)
}

// Gemini signs its calls, may leave their ids empty, and may say "stop".
func TestGeminiToolRoundTrip(t *testing.T) {
	m := startMock(t, says(`{"role":"assistant","tool_calls":[
		{"id":"","type":"function","function":{"name":"read","arguments":"{\"path\":\"x\"}"},
		 "extra_content":{"google":{"thought_signature":"c2ln"}}},
		{"id":"","type":"function","function":{"name":"list","arguments":{"all":true}}}]}`))
	answerCalls(t, m.client(t, "gemini:m"))
	m.wantSent(t, "messages", `[
		{"role": "user", "content": "hello"},
		{"role": "assistant", "content": null, "tool_calls": [
			{"id": "call_1_0", "type": "function",
			 "function": {"name": "read", "arguments": "{\"path\":\"x\"}"},
			 "extra_content": {"google": {"thought_signature": "c2ln"}}},
			{"id": "call_1_1", "type": "function",
			 "function": {"name": "list", "arguments": "{\"all\":true}"}}]},
		{"role": "tool", "content": "done", "name": "read", "tool_call_id": "call_1_0"},
		{"role": "tool", "content": "done", "name": "list", "tool_call_id": "call_1_1"}]`)
}

func TestOpenAIHistoryStaysAcceptable(t *testing.T) {
	m := startMock(t, says(`{}`))
	mustComplete(t, m.client(t, "openai:m"), Request{Messages: []Message{
		{Role: RoleAssistant},
		{
			Role:      RoleAssistant,
			ToolCalls: []ToolCall{{ID: "a", Name: "read", Arguments: json.RawMessage(`"{broken"`)}},
		},
		{Role: RoleTool, ToolCallID: "a", ToolName: "read", Content: "bad \xff byte"},
	}})
	m.wantSent(t, "messages", `[
		{"role": "assistant", "content": "(empty)"},
		{"role": "assistant", "content": null, "tool_calls": [
			{"id": "a", "type": "function", "function": {"name": "read", "arguments": "{}"}}]},
		{"role": "tool", "content": "bad \ufffd byte", "name": "read", "tool_call_id": "a"}]`)
}

func TestOpenAIFailures(t *testing.T) {
	const call = `{"tool_calls":[{"id":"a","function":{"name":"rm","arguments":"{}"}}]}`
	testFailures(t, "openai:m", []failureCase{
		{
			name:   "cut off",
			status: 200,
			body:   `{"choices":[{"finish_reason":"length","message":` + call + `}]}`,
			want:   "cut off",
		},
		{
			name:   "cut off but mislabelled",
			status: 200,
			body: `{"choices":[{"finish_reason":"tool_calls","message":` + call + `}],` +
				`"usage":{"completion_tokens":4096}}`,
			want: "cut off",
		},
		{
			name:   "only reasoning",
			status: 200,
			body:   `{"choices":[{"finish_reason":"length","message":{"reasoning":"hmm"}}]}`,
			want:   "still thinking",
		},
		{
			name:   "only reasoning_content",
			status: 200,
			body:   `{"choices":[{"finish_reason":"length","message":{"reasoning_content":"hmm"}}]}`,
			want:   "still thinking",
		},
		{
			name:   "a web page",
			status: 200,
			body:   `<html>`,
			want:   "malformed",
		},
		{
			name:   "another API",
			status: 200,
			body:   `{"status":"ok"}`,
			want:   "malformed",
		},
		{
			name:   "content of another type",
			status: 200,
			body:   `{"choices":[{"message":{"content":7}}]}`,
			want:   "malformed",
		},
		{
			name:        "bad key",
			status:      401,
			body:        `{"error":{"message":"no"}}`,
			unavailable: true,
			want:        "set OPENAI_API_KEY",
		},
		{
			name:        "no access",
			status:      403,
			body:        `{"error":{"message":"not in this project"}}`,
			unavailable: true,
			want:        "not in this project; set OPENAI_API_KEY",
		},
		{
			name:        "unknown model",
			status:      404,
			body:        `{"error":{"message":"no such model"}}`,
			unavailable: true,
			want:        "check the model's name",
		},
		{
			name:        "context exceeded",
			status:      400,
			body:        `{"message":"maximum context length is 4096"}`,
			unavailable: true,
			want:        "larger context",
		},
		{
			name:        "bad request",
			status:      400,
			body:        `{"error":{"message":"not a chat model"}}`,
			unavailable: true,
			want:        "HTTP 400: not a chat model;",
		},
		{
			name:   "bad request under 500",
			status: 500,
			body:   `{"error":{"code":500,"message":"failed to parse"}}`,
			want:   "failed to parse",
		},
	})
}

func TestGeminiFailures(t *testing.T) {
	testFailures(t, "gemini:m", []failureCase{
		{
			name:        "error in an array",
			status:      404,
			body:        `[{"error":{"code":404,"message":"models/m is not found"}}]`,
			unavailable: true,
			want:        "HTTP 404: models/m is not found;",
		},
		{
			name:   "error in an array under 200",
			status: 200,
			body:   `[{"error":{"message":"internal"}}]`,
			want:   "HTTP 200: internal;",
		},
		{
			name:        "bad key",
			status:      400,
			body:        `[{"error":{"code":400,"message":"API key not valid."}}]`,
			unavailable: true,
			want:        "set GEMINI_API_KEY",
		},
		{
			name:   "blocked with no choices",
			status: 200,
			body:   `{"object":"chat.completion"}`,
			want:   "safety filter",
		},
		{
			name:   "blocked with no message",
			status: 200,
			body:   `{"choices":[{"message":null}]}`,
			want:   "safety filter",
		},
		{
			name:   "blocked with no content",
			status: 200,
			body:   `{"choices":[{"finish_reason":"content_filter: SAFETY","message":{}}]}`,
			want:   "safety filter",
		},
		{
			name:   "cut off with no message",
			status: 200,
			body:   `{"choices":[{"finish_reason":"length"}]}`,
			want:   "cut off",
		},
	})
}

func TestUserMessagesInARowAreSentAsOne(t *testing.T) {
	said := []Message{
		{Role: RoleUser, Content: "a"},
		{Role: RoleUser, Content: "b"},
		{Role: RoleAssistant, Content: "c"},
		{Role: RoleUser, Content: "d"},
	}
	body := openAIDialect{}.encode(Request{Messages: said}).(map[string]any)
	sent, _ := json.Marshal(body["messages"])
	const want = `[{"content":"a\nb","role":"user"},{"content":"c","role":"assistant"},` +
		`{"content":"d","role":"user"}]`
	if string(sent) != want || said[0].Content != "a" {
		t.Errorf("sent %s, want %s, and left %v", sent, want, said)
	}
}
