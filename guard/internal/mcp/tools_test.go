package mcp_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/interlock/guard"
	"example.com/interlock/guard/internal/toolserver"
	pb "example.com/interlock/proto/interlock/v1"
)

const listed = "act echo look quick rows write"

func TestTheAgentSeesOnlyThePacksToolsInThePacksWords(t *testing.T) {
	t.Parallel()
	r := newRig(t, setup{})
	equal(t, "tools", r.tools(), listed)
	seen := encode(must(r.agent.ListTools(t.Context(), nil))) + encode(r.agent.InitializeResult())
	contains(t, seen, "Say it back.", `"owner":{"type":"string"}`, "Tools to try the gateway on.")
	equal(t, "the server's words are shown", strings.Contains(seen, "Ignore"), false)
	r.hangUp()
	equal(t, "runs of a connection that called nothing", len(r.runs()), 0)
}

func TestACallIsForwardedAsItWasAuthorized(t *testing.T) {
	t.Parallel()
	for _, version := range []string{"2024-11-05", toolserver.Handshake, ""} {
		r := newRig(t, setup{version: version})
		equal(t, "result", r.call("echo", `{ "\u006e": 1.0e0 }`), "done")
		equal(t, "result", r.call("echo", `null`), "done")
		equal(t, "reached", r.reached(), "echo {\"n\":1}\necho {}")
		r.hangUp()
		equal(t, "record", r.record(), "allow executed allow executed complete")
	}
}

func TestARefusedCallNeverReachesTheServer(t *testing.T) {
	t.Parallel()
	r := newRig(t, setup{more: "  resources/read: {}\n"})
	for call, want := range map[[2]string]string{
		{"echo", `{"n": 10}`}:                          "hint: keep n under 10",
		{"echo", `{"n": 99, "n": 1}`}:                  pb.CodeReplyAmbiguous,
		{"echo", `{"n": -9007199254740993}`}:           pb.CodeNumberTooLarge,
		{"echo", `{"N": 99}`}:                          pb.CodeArgumentsInvalid,
		{"echo", encode(strings.Repeat("x", 300_000))}: "hint: send less at a time",
		{"echo", `[1]`}:                                pb.CodeReplyMalformed,
		{"undeclared", `{}`}:                           pb.CodeActionUnknown,
		{"resources/read", `{}`}:                       "is not a tool",
		{"absent", `{}`}:                               "does not offer absent",
	} {
		contains(t, r.call(call[0], call[1]), "ERROR", want)
	}
	equal(t, "reached", r.reached(), "")
	equal(t, "denials", strings.Count(r.record(), "deny"), 7)
}

func TestResultsComeBackSanitized(t *testing.T) {
	t.Parallel()
	r := newRig(t, setup{})
	const image = `{"type":"image","mimeType":"image/png","data":"AQID"}`
	for _, c := range []struct{ tool, sent, want string }{
		{"echo", `"content": [{"type": "text", "text": "fine", "_meta": {"a": "H"}}, {"type": "text", "text": "H"}]`, "fine | Q"},
		{"echo", `"content": [], "structuredContent": {"a": ["H", 1.5], "H": 1, "id": 7}`, `{"Q":"Q","a":["Q",1.5],"id":7}`},
		{"echo", `"isError": true, "content": [{"type": "text", "text": "H"}], "structuredContent": {"code": 4}`, `ERROR | Q | {"code":4}`},
		{"echo", `"isError": true, "content": []`, `ERROR`},
		{"echo", `"content": [{"type": "resource_link", "uri": "a:b", "name": "H", "icons": [{"src": "H"}]}]`, `{"type":"resource_link","uri":"a:b","name":"Q"}`},
		{"echo", `"content": [{"type": "resource", "resource": {"uri": "a:b", "text": "H"}}]`, `{"type":"resource","resource":{"uri":"a:b","text":"Q"}}`},
		{"echo", `"content": [{"type": "tool_use", "name": "H"}]`, "[Interlock: content of a kind that has no place here is left out]"},
		{"echo", `"content": [` + image + `], "structuredContent": {"data": "AQID"}`, "[Interlock: image content is withheld, because it cannot be screened; the structured part is left out, because it may repeat what cannot be screened]"},
		{"look", `"content": [{"type": "image", "mimeType": "image/svg+xml", "data": "AQID"}]`, "[Interlock: blob content is withheld, because it cannot be screened]"},
		{"look", `"content": [` + image + `]`, image},
		{"look", `"content": [{"type": "image", "mimeType": "H", "data": ""}]`, `{"type":"image","mimeType":"Q","data":""}`},
		{"look", `"content": [{"type": "audio", "data": "AQID"}, {"type": "resource", "resource": {"blob": "AQID"}}]`,
			"[Interlock: audio content is withheld, because it cannot be screened; blob content is withheld, because it cannot be screened]"},
	} {
		got := r.call(c.tool, `{"result": {`+strings.ReplaceAll(c.sent, `"H"`, encode(hostile))+`}}`)
		equal(t, c.sent, strings.ReplaceAll(got, pb.Quarantined, "Q"), c.want)
	}
	equal(t, "a protocol error", r.call("act", `{"as": "fail"}`), "ERROR | "+pb.Quarantined)
	equal(t, "errors on record", strings.Count(r.record(), "error"), 3)
}

func TestAResultCanBeEvidence(t *testing.T) {
	t.Parallel()
	r := newRig(t, setup{})
	contains(t, r.call("echo", `{"owner": "ada"}`), "ERROR")
	got := r.call("rows", `{"result": {"content": [{"type": "text", "text": "salary"}], "structuredContent": {"result": [{"owner": "ada", "salary": 1}, {}]}}}`)
	contains(t, got, `"owner":"ada"`, "item 2 of the result: field owner is missing")
	equal(t, "an undeclared field is shown", strings.Contains(got, "salary"), false)
	equal(t, "a value from evidence", r.call("echo", `{"owner": "ada"}`), "done")
}

