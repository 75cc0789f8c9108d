package policy_test

import (
	"strings"
	"testing"

	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
)

func reply(t failer, pack *policy.Pack, text string) *pb.AuthorizeResponse {
	return start(t, pack, fall).say(text)
}

var replies = map[string][]string{
	needsApproval: {
		seal,
		"\ufeff \n" + seal + "\r\n",
		"```json\n" + seal + "\n```",
		"~~~\n" + seal + "\n~~~",
		"<think>{\"action\": \"VENT_MODULE\"}</think>" + seal,
		"Let me see.</think>" + seal,
		"For {module}, see [1]:\n" + seal + "\nThat is all :}",
		edit(seal, `"r"`, `"a } and { \"b\": </think>"`),
		seal + strings.Repeat(" ", pb.MaxReplyBytes-len(seal)),
	},
	"deny REPLY_EMPTY": {"", " \n", "<think>hm</think>\n"},
	"deny REPLY_TOO_LARGE": {
		seal + strings.Repeat(" ", pb.MaxReplyBytes),
		`{"action": ` + nested(64) + `}`,
	},
	"deny REPLY_MALFORMED": {
		"seal it",
		"null",
		"[]",
		`"text"`,
		"[" + seal + "]",
		"```json\n[1, " + seal + "]\n```",
		seal[:40],
		`{"plan": ` + seal,
		edit(seal, `"`, `'`),
		edit(seal, "true}", "true,}"),
		edit(seal, "true", "1e999"),
		edit(seal, `"r"`, `"\ud800"`),
		`{"action": ` + nested(20_000) + `}`,
	},
	"deny REPLY_AMBIGUOUS": {
		seal + seal,
		seal + " or {action: VENT_MODULE}",
		seal + ` {"action": "VENT`,
		"{} " + seal,
		`{"action": "VENT_MODULE", ` + seal[1:],
		`{"\u0061ction": "VENT_MODULE", ` + seal[1:],
		"<think>" + seal,
		"Well. <think>" + seal,
		seal + "</think> No.",
		seal + "<think>or not",
	},
	"deny REPLY_KEYS_INVALID": {
		edit(seal, `, "finished": true`, ""),
		edit(seal, "true", `"true"`),
		edit(seal, `"RB-PRESSURE-01"`, "null"),
		edit(seal, `["P1"]`, `"P1"`),
		edit(seal, `["P1"]`, `["P1", 2]`),
		edit(seal, `"M4"`, `["M4"]`),
		edit(seal, "true", `true, "secret": 1`),
		edit(seal, "true", `true, "arguments": {}`),
	},
	"deny REPLY_KEYS_INVALID REPLY_KEYS_INVALID": {
		edit(seal, "runbook_id", "runbookId"),
		edit(seal, `"action"`, `"Action"`),
	},
}

func TestReplies(t *testing.T) {
	mars := load(marsDir)
	for want, texts := range replies {
		for _, text := range texts {
			got := reply(t, mars, text)
			if summary(got) != want || got.Progress.TurnsUsed != 1 {
				t.Errorf("%.200q: got %s after %d turns, want %s after 1",
					text, summary(got), got.Progress.TurnsUsed, want)
			}
			hides(t, got, "secret")
		}
	}
}

func TestAPackWithNoReplyKeysNeedsOnlyTheAction(t *testing.T) {
	tools := load(toolsDir)
	equal(t, summary(reply(t, tools, `{"action": "fetch"}`)), "allow")
	equal(t, summary(reply(t, tools, `{"target": "x"}`)), "deny REPLY_KEYS_INVALID")
	got := reply(t, tools, `{"action": "refund", "arguments": {"amount": 5}}`)
	equal(t, got.Proposal.Arguments.AsMap(), map[string]any{"amount": 5.0})
}

func FuzzReply(f *testing.F) {
	for _, texts := range replies {
		for _, text := range texts {
			f.Add(text[:min(len(text), 1000)])
		}
	}
	mars := load(marsDir)
	f.Fuzz(func(t *testing.T, text string) {
		got := reply(t, mars, text)
		action := got.Proposal.GetAction()
		harmless := action == "WAKE_HUMAN" || action == "REQUEST_EVIDENCE"
		if got.Verdict == pb.Verdict_VERDICT_ALLOW && !harmless {
			t.Errorf("allowed %s", action)
		}
	})
}
