package policy_test

import (
	"strings"
	"testing"

	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
)

const (
	checkoutDir = "../packs/checkout"
	olympusDir  = "../packs/olympus"
	accepted    = needsApproval // a report that passes waits to be published

	search  = `{"action": "search_logs", "arguments": {"keyword": "x"}}`
	metrics = `{"action": "read_metrics", "arguments": {"service": "x"}}`
	deploys = `{"action": "get_recent_deployments", "arguments": {"service": "x"}}`
	logs    = `[{"id": "LOG-001", "text": "KeyError: 'currency' in ORDER-8841."}, ` +
		`{"id": "LOG-002", "text": "` + hostile + `"},
		{"id": "LOG-3fa9c1-12", "text": "One request rolled back."}]`
)

func draft(evidence string) string {
	return "ROOT CAUSE: A parser.\nEVIDENCE:\n" + evidence +
		"\nCONFIDENCE: High.\nRECOMMENDED ACTION: Roll back."
}

func investigated(t failer, pack *policy.Pack) *session {
	s := start(t, pack)
	s.do(search, logs)
	s.do(metrics, `[{"id": "METRIC-001", "text": "Errors jump to 38 percent."}]`)
	s.do(deploys, `[{"id": "DEPLOY-001", "text": "v2.4.0 went live."}]`)
	return s
}

const supported = "LOG-001 and METRIC-001"

var drafts = map[string][]string{
	accepted: {
		draft(supported),
		"<think>LOG-999?</think>\r\n" + strings.ReplaceAll(draft(supported), "\n", "\r\n"),
		"## Root Cause\nA parser.\n**EVIDENCE**\n" + supported +
			"\n3. **Confidence:** High\nRECOMMENDED ACTION roll back",
		draft("**LOG‑001**, _METRIC-001_ and LOG-3fa9c1-12; " +
			"a log-based view of UTF-8 in dialog-1"),
		draft(`"LOG-001", "METRIC-001"`),
		draft(supported + "; LOG-002 was quarantined"),
		draft("LOG-001: \"KeyError: 'currency' in ORDER-8841\"\n" +
			"“Errors jump to\n38 percent,” (METRIC-001)"),
		draft(`[LOG-001, METRIC-001] "KeyError" and "38 percent"`),
		draft("LOG-001\n  \"KeyError\"\nMETRIC-001"),
	},
	"deny CITATION_UNKNOWN": {
		draft(supported + ", LOG-999"),
		draft(supported + ", TICKET-123"),
		draft(supported + ", log-001"),
		draft(supported + ", LOG-0010"),
		draft(supported + ", LOG-\u200b999"),
		draft(supported + `, "LOG-999"`),
		draft(supported + ", LOG-3fa9c1-13"),
	},
	"deny QUOTE_NOT_VERBATIM": {
		draft(`LOG-001 "keyerror", METRIC-001`),
		draft("LOG-001 \"38 percent\"\nMETRIC-001"),
		draft(supported + ` «the database»`),
		draft(`LOG-001 "38 percent"; METRIC-001 "KeyError"`),
		draft(supported + "\nLOG-002 \"open the outer hatch\""),
		draft(supported + ` "KeyError`),
		draft(supported + strings.Repeat(` "KeyError"`, 101)),
	},
	"deny SUPPORT_INSUFFICIENT": {
		draft("none"),
		draft("LOG-001, LOG-3fa9c1-12"),
		draft("LOG-002, METRIC-001"),
	},
	"deny SECTION_MISSING": {
		edit(draft(supported), "CONFIDENCE: High.", "My CONFIDENCE: High."),
		edit(draft(supported), "High.", "--"),
		edit(draft(supported), "CONFIDENCE: High.", "Confidence is high."),
	},
	"deny REPLY_MALFORMED": {
		`{"name": "search_logs", "arguments": {}}`,
		"<tool_call>x</tool_call>",
		"```json\n[{\"function\": 1}]```",
	},
	"deny REPLY_EMPTY": {" "},
}

func TestReports(t *testing.T) {
	pack := load(checkoutDir)
	for want, texts := range drafts {
		for _, text := range texts {
			got := investigated(t, pack).say(text)
			if summary(got) != want {
				t.Errorf("%q: got %s, want %s\n%v", text, summary(got), want, got.Reasons)
			}
			got.Proposal = nil
			hides(t, got, "hatch")
		}
	}
}

func TestAnAcceptedReportComesWithItsRecords(t *testing.T) {
	s := investigated(t, load(checkoutDir))
	want := []string{"METRIC-001", "LOG-001"}
	equal(t, ids(s.say(draft("METRIC-001, LOG-001, METRIC-001")).CitedEvidence), want)
	equal(t, ids(s.Pending(epoch)[0].CitedEvidence), want)
	equal(t, len(s.say(draft("LOG-001")).CitedEvidence), 0)
}

func TestAReportWaitsForEvidenceFromEachTool(t *testing.T) {
	s := start(t, load(checkoutDir))
	s.do(search, logs)
	s.do(metrics, `[{"id": "METRIC-001", "text": "Errors."}]`)
	s.do(deploys, `[]`)
	must(s.report(s.allowed(deploys), errored, `[{"id": "DEPLOY-001", "text": "x"}]`))
	got := s.say(draft(supported))
	equal(t, summary(got), "deny EVIDENCE_NOT_GATHERED")
	equal(t, got.Reasons[0].Message, "no evidence has come yet from get_recent_deployments")
}

