package policy_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
)

const (
	readDisk = `{"action": "read", "arguments": {"gauge": "disk"}}`
	page     = `{"action": "page", "arguments": {"level": "low", "message": "m"}}`
)

func refund(arguments string) string {
	return `{"action": "refund", "arguments": {` + arguments + `}}`
}

func drain(runbook string, cited ...string) string {
	return `{"action": "drain", "runbook_id": "` + runbook + `", ` +
		`"evidence_ids": ["` + strings.Join(cited, `", "`) + `"]}`
}

func TestEveryReasonIsGivenAndNoneQuotesTheProposal(t *testing.T) {
	mars := load(marsDir)
	for _, tc := range []struct{ proposal, want string }{
		{
			`{"action": "secret", "target": "secret", "rationale": "\u200b.", ` +
				`"evidence_ids": ["secret"], "runbook_id": "secret"}`,
			"deny ACTION_UNKNOWN TARGET_MISMATCH RATIONALE_MISSING " +
				"EVIDENCE_NOT_TRUSTED RUNBOOK_UNKNOWN",
		},
		{
			`{"action": "VENT_MODULE", "target": "M4", "rationale": "secret", ` +
				`"arguments": {"secret": 1}}`,
			"deny EVIDENCE_MISSING RUNBOOK_MISSING ACTION_PROHIBITED ARGUMENTS_INVALID",
		},
		{edit(seal, "PRESSURE-01", "POWER-02"), "deny ACTION_NOT_ALLOWED CONDITION_NOT_MET"},
		{edit(seal, "SEAL_BULKHEAD", "seal_bulkhead"), "deny ACTION_UNKNOWN"},
		{edit(seal, "M4", "M4 "), "deny TARGET_MISMATCH"},
		{edit(wake, "}", `, "runbook_id": "RB-POWER-02"}`), "deny RUNBOOK_NOT_RETRIEVED"},
		{
			edit(seal, `"P1"`, strings.Repeat(`"x", `, 99)+`"P1"`),
			"deny" + strings.Repeat(" EVIDENCE_NOT_TRUSTED", 10),
		},
	} {
		hides(t, start(t, mars, fall).want(tc.proposal, tc.want), "secret")
	}
}

func TestAnIncidentWithNoModuleAllowsOnlyTheFallback(t *testing.T) {
	s := newSession(t, load(marsDir))
	equal(t, s.StartOneCall(&pb.Incident{Events: items(fall)}, false, epoch), nil)
	s.want(edit(seal, "M4", ""), "deny TARGET_MISMATCH")
	s.want(wake, "allow")
}

func TestGrounding(t *testing.T) {
	tools := load(toolsDir)
	for _, tc := range []struct {
		name, proposal, want string
		items                []string
	}{
		{"holds on both", drain("FULL", "B"), "allow", []string{gauge("A", 50), gauge("B", 95)}},
		{
			"holds only on all", drain("FULL", "A"), "deny EVIDENCE_INSUFFICIENT",
			[]string{gauge("A", 50), gauge("B", 95)},
		},
		{
			"repeats are not more evidence", drain("FULL", "A", "A"), "deny EVIDENCE_INSUFFICIENT",
			[]string{gauge("A", 50), gauge("B", 95)},
		},
		{
			"holds only on the cited", drain("QUIET", "A"), "deny CONDITION_NOT_MET",
			[]string{gauge("A", 5), gauge("B", 50)},
		},
		{
			"a stale reading", drain("FULL", "A"), "deny CONDITION_NOT_MET",
			[]string{gauge("A", 95), gauge("B", 50)},
		},
		{
			"citation order", drain("FULL", "B", "A"), "deny EVIDENCE_INSUFFICIENT",
			[]string{gauge("A", 95), gauge("B", 50), gauge("C", 95)},
		},
		{
			"an untrusted citation", drain("FULL", "A", "L"), "deny EVIDENCE_NOT_TRUSTED",
			[]string{gauge("A", 95), logLine("L", "x")},
		},
		{
			"an uncited prohibition", drain("FULL", "B"), "deny ACTION_PROHIBITED",
			[]string{gauge("A", 1, `"host": "db"`), gauge("B", 95)},
		},
		{
			"a prohibition that errors",
			drain("FULL", "B"),
			"deny ACTION_PROHIBITED CONDITION_ERROR",
			[]string{gauge("A", 0, `"host": "db"`), gauge("B", 95)},
		},
		{
			"a rounded number", drain("FULL", "A"), "deny NUMBER_TOO_LARGE",
			[]string{gauge("A", 1<<53)},
		},
	} {
		t.Run(tc.name, func(t *testing.T) {
			start(t, tools, tc.items...).want(tc.proposal, tc.want)
		})
	}
}