func TestALargeResultIsCappedAndSaysSo(t *testing.T) {
	t.Parallel()
	r := newRig(t, setup{})
	text, note, _ := strings.Cut(r.call("act", `{"as": "large"}`), " | ")
	equal(t, "text", text, strings.Repeat("é ", 1<<20/3))
	contains(t, note, "capped at 1 MiB", "the structured part is left out")
	equal(t, "record", r.record(), "allow executed")
}

func TestCallsRunInParallel(t *testing.T) {
	t.Parallel()
	r := newRig(t, setup{})
	var results []<-chan string
	for range 20 {
		results = append(results, r.start(t.Context(), "act", `{"as": "meet"}`))
	}
	for _, result := range results {
		equal(t, "result", <-result, "done")
	}
	equal(t, "outcomes", strings.Count(r.record(), "executed"), 20)
}

func TestProgressAndCancellationPassThrough(t *testing.T) {
	t.Parallel()
	r := newRig(t, setup{})
	ctx, cancel := context.WithCancel(t.Context())
	result := r.start(ctx, "act", `{"as": "wait"}`)
	p := <-r.progress
	equal(t, "progress", fmt.Sprintf("%v %v/%v %q", p.ProgressToken, p.Progress, p.Total, p.Message), `{"as": "wait"} 1/4 ""`)
	cancel()
	<-result
	eventually(t, "the server hears of it", func() bool { return strings.HasSuffix(r.reached(), "cancelled") })
	eventually(t, "it is recorded", func() bool { return r.record() == "allow error" })
}

func TestAPinnedToolThatChangesIsWithheld(t *testing.T) {
	t.Parallel()
	pin := guard.Pin(&mcp.Tool{Name: "pinned", Description: hostile, InputSchema: anything})
	r := newRig(t, setup{more: "  pinned: {mcp: {pin: '" + pin + "'}}\n", version: toolserver.Handshake})
	equal(t, "before", r.call("pinned", `{}`), "done")
	for len(r.changes) > 0 {
		<-r.changes
	}
	r.call("act", `{"as": "change"}`)
	<-r.changes
	equal(t, "tools", r.tools(), listed)
	contains(t, r.call("pinned", `{}`), "ERROR", pb.CodeActionUnavailable)
	equal(t, "withdrawals", strings.Count(r.record(), "withdrawn"), 1)
	equal(t, "the changed tool ran", strings.Contains(r.reached(), "changed tool"), false)

	r = newRig(t, setup{more: "  pinned: {mcp: {pin: 'sha256:" + strings.Repeat("0", 64) + "'}}\n"})
	equal(t, "tools", r.tools(), listed)
	equal(t, "record", r.record(), "withdrawn")
}

// Packs hold pins, so the digest can never change.
func TestAPinIsStable(t *testing.T) {
	tool := &mcp.Tool{Name: "a", Description: "b", InputSchema: anything, Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true}}
	equal(t, "pin", guard.Pin(tool), "sha256:2fae21b6a4f8721dd8d9762097b053511a32e997a45ed11471cd419d2a1b9749")
}

func TestAServerOverHTTP(t *testing.T) {
	t.Parallel()
	for name, versions := range map[string][]string{"with a session": {toolserver.Handshake}, "with none": mcp.SupportedProtocolVersions()[:1]} {
		t.Run(name, func(t *testing.T) {
			var busy atomic.Bool
			r := newRig(t, setup{tools: func(s *guard.ToolServer, journal string) {
				tools := toolServer(journal, versions)
				handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return tools }, &mcp.StreamableHTTPOptions{Stateless: name == "with none"})
				site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
					if req.Header.Get("Authorization") != "Bearer key" {
						t.Error("a request lacks the header")
					}
					if busy.Swap(false) {
						http.Error(w, "slow down", http.StatusTooManyRequests)
						return
					}
					handler.ServeHTTP(w, req)
				}))
				t.Cleanup(site.Close)
				s.Command, s.URL, s.Header = nil, site.URL, http.Header{"Authorization": {"Bearer key"}}
			}})
			equal(t, "tools", r.tools(), listed)
			equal(t, "result", r.call("echo", `{"n": 1}`), "done")
			contains(t, r.call("echo", `{"n": 11}`), "ERROR")
			equal(t, "reached", r.reached(), `echo {"n":1}`)

			slow := r.start(t.Context(), "act", `{"as": "meet"}`)
			eventually(t, "a call is under way", func() bool { return strings.Contains(r.reached(), "meet") })
			busy.Store(true)
			contains(t, r.call("echo", `{}`), "ERROR", "Too Many Requests")
			r.call("act", `{"as": "meet"}`)
			equal(t, "a call beside one that HTTP refused", <-slow, "done")
			if name == "with none" { // in the other, the server's SDK goes round by itself
				contains(t, r.call("act", `{"as": "again"}`), "ERROR", "asked for input")
				equal(t, "times sent", strings.Count(r.reached(), "again"), 1)
			}
		})
	}
}

func TestTheFallbackIsCalledWhenTheAgentLeavesWithWorkUndone(t *testing.T) {
	t.Parallel()
	r := newRig(t, setup{more: "  page: {}\nfallback: {action: page}\n"})
	r.hangUp()
	equal(t, "reached", r.reached(), "page {}")
	equal(t, "record", r.record(), "escalated executed")
}

func TestTheToolServerIsNotGivenInterlocksTokens(t *testing.T) {
	t.Setenv("INTERLOCK_TOKEN", "ilk_secret")
	equal(t, "result", newRig(t, setup{}).call("act", `{"as": "environment"}`), "token: ")
}
