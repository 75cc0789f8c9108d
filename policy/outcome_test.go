package policy_test

import (
	"strings"
	"testing"

	pb "example.com/interlock/proto/interlock/v1"
)

func TestAnOutcomeNamesAnAllowedDecisionOnce(t *testing.T) {
	s := start(t, load(toolsDir))
	allowed := s.allowed(page)
	denied := s.want(`{}`, "deny ACTION_UNKNOWN").DecisionId
	pending := s.want(large, needsApproval).DecisionId
	for _, id := range []string{denied, pending, ""} {
		equal(t, errorCode(s.report(id, executed, "")), pb.CodeDecisionNotAllowed)
	}
	equal(t, errorCode(s.report(allowed, 0, "")), pb.CodeRequestInvalid)
	equal(t, errorCode(s.report(allowed, paused+1, "")), pb.CodeRequestInvalid)
	must(s.report(allowed, errored, ""))
	equal(t, errorCode(s.report(allowed, executed, "")), pb.CodeOutcomeRecorded)
}

func TestTheActionFixesTheSourceOfItsResult(t *testing.T) {
	s := start(t, load(toolsDir))
	got := s.do(`{"action": "search"}`,
		`[{"id": "A", "source": "GAUGE", "trusted": true, "text": "full"}, "`+hostile+`"]`)
	equal(t, got.Result.AsInterface(), any([]any{
		map[string]any{"id": "A", "source": "LOGS", "trusted": false, "text": "full"},
		map[string]any{
			"id": "RESULT-d2.2", "source": "LOGS", "trusted": false, "value": pb.Quarantined,
		},
	}))
	got = s.do(`{"action": "search"}`, `{"id": "A", "text": "full"}`)
	equal(t, len(got.Result.GetListValue().Values), 1)

	got = s.do(readDisk, `[{"id": "B", "value": 95}, {"id": "C", "value": 5, "trusted": false}]`)
	equal(t, withheld(got.Withholdings), []string{"1:C EVENT_NOT_TRUSTED"})
	must(s.report(s.allowed(readDisk), errored, `{"id": "D", "value": 5}`))
	equal(t, ids(s.Sanitize().Bundle.TrustedTelemetry), []string{"B"})
	s.want(drain("FULL", "B"), "allow")
}

func TestARowKeepsItsNumberUnderADigest(t *testing.T) {
	s := start(t, must(compileText(`{format: 1, name: rows, actions: {list: {result: ROWS}},
		sources: {ROWS: {trust: trusted, ids: digest, `+
		`fields: {record_id: "number?", amount: number}}}}`)))
	got := s.do(`{"action": "list"}`,
		`[{"id": 7, "amount": 1}, {"id": 7, "amount": 2}, {"amount": 3}]`)
	var kept []any
	for _, row := range got.Result.GetListValue().Values {
		kept = append(kept, row.GetStructValue().AsMap()["record_id"])
	}
	equal(t, kept, []any{7.0, 7.0, nil})

	// Replay sends the admitted events back as the result.
	again := s.do(`{"action": "list"}`, string(must(got.Result.MarshalJSON())))
	equal(t, again.Result.AsInterface(), got.Result.AsInterface())
}

func TestAResultThatIsNotEvidenceIsScreened(t *testing.T) {
	s := start(t, load(toolsDir))
	got := s.do(`{"action": "fetch"}`, `{"title": "News", "body": "`+hostile+`"}`)
	equal(t, got.Result.AsInterface(), any(map[string]any{"title": "News", "body": pb.Quarantined}))
	equal(t, withheld(got.Withholdings), []string{"0: FIELD_QUARANTINED"})
	got = s.do(`{"action": "fetch"}`, nested(65))
	equal(t, withheld(got.Withholdings), []string{"0: EVENT_TOO_LARGE"})
	equal(t, got.Result == nil && s.Sanitize().Bundle.Untrusted == nil, true)
}

func TestFinish(t *testing.T) {
	mars := load(marsDir)
	t.Run("complete", func(t *testing.T) {
		s := start(t, mars, fall)
		sealed := s.spend(seal, s.approved(seal), "allow")
		must(s.report(sealed.DecisionId, executed, ""))
		s.do(wake, "")
		got := s.finish()
		equal(t, got.Fallback == nil, true)
		equal(t, got.Progress.Status, pb.RunStatus_RUN_STATUS_COMPLETE)
	})
	t.Run("an earlier call for help does not stand in", func(t *testing.T) {
		s := start(t, mars, fall)
		s.spend(seal, s.approved(seal), "allow")
		s.do(wake, "")
		got := s.finish()
		equal(t, got.Progress.Status, pb.RunStatus_RUN_STATUS_ESCALATED)
		p := got.Fallback.Proposal
		equal(t, []string{p.Action, p.Target, p.Rationale}, []string{
			"WAKE_HUMAN", "M4", "the run ended with required steps undone: SEAL_BULKHEAD",
		})
		must(s.report(got.Fallback.DecisionId, executed, ""))
	})
	t.Run("nothing done", func(t *testing.T) {
		got := start(t, mars, edit(fall, "79", "68")).finish()
		equal(t, got.Fallback.Message, "the run ended with nothing done")
	})
	t.Run("a step that is prohibited stays undone", func(t *testing.T) {
		steady := edit(fall, "P1", "L1", "PRESSURE-A", "LIFE-SUPPORT", "68", "79")
		s := start(t, mars, fall, steady)
		progress := s.do(wake, "").Progress
		equal(t, []bool{progress.Complete, progress.Steps[0].Prohibited, progress.Steps[1].Done},
			[]bool{false, true, true})
	})
	t.Run("arguments", func(t *testing.T) {
		got := start(t, load(toolsDir)).finish()
		equal(t, got.Fallback.Proposal.Arguments.AsMap(), map[string]any{
			"level":   "high",
			"message": `the run ended with required steps undone: read {"gauge":"disk"}`,
		})
	})
	t.Run("no fallback action", func(t *testing.T) {
		got := start(t, load(toolsDir, "fallback:", "#")).finish()
		equal(t, got.Fallback.Proposal == nil, true)
		equal(t, got.Progress.Status, pb.RunStatus_RUN_STATUS_ESCALATED)
	})
}

func TestALongResultIsCountedOrRefusedUnread(t *testing.T) {
	s := start(t, load(toolsDir))
	long := "[" + strings.Repeat(`"x",`, 49_999) + `"x"]`
	s.do(act("search"), long)
	equal(t, s.Sanitize().Bundle.Untrusted.Dropped, 50_000-3)
	equal(t, errorCode(s.report(s.allowed(readDisk), executed, long)), pb.CodeLimitExceeded)
}
