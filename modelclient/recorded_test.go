package modelclient

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// recorded returns a client whose server plays a body from testdata. They came
// unedited from Ollama 0.24.0 and llama.cpp b9222, running SmolLM2.
func recorded(t *testing.T, name string, status int) *httpClient {
	t.Helper()
	body, err := os.ReadFile(filepath.Join("testdata", name+".json"))
	if err != nil {
		t.Fatal(err)
	}
	spec := "openai:m"
	if strings.HasPrefix(name, "ollama-") {
		spec = "ollama:m"
	}
	return startMock(t, respond(status, string(body))).client(t, spec)
}

func TestRecordedCalls(t *testing.T) {
	for name, want := range map[string][]string{
		"llamacpp-call":    {`search_logs {"query": "timeout", "limit": 5}`},
		"ollama-two-calls": {`search_logs {"limit":10,"query":"timeout"}`, `list_deployments {}`},
		// Ollama does not hold arguments to the schema, so the policy must.
		"ollama-schema-as-arguments": {
			`search_logs {"type":"object","required":["query"],` +
				`"properties":{"limit":{"type":"integer"},"query":{"type":"string"}}}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			var got []string
			for _, call := range mustComplete(t, recorded(t, name, 200), hello).ToolCalls {
				got = append(got, call.Name+" "+string(call.Arguments))
			}
			if !slices.Equal(got, want) {
				t.Errorf("calls = %q, want %q", got, want)
			}
		})
	}
}

func TestAnInventedToolResultStaysTheModelsText(t *testing.T) {
	reply := mustComplete(t, recorded(t, "ollama-invented-result", 200), hello)
	if reply.Role != RoleAssistant || reply.ToolCalls != nil ||
		!strings.HasPrefix(reply.Content, "<tool_response>LOG-2") {
		t.Errorf("reply = %+v", reply)
	}
}

func TestRecordedFailures(t *testing.T) {
	for _, c := range []struct {
		name        string
		status      int
		unavailable bool
		mention     string
	}{
		{"ollama-swallowed-call", 200, false, "names an unknown tool"},
		{"ollama-cut-call", 200, false, "cut off at the token limit"},
		{"ollama-context", 400, true, "up to the context length in `ollama show m`"},
		{"ollama-bad-schema", 500, true, "simplify the schemas"},
		{"ollama-runner-crash", 500, false, "see the server's log"},
		{"llamacpp-cut-call", 200, false, "cut off at the token limit"},
		{"llamacpp-context", 400, true, "a larger context"},
		{"llamacpp-bad-schema", 400, true, "simplify the schemas"},
	} {
		t.Run(c.name, func(t *testing.T) {
			mustFail(t, recorded(t, c.name, c.status), c.unavailable, c.mention)
		})
	}
}

func TestATrulyEmptyReplyIsNotTakenForASwallowedCall(t *testing.T) {
	for _, body := range []string{
		`{"done":true,"eval_count":1,"message":{"content":""}}`,
		`{"done":true,"eval_count":90,"message":{"content":"","thinking":"hmm"}}`,
	} {
		mustComplete(t, startMock(t, respond(200, body)).client(t, "ollama:m"), hello)
	}
}