func TestArguments(t *testing.T) {
	tools := load(toolsDir)
	for arguments, want := range map[string]string{
		`"amount": 100`:                          "allow",
		`"amount": 100.01`:                       needsApproval,
		`"amount": 1001`:                         "deny RULE_FAILED",
		`"amount": 1, "parts": 0`:                "deny CONDITION_ERROR",
		`"amount": 1, "parts": 9007199254740993`: "deny NUMBER_TOO_LARGE",
		`"amount": "secret"`:                     "deny ARGUMENTS_INVALID",
		`"amount": -1, "to": "secret!"`:          "deny ARGUMENTS_INVALID ARGUMENTS_INVALID",
		`"amount": 1, "secret": 1`:               "deny ARGUMENTS_INVALID",
		``:                                       "deny ARGUMENTS_INVALID",
	} {
		hides(t, start(t, tools).want(refund(arguments), want), "secret")
	}
	unknownGauge := edit(readDisk, "disk", "secret")
	hides(t, start(t, tools).want(unknownGauge, "deny ARGUMENTS_INVALID"), "secret")
}

func TestACallThatCannotBeDecidedChangesNothing(t *testing.T) {
	s := start(t, load(toolsDir))
	s.Drain()
	notANumber := decode[*pb.Proposal](refund(`"amount": 1`))
	notANumber.Arguments.Fields["amount"] = structpb.NewNumberValue(math.NaN())
	for p, want := range map[*pb.Proposal]string{
		nil:        pb.CodeRequestInvalid,
		notANumber: pb.CodeRequestInvalid,
		decode[*pb.Proposal](refund(`"a": ` + nested(64))): pb.CodeLimitExceeded,
	} {
		req := &pb.AuthorizeRequest{Input: &pb.AuthorizeRequest_Proposal{Proposal: p}}
		equal(t, errorCode(s.Authorize(req, epoch)), want)
	}
	equal(t, len(s.Drain()), 0)
}

func TestLimitsCountAtAllowAndStepsAtExecuted(t *testing.T) {
	const restart = `{"action": "restart"}`
	s := start(t, load(toolsDir))
	s.do(edit(readDisk, "disk", "load"), "")
	failed := s.want(readDisk, "allow")
	s.want(restart, "deny PREREQUISITE_MISSING")
	must(s.report(failed.DecisionId, errored, `"no route"`))
	s.want(restart, "deny PREREQUISITE_MISSING")
	s.do(readDisk, "")
	must(s.report(s.allowed(restart), pb.Outcome_OUTCOME_SKIPPED, ""))
	s.want(restart, "deny ACTION_LIMIT")
	s.want(readDisk, "allow")
	s.want(readDisk, "deny CALL_LIMIT")
	s.want(page, "allow")
}

func TestTurns(t *testing.T) {
	s := start(t, load(marsDir), fall)
	must(s.RecordModelError(&pb.RecordModelErrorRequest{Message: "timeout"}, epoch))
	s.want(edit(seal, "M4", "M5"), "deny TARGET_MISMATCH")
	s.want(wake, "allow")
	id := s.approved(seal)
	s.want(edit(wake, "WAKE_HUMAN", "REQUEST_EVIDENCE"), "deny TURN_LIMIT")
	s.want(wake, "allow")
	progress := s.spend(seal, id, "allow").Progress
	equal(t, []uint32{progress.TurnsUsed, *progress.TurnsLeft}, []uint32{6, 0})
}

func TestAOneCallRunHasNoHistory(t *testing.T) {
	open := func(pack *policy.Pack) *session {
		s := newSession(t, pack)
		equal(t, s.StartOneCall(incident(fall), false, epoch), nil)
		return s
	}
	open(load(toolsDir)).want(`{"action": "restart"}`, "deny RUN_REQUIRED PREREQUISITE_MISSING")
	open(load(marsDir, "runbook, approval", "runbook")).want(seal, "deny RUN_REQUIRED")

	s := open(load(marsDir))
	s.spend(seal, s.approved(seal), "allow")
	equal(t, s.finish().Fallback == nil, true)

	s = open(load(marsDir))
	s.now = epoch.Add(10 * time.Minute)
	id := s.approved(seal)
	s.now = epoch.Add(15 * time.Minute)
	late := s.spend(seal, id, "deny RUN_CLOSED APPROVAL_EXPIRED")
	equal(t, late.Progress.Status, pb.RunStatus_RUN_STATUS_EXPIRED)
}

func TestARoundedArgumentIsDeniedThoughNoRuleReadsIt(t *testing.T) {
	const text = `{format: 1, name: p, ` +
		`actions: {delete: {parameters: {properties: {row: {type: integer}}}}}}`
	s := start(t, must(compileText(text)))
	s.want(`{"action": "delete", "arguments": {"row": 9007199254740991}}`, "allow")
	s.want(`{"action": "delete", "arguments": {"row": 9007199254740993}}`, "deny NUMBER_TOO_LARGE")
}
