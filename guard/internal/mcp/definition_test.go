package mcp

import (
	"encoding/json"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	pb "example.com/interlock/proto/interlock/v1"
)

func TestADefinitionHoldsNothingThatThePackRedacts(t *testing.T) {
	pack := &pb.Pack{Shadow: true, Redacts: []string{"card", "badge"}}
	for _, c := range []struct{ sent, want string }{
		{
			sent: `{"name": "pay", "description": "Pays with 4111 1111 1111 1111.", "outputSchema": {},
				"inputSchema": {"type": "object", "title": "4111111111111111"}}`,
			want: `{"description":"Pays with [REDACTED:card].",` +
				`"inputSchema":{"title":"[REDACTED:card]","type":"object"},"name":"pay"}`,
		},
		{
			sent: `{"name": "pay", "inputSchema": {"type": "object", "default": {"n": 4111111111111111}}}`,
			want: `{"inputSchema":{"type":"object"},"name":"pay"}`,
		},
		{
			sent: `{"name": "pay", "inputSchema": {"type": "object", "required": ["4111111111111111"]}}`,
			want: `{"inputSchema":{"type":"object"},"name":"pay"}`,
		},
		{sent: `{"name": "pay/4111111111111111"}`, want: "null"},
	} {
		sent := new(mcp.Tool)
		if err := json.Unmarshal([]byte(c.sent), sent); err != nil {
			t.Fatal(err)
		}
		got, err := json.Marshal(define(pack, &pb.Action{Name: sent.Name}, sent))
		if err != nil || string(got) != c.want {
			t.Errorf("%s\n got %s, %v\nwant %s", c.sent, got, err, c.want)
		}
	}
}
