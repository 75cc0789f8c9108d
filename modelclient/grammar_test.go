package modelclient

import (
	"encoding/json"
	"strings"
	"testing"
)

// A case with no want is one that must come back unchanged.
func TestForGrammar(t *testing.T) {
	for _, c := range []struct{ name, schema, want string }{
		{
			name:   "pattern",
			schema: `{"pattern":"\\d","type":"string"}`,
			want:   `{"type":"string"}`,
		},
		{
			name:   "large bounds",
			schema: `{"minLength":1,"maxLength":4000,"maxItems":1e4}`,
			want:   `{"minLength":1}`,
		},
		{
			name:   "nested",
			schema: `{"items":{"anyOf":[{"pattern":"a"},true]},"$defs":{"d":{"pattern":"a"}}}`,
			want:   `{"items":{"anyOf":[{},true]},"$defs":{"d":{}}}`,
		},
		{
			name:   "a property named like a keyword",
			schema: `{"properties":{"pattern":{"pattern":"a"}}}`,
			want:   `{"properties":{"pattern":{}}}`,
		},
		{
			name:   "small bounds",
			schema: `{"maxLength":1000,"maximum":9007199254740993}`,
		},
		{
			name:   "order",
			schema: `{"properties":{"thought":{},"action":{}},"additionalProperties":false}`,
		},
		{
			name:   "data",
			schema: `{"const":{"pattern":"a"},"enum":[{"maxLength":4000}]}`,
		},
		{
			name:   "not JSON",
			schema: `{"pattern":`,
		},
		{
			name:   "none",
			schema: ``,
		},
	} {
		if c.want == "" {
			c.want = c.schema
		}
		if got := string(forGrammar(json.RawMessage(c.schema))); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func TestNoGrammarIsAskedOfAPattern(t *testing.T) {
	schema := json.RawMessage(`{"properties":{"id":{"type":"string","pattern":"^\\d+$"}}}`)
	for _, c := range []struct {
		spec string
		req  Request
	}{
		{"ollama:m", Request{Schema: schema}},
		{"openai:m", Request{Schema: schema}},
		{"openai:m", Request{Tools: []Tool{{Name: "read", Parameters: schema}}}},
	} {
		m := startMock(t, says(`{}`))
		mustComplete(t, m.client(t, c.spec), c.req)
		if sent := m.received()[0].body; !strings.Contains(sent, `"id":{"type":"string"}`) {
			t.Errorf("%s was sent %s", c.spec, sent)
		}
	}
}
