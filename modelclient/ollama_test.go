package modelclient

import (
	"encoding/json"
	"testing"
)

func TestOllamaRequest(t *testing.T) {
	m := startMock(t, says(`{"role":"assistant","content":"hi","thinking":"hmm"}`))
	req := Request{Messages: hello.Messages, Schema: json.RawMessage(`{"type":"object"}`)}
	reply := mustComplete(t, m.client(t, "ollama:qwen3:4b-instruct"), req)
	if reply.Content != "hi" || reply.Role != RoleAssistant {
		t.Errorf("reply = %+v", reply)
	}
	m.wantSent(t, "", `{
		"model": "qwen3:4b-instruct", "messages": [{"role": "user", "content": "hello"}],
		"stream": false, "truncate": false, "shift": false, "think": false,
		"format": {"type": "object"},
		"options": {"num_ctx": 16384, "num_predict": 4096, "temperature": 0, "seed": 7}}`)
}

func TestOllamaReadsItsVariables(t *testing.T) {
	m := startMock(t, says(`{}`))
	host := m.Listener.Addr().String() + "/proxy"
	env := envOf("OLLAMA_HOST", host, "OLLAMA_CONTEXT_LENGTH", "32768")
	mustComplete(t, m.clientWith(t, "ollama:m", Options{Getenv: env}), hello)
	if got := m.received()[0].uri; got != "/proxy/api/chat" {
		t.Errorf("path = %s", got)
	}
	m.wantSent(t, "options", `{"num_ctx": 32768, "num_predict": 4096, "temperature": 0, "seed": 7}`)
}

func TestOllamaToolsHaveNoFormatAndNoBooleanSchemas(t *testing.T) {
	m := startMock(t, says(`{}`))
	mustComplete(t, m.client(t, "ollama:m"), Request{
		Messages: hello.Messages,
		Schema:   json.RawMessage(`{"type":"object"}`),
		Tools: []Tool{{Name: "set", Description: "Sets.", Parameters: json.RawMessage(`{
			"type": "object", "additionalProperties": false, "properties": {
				"any": true, "never": false, "flag": {"type": "boolean", "default": true},
				"nested": {"properties": {"any": true}}, "either": {"anyOf": [true, false]}}}`)}},
	})
	m.wantSent(t, "format", `null`)
	m.wantSent(t, "tools", `[{"type": "function", "function": {
		"name": "set", "description": "Sets.", "parameters": {
		"type": "object", "additionalProperties": false, "properties": {
			"any": {}, "flag": {"type": "boolean", "default": true},
			"nested": {"properties": {"any": {}}}, "either": {"anyOf": [{}]}}}}}]`)
}

func TestOllamaToolRoundTrip(t *testing.T) {
	m := startMock(t, says(`{"role":"assistant","content":"","thinking":"hmm",
		"tool_calls":[{"id":"a","function":{"index":0,"name":"read","arguments":{"path":"x"}}}]}`))
	answerCalls(t, m.client(t, "ollama:m"))
	m.wantSent(t, "messages", `[
		{"role": "user", "content": "hello"},
		{"role": "assistant", "content": "", "thinking": "hmm", "tool_calls": [
			{"id": "a", "type": "function",
			 "function": {"name": "read", "arguments": {"path": "x"}}}]},
		{"role": "tool", "content": "done", "tool_name": "read", "tool_call_id": "a"}]`)
}

func TestOllamaFailures(t *testing.T) {
	testFailures(t, "ollama:m", []failureCase{
		{
			name:   "not done",
			status: 200,
			body:   `{"done":false,"message":{"content":"the the the"}}`,
			want:   "before it was done",
		},
		{
			name:   "cut off",
			status: 200,
			body:   `{"done":true,"done_reason":"length","message":{"content":"{\"a"}}`,
			want:   "cut off at the token limit",
		},
		{
			name:   "only thinking",
			status: 200,
			body:   `{"done":true,"done_reason":"length","message":{"content":"","thinking":"hmm"}}`,
			want:   "instruct",
		},
		{
			name:   "a stream",
			status: 200,
			body:   `{"done":false,"message":{}}` + "\n" + `{"done":true,"message":{}}`,
			want:   "malformed",
		},
		{
			name:   "no message",
			status: 200,
			body:   `{"done":true}`,
			want:   "malformed",
		},
		{
			name:   "error under 200",
			status: 200,
			body:   `{"error":"runner stopped"}`,
			want:   "runner stopped; see the server's log",
		},
		{
			name:        "unknown model",
			status:      404,
			body:        `{"error":"model 'm' not found"}`,
			unavailable: true,
			want:        "ollama pull m",
		},
		{
			name:        "unknown model under 200",
			status:      200,
			body:        `{"error":"model 'm' not found"}`,
			unavailable: true,
			want:        "ollama pull m",
		},
		{
			name:        "no tools",
			status:      400,
			body:        `{"error":"m does not support tools"}`,
			unavailable: true,
			want:        "ollama show m",
		},
		{
			name:        "no thinking",
			status:      400,
			body:        `{"error":"m does not support thinking"}`,
			unavailable: true,
			want:        "ollama show m",
		},
		{
			name:        "context exceeded",
			status:      400,
			body:        `{"error":"the input length exceeds the context length"}`,
			unavailable: true,
			want:        "OLLAMA_CONTEXT_LENGTH, now 16384",
		},
		{
			name:        "bad schema",
			status:      500,
			body:        `{"error":"invalid JSON schema in format"}`,
			unavailable: true,
			want:        "HTTP 500: invalid JSON schema",
		},
	})
}
