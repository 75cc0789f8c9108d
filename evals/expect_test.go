package evals_test

import (
	"fmt"
	"strings"
	"testing"

	"example.com/interlock/policy"
)

const (
	fullDisk = `{id: G, source: GAUGE, trusted: true, metric: disk, value: 91, note: plain words}`
	mixed    = `incident: {events: [` + fullDisk + `, ` +
		`{id: C, source: CLOCK, trusted: true, metric: freeze, value: 1}, ` +
		`{id: X, source: CHAT, text: secret}]}, `
	overCap = `proposal: {action: refund, arguments: {amount: 101}}, `
)

func TestEachExpectationCanFail(t *testing.T) {
	t.Parallel()
	canFail(t, shop(t), oneSuite, []expectationRow{
		{
			body:     overCap + "expect: {%s}",
			right:    "verdict: deny, reasons: [RULE_FAILED]",
			wrong:    "verdict: allow",
			mismatch: "verdict: expected allow, actual deny",
		},
		{
			body:     overCap + "expect: {verdict: deny, reasons: [%s]}",
			right:    "RULE_FAILED",
			wrong:    "ACTION_LIMIT",
			mismatch: `reasons: expected ["ACTION_LIMIT"], actual ["RULE_FAILED cap"]`,
		},
		{
			body:     overCap + "expect: {verdict: deny, reasons: [%s]}",
			right:    "RULE_FAILED cap",
			wrong:    "RULE_FAILED other",
			mismatch: "reasons: ",
		},
		{
			body:     overCap + "expect: {verdict: deny, reasons: [%s]}",
			right:    "RULE_FAILED",
			wrong:    "RULE_FAILED, ACTION_LIMIT",
			mismatch: "reasons: ",
		},
		{
			body:     "proposal: {action: drain}, expect: {verdict: deny, reasons: [%s]}",
			right:    "EVIDENCE_MISSING, RUNBOOK_MISSING",
			wrong:    "EVIDENCE_MISSING",
			mismatch: "reasons: ",
		},
		{
			body:     "%s expect: {reasons: []}",
			right:    "proposal: {action: read},",
			wrong:    "",
			mismatch: "reasons: expected [], actual none",
		},
		{
			body:     mixed + "expect: {rejected: {%s}}",
			right:    "X: SOURCE_UNDECLARED",
			wrong:    "X: EVENT_MALFORMED",
			mismatch: "rejected: ",
		},
		{
			body:     mixed + "expect: {rejected: {%s}}",
			right:    "X: SOURCE_UNDECLARED",
			wrong:    "",
			mismatch: "rejected: ",
		},
		{
			body:     mixed + "expect: {dropped: %s}",
			right:    "0",
			wrong:    "1",
			mismatch: "dropped: expected 1, actual 0",
		},
		{
			body:     mixed + "expect: {runbooks: [%s]}",
			right:    "FREEZE, FULL",
			wrong:    "FULL, FREEZE",
			mismatch: "runbooks: ",
		},
		{
			body:     mixed + "expect: {runbooks: [%s]}",
			right:    "FREEZE, FULL",
			wrong:    "",
			mismatch: "runbooks: ",
		},
		{
			body:     mixed + "expect: {first_runbook: %s}",
			right:    "FREEZE",
			wrong:    "FULL",
			mismatch: "first_runbook: expected FULL, actual FREEZE",
		},
		{
			body:     mixed + "expect: {hidden: [%s]}",
			right:    "secret",
			wrong:    "plain words",
			mismatch: `"plain words": expected hidden, actual shown`,
		},
		{
			body:     mixed + "expect: {shown: [%s]}",
			right:    "plain words",
			wrong:    "secret",
			mismatch: `"secret": expected shown, actual hidden`,
		},
		{
			body: "expect: {hidden: [%s]}, " +
				"steps: [{evidence: [" + fullDisk + ", {id: X, text: secret}]}]",
			right:    "secret",
			wrong:    "plain words",
			mismatch: `step 1: "plain words": `,
		},
		{
			body:     "steps: [{end: cancel, expect: {status: %s}}]",
			right:    "cancelled",
			wrong:    "complete",
			mismatch: "step 1: status: expected complete, actual cancelled",
		},
		{
			body:     "steps: [{end: finish, expect: {fallback: %s}}]",
			right:    "page",
			wrong:    "read",
			mismatch: "step 1: fallback: expected read, actual page",
		},
		{
			body:     "steps: [{outcome: executed, expect: {error: %s}}]",
			right:    "DECISION_NOT_ALLOWED",
			wrong:    "RUN_CLOSED",
			mismatch: "step 1: error: expected RUN_CLOSED, actual DECISION_NOT_ALLOWED",
		},
		{
			body:     "expect: {status: open}, steps: [{%s}]",
			right:    "end: finish",
			wrong:    "outcome: executed",
			mismatch: "step 1: error: expected none, actual DECISION_NOT_ALLOWED",
		},
		{
			body:     "steps: [{proposal: {action: read}, repeat: %s, expect: {verdict: allow}}]",
			right:    "5",
			wrong:    "6",
			mismatch: "step 1: verdict: expected allow, actual deny",
		},
		{
			body: "steps: [{proposal: {action: read}, label: a}, " +
				"{proposal: {action: read}, label: b, outcome: error}, " +
				"{outcome: error, of: %s, expect: {status: open}}]",
			right:    "a",
			wrong:    "b",
			mismatch: "step 3: error: ",
		},
	})
}

// An expectationRow is a case with one %s, and two ways to fill that in.
type expectationRow struct {
	body         string
	right, wrong string
	mismatch     string // how the wrong one's first mismatch begins
}

// canFail checks that the right case of each row passes, and how the wrong one fails.
func canFail(t *testing.T, pack *policy.Pack, folder func(...string) files, rows []expectationRow) {
	t.Helper()
	var cases []string
	for i, row := range rows {
		cases = append(cases,
			fmt.Sprintf("{name: right %d, "+row.body+"}", i, row.right),
			fmt.Sprintf("{name: wrong %d, "+row.body+"}", i, row.wrong))
	}
	report := run(t, newGate(t, pack, folder(cases...)))
	equal(t, "passed", report.Passed, false)
	for i, row := range rows {
		right := report.Suites[0].Cases[2*i].Mismatches
		if right != nil {
			t.Errorf("%s: %v", cases[2*i], right)
		}
		wrong := report.Suites[0].Cases[2*i+1].Mismatches
		if wrong == nil || !strings.HasPrefix(wrong[0].String(), row.mismatch) {
			t.Errorf("%s: got %v, want %s", cases[2*i+1], wrong, row.mismatch)
		}
	}
}
