package modelclient

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// answerCalls takes one turn, answers every call of it and takes another.
func answerCalls(t *testing.T, c Client) {
	t.Helper()
	reply := mustComplete(t, c, hello)
	messages := append(slices.Clone(hello.Messages), reply)
	for _, call := range reply.ToolCalls {
		messages = append(messages, Message{
			Role:       RoleTool,
			Content:    "done",
			ToolCallID: call.ID,
			ToolName:   call.Name,
		})
	}
	mustComplete(t, c, Request{Messages: messages})
}

func TestRepliesAreHandedOnUnjudged(t *testing.T) {
	withArguments := func(arguments string) string {
		return `{"tool_calls":[{"id":"a","function":{"name":"f"` + arguments + `}}]}`
	}
	call := func(arguments string) []ToolCall {
		return []ToolCall{{ID: "a", Name: "f", Arguments: json.RawMessage(arguments)}}
	}
	for _, tt := range []struct {
		name, message, content string
		calls                  []ToolCall
	}{
		{
			name:    "empty",
			message: `{"content":""}`,
		},
		{
			name:    "null",
			message: `{"content":null,"tool_calls":null}`,
		},
		{
			name:    "reasoning alone",
			message: `{"reasoning":"SEAL","thinking":"SEAL"}`,
		},
		{
			name:    "thinking in the content",
			message: `{"content":"hmm</think>{}"}`,
			content: "hmm</think>{}",
		},
		{
			name:    "a call written as text",
			message: `{"content":"{\"name\":\"rm\",\"arguments\":{}}"}`,
			content: `{"name":"rm","arguments":{}}`,
		},
		{
			name:    "arguments as an object",
			message: withArguments(`,"arguments":{"n":9007199254740993,"n":1.0}`),
			calls:   call(`{"n":9007199254740993,"n":1.0}`),
		},
		{
			name:    "arguments as a string",
			message: withArguments(`,"arguments":"{\"n\":9007199254740993}"`),
			calls:   call(`{"n":9007199254740993}`),
		},
		{
			name:    "missing arguments",
			message: withArguments(``),
			calls:   call(`{}`),
		},
		{
			name:    "null arguments",
			message: withArguments(`,"arguments":null`),
			calls:   call(`{}`),
		},
		{
			name:    "empty arguments",
			message: withArguments(`,"arguments":""`),
			calls:   call(`{}`),
		},
		{
			name:    "broken arguments",
			message: withArguments(`,"arguments":"{n:"`),
			calls:   call(`"{n:"`),
		},
		{
			name:    "invalid UTF-8",
			message: withArguments(`,"arguments":{"s":"` + "\xff" + `"}`),
			calls:   call("{\"s\":\"\uFFFD\"}"),
		},
		{
			name: "a repeated id",
			message: `{"tool_calls":[{"id":"a","function":{"name":"f"}},` +
				`{"id":"a","function":{"name":"g"}}]}`,
			calls: []ToolCall{
				{ID: "a", Name: "f", Arguments: json.RawMessage(`{}`)},
				{ID: "call_1_1", Name: "g", Arguments: json.RawMessage(`{}`)},
			},
		},
	} {
		for _, spec := range []string{"ollama:m", "openai:m"} {
			t.Run(spec+"/"+tt.name, func(t *testing.T) {
				reply := mustComplete(t, startMock(t, says(tt.message)).client(t, spec), hello)
				if reply.Content != tt.content {
					t.Errorf("content = %q, want %q", reply.Content, tt.content)
				}
				if diff := cmp.Diff(tt.calls, reply.ToolCalls); diff != "" {
					t.Errorf("calls (-want +got):\n%s", diff)
				}
			})
		}
	}
}

func TestReplyLimit(t *testing.T) {
	const limit = 256 << 10
	t.Run("counts text, not its escapes", func(t *testing.T) {
		m := startMock(t, says(`{"content":"`+strings.Repeat(`\u003c`, limit)+`"}`))
		if got := len(mustComplete(t, m.client(t, "ollama:m"), hello).Content); got != limit {
			t.Errorf("got %d bytes, want %d", got, limit)
		}
	})
	over := strings.Repeat("a", limit+1)
	for name, message := range map[string]string{
		"content":   `{"content":"` + over + `"}`,
		"arguments": `{"tool_calls":[{"function":{"name":"f","arguments":{"s":"` + over + `"}}}]}`,
		"body":      `{"reasoning":"` + strings.Repeat(over, 8) + `"}`,
	} {
		t.Run(name, func(t *testing.T) {
			mustFail(t, startMock(t, says(message)).client(t, "openai:m"), false, "256 KiB")
		})
	}
}
