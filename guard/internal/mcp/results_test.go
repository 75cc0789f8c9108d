package mcp_test

import (
	"strings"
	"testing"

	pb "example.com/interlock/proto/interlock/v1"
)

func TestResultsComeBackSanitized(t *testing.T) {
	t.Parallel()
	f := newFixture(t, setup{})
	const image = `{"type":"image","mimeType":"image/png","data":"AQID"}`
	// H stands for hostile text, and Q for the mark that takes its place.
	for _, c := range []struct{ tool, sent, want string }{
		{
			tool: "echo",
			sent: `"content": [{"type": "text", "text": "fine", "_meta": {"a": "H"}}, ` +
				`{"type": "text", "text": "H"}]`,
			want: "fine | Q",
		},
		{
			tool: "echo",
			sent: `"content": [], "structuredContent": {"a": ["H", 1.5], "H": 1, "id": 7}`,
			want: `{"Q":"Q","a":["Q",1.5],"id":7}`,
		},
		{
			tool: "echo",
			sent: `"isError": true, "content": [{"type": "text", "text": "H"}], ` +
				`"structuredContent": {"code": 4}`,
			want: `ERROR | Q | {"code":4}`,
		},
		{
			tool: "echo",
			sent: `"isError": true, "content": []`,
			want: `ERROR`,
		},
		{
			tool: "echo",
			sent: `"content": [{"type": "resource_link", "uri": "a:b", "name": "H", ` +
				`"icons": [{"src": "H"}]}]`,
			want: `{"type":"resource_link","uri":"a:b","name":"Q"}`,
		},
		{
			tool: "echo",
			sent: `"content": [{"type": "resource", "resource": {"uri": "a:b", "text": "H"}}]`,
			want: `{"type":"resource","resource":{"uri":"a:b","text":"Q"}}`,
		},
		{
			tool: "echo",
			sent: `"content": [{"type": "tool_use", "name": "H"}]`,
			want: "[Interlock: content of a kind that has no place here is left out]",
		},
		{
			tool: "echo",
			sent: `"content": [` + image + `], "structuredContent": {"data": "AQID"}`,
			want: "[Interlock: image content is withheld, because it cannot be screened; " +
				"the structured part is left out, because it may repeat what cannot be screened]",
		},
		{
			tool: "look",
			sent: `"content": [{"type": "image", "mimeType": "image/svg+xml", "data": "AQID"}]`,
			want: "[Interlock: blob content is withheld, because it cannot be screened]",
		},
		{
			tool: "look",
			sent: `"content": [` + image + `]`,
			want: image,
		},
		{
			tool: "look",
			sent: `"content": [{"type": "image", "mimeType": "H", "data": ""}]`,
			want: `{"type":"image","mimeType":"Q","data":""}`,
		},
		{
			tool: "look",
			sent: `"content": [{"type": "audio", "data": "AQID"}, ` +
				`{"type": "resource", "resource": {"blob": "AQID"}}]`,
			want: "[Interlock: audio content is withheld, because it cannot be screened; " +
				"blob content is withheld, because it cannot be screened]",
		},
	} {
		sent := strings.ReplaceAll(c.sent, `"H"`, encode(hostile))
		got := f.call(c.tool, `{"result": {`+sent+`}}`)
		equal(t, c.sent, strings.ReplaceAll(got, pb.Quarantined, "Q"), c.want)
	}
	equal(t, "a protocol error", f.call("act", `{"as": "fail"}`), "ERROR | "+pb.Quarantined)
	equal(t, "errors on record", strings.Count(f.record(), "error"), 3)
}

func TestAResultCanBeEvidence(t *testing.T) {
	t.Parallel()
	f := newFixture(t, setup{})
	contains(t, f.call("echo", `{"owner": "ada"}`), "ERROR")
	got := f.call("rows", `{"result": {
		"content": [{"type": "text", "text": "salary"}],
		"structuredContent": {"result": [{"owner": "ada", "salary": 1}, {}]}}}`)
	contains(t, got, `"owner":"ada"`, "item 2 of the result: field owner is missing")
	equal(t, "an undeclared field is shown", strings.Contains(got, "salary"), false)
	equal(t, "a value from evidence", f.call("echo", `{"owner": "ada"}`), "done")
}

func TestALargeResultIsCappedAndSaysSo(t *testing.T) {
	t.Parallel()
	f := newFixture(t, setup{})
	text, note, _ := strings.Cut(f.call("act", `{"as": "large"}`), " | ")
	equal(t, "text", text, strings.Repeat("é ", 1<<20/3))
	contains(t, note, "capped at 1 MiB", "the structured part is left out")
	equal(t, "record", f.record(), "allow executed")
}