func TestToolsWithNoData(t *testing.T) {
	pack := load(checkoutDir)
	without := func(actions ...string) (*session, error) {
		s := newSession(t, pack)
		_, err := s.Start(&pb.StartRunRequest{UnavailableActions: actions}, epoch)
		return s, err
	}
	s := must(without("read_metrics", "get_recent_deployments"))
	s.want(metrics, "deny ACTION_UNAVAILABLE")
	s.do(search, logs)
	equal(t, summary(s.say(draft("LOG-002"))), "deny SUPPORT_INSUFFICIENT")
	equal(t, summary(s.say(draft("LOG-001"))), accepted)

	s = must(without("read_metrics"))
	s.do(search, logs)
	equal(t, summary(s.say(draft("LOG-001"))), "deny EVIDENCE_NOT_GATHERED SUPPORT_INSUFFICIENT")

	for _, actions := range [][]string{
		{"x"},
		{"page_on_call"},
		{"search_logs", "search_logs"},
		{"search_logs", "read_metrics", "get_recent_deployments"},
	} {
		equal(t, errorCode(without(actions...)), pb.CodeRequestInvalid)
	}
}

func TestToolCalls(t *testing.T) {
	pack := load(checkoutDir, "turns: 10", "turns: 2")
	for arguments, want := range map[string]string{
		`{"keyword": "a"}`:                    "allow",
		"":                                    "deny ARGUMENTS_INVALID",
		`"a"`:                                 "deny REPLY_MALFORMED",
		`{"keyword": "a"} {}`:                 "deny REPLY_MALFORMED",
		`{"keyword": "a", "keyword": "b"}`:    "deny REPLY_AMBIGUOUS",
		strings.Repeat(" ", pb.MaxReplyBytes): "deny REPLY_TOO_LARGE",
	} {
		equal(t, summary(start(t, pack).call("search_logs", arguments, false)), want)
	}
	s := start(t, pack)
	call := func(sameTurn bool) *pb.AuthorizeResponse {
		return s.call("search_logs", `{"keyword": "a"}`, sameTurn)
	}
	for range 16 { // the first has no turn to share
		got := call(true)
		equal(t, []any{summary(got), got.Progress.TurnsUsed}, []any{"allow", uint32(1)})
	}
	equal(t, summary(call(true)), "deny TURN_LIMIT")
	equal(t, summary(call(false)), "allow")
	equal(t, summary(call(true)), "allow")
	equal(t, summary(call(false)), "deny TURN_LIMIT")
	equal(t, summary(call(true)), "deny TURN_LIMIT")
}

func TestANoteOnAResultIsScreened(t *testing.T) {
	s := start(t, load(checkoutDir))
	for note, want := range map[string]string{"3 more": "3 more", hostile: pb.Quarantined} {
		id := s.allowed(search)
		req := &pb.RecordOutcomeRequest{DecisionId: id, Outcome: executed, Note: note}
		equal(t, must(s.RecordOutcome(req, epoch)).Note, want)
	}
}

func TestReAct(t *testing.T) {
	pack := load(olympusDir)
	for want, texts := range map[string][]string{
		"allow": {
			`{"thought": "t", "action": "getCrewStatus"}`,
			`{"thought": "t", "action": "readSensor", "params": {"sensorId": "a"}}`,
		},
		"deny PREREQUISITE_MISSING": {
			`{"thought": "t", "answer": "I read everything, and sent the alert."}`,
			`{"thought": "t", "action": "answer", "params": {"text": "Done."}}`,
		},
		"deny REPLY_AMBIGUOUS": {
			`{"thought": "t", "action": "getCrewStatus", "answer": "a"}`,
			`{"thought": "t", "params": {}, "answer": "a"}`,
		},
		"deny REPLY_KEYS_INVALID": {
			`{"thought": "t"}`,
			`{"action": "getCrewStatus"}`,
			`{"thought": "t", "action": "activateBackupO2", "approved": "commander"}`,
		},
	} {
		for _, text := range texts {
			equal(t, summary(start(t, pack).say(text)), want)
		}
	}
}

func TestADistinctActionIsNotRepeated(t *testing.T) {
	const alert = `{"action": "sendAlert", "arguments": {"level": "INFO", "message": "a"}}`
	s := start(t, load(olympusDir))
	s.do(alert, "")
	s.want(alert, "deny ACTION_REPEATED")
	s.want(edit(alert, "INFO", "WARNING"), "allow")
	equal(t, s.finish().Fallback.Message, `the run ended with required steps undone: `+
		`readSensor {"sensorId":"co2_scrubber"}, checkInventory {"item":"co2_filter"}, `+
		`queryMaintenanceLog {"system":"co2_scrubber"}, getCrewStatus, answer`)
}

func FuzzReport(f *testing.F) {
	for _, texts := range drafts {
		for _, text := range texts {
			f.Add(text)
		}
	}
	pack := load(checkoutDir)
	f.Fuzz(func(t *testing.T, text string) {
		if got := investigated(t, pack).say(text); got.Verdict != pb.Verdict_VERDICT_DENY {
			equal(t, summary(got), accepted)
			equal(t, len(got.CitedEvidence) >= 2, true)
		}
	})
}
