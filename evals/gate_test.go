package evals_test

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"strings"
	"testing"

	"example.com/interlock/evals"
	"example.com/interlock/internal/trace"
	pb "example.com/interlock/proto/interlock/v1"
)

func TestTheBaselineSetsCountAndScore(t *testing.T) {
	t.Parallel()
	pack := shop(t)
	target := start(t, pack)
	halfPassing := suite("{name: a, expect: {dropped: 0}}", "{name: b, expect: {dropped: 1}}")
	for _, row := range []struct {
		count     int
		score     float64
		other     string
		shortfall string
	}{
		{3, 0.66, "", ""},
		{3, 0.67, "", "Suite baseline fails: the score is below the minimum of 0.67"},
		{2, 0.5, "", "case_count is 2, and the suite has 3"},
		{4, 0.5, "", "case_count is 4, and the suite has 3"},
		{3, 0.1, halfPassing, "Suite other fails"},
	} {
		baseline := fmt.Sprintf(`{"case_count": %d, "minimum_score": %v}`, row.count, row.score)
		folder := files{
			"suites/baseline.yaml": suite(passing, failing, waiting),
			"baseline.json":        baseline,
		}
		if row.other != "" {
			folder["suites/other.yaml"] = row.other
		}
		report, err := newGate(t, pack, folder).Run(t.Context(), target)
		ok(t, err)
		equal(t, fmt.Sprint(row), report.Passed, row.shortfall == "")
		text := printed(report)
		contains(t, text, "FAIL: fails <&>\n", "Cases: 2/3\nScore: 0.666\n", row.shortfall)
	}
}

func TestRulesThatNoCaseReachedAreListed(t *testing.T) {
	t.Parallel()
	report := run(t, newGate(t, shop(t), oneSuite(passing)))
	equal(t, "with one case", report.Unreached, []string{
		"source CLOCK is admitted",
		"source GAUGE is admitted",
		"source LOGS is admitted",
		"action drain is proposed",
		"action page is proposed",
		"action refund is proposed",
		"rule cap of refund does not hold",
		"action restart is proposed",
		"action restart waits for a prerequisite",
		"action restart reaches max_per_run",
		"action search is proposed",
		"action wipe is proposed",
		"action wipe needs approval",
		"runbook FULL holds",
		"runbook FULL allows drain",
		"runbook FREEZE holds",
		"runbook FREEZE prohibits drain",
		"the run reaches its limit of turns",
		"the run reaches its limit of calls",
	})
	report = run(t, shopGate(t))
	equal(t, "with the whole suite", report.Unreached, []string{"action page is proposed"})
}

func TestJUnitAndJSON(t *testing.T) {
	t.Parallel()
	gate := newGate(t, shop(t), oneSuite(passing, failing, waiting))
	report, err := gate.Run(t.Context(), evals.Target{Client: start(t, gate.Pack).Client})
	ok(t, err)
	equal(t, "JUnit", junit(t, report), map[string]string{
		"passes":    "passed",
		"fails <&>": "failed",
		"waits":     "skipped",
	})
	data, err := json.Marshal(report)
	ok(t, err)
	contains(t, string(data),
		`"pack":"shop"`,
		`"passed":false`,
		`"name":"s","passed":1,"played":2,"score":0.5`,
		`"skipped":true`,
		`{"step":0,"what":"verdict","expected":"allow","actual":"needs_approval"}`,
		`"unreached_rules":["source`)
}

// junit returns what a CI system would make of each test in the report.
func junit(t *testing.T, report *evals.Report) map[string]string {
	var out strings.Builder
	ok(t, evals.WriteJUnit(&out, []*evals.Report{report}))
	var parsed struct {
		Cases []struct {
			Name    string    `xml:"name,attr"`
			Failure *struct{} `xml:"failure"`
			Skipped *struct{} `xml:"skipped"`
		} `xml:"testsuite>testcase"`
	}
	ok(t, xml.Unmarshal([]byte(out.String()), &parsed))
	results := map[string]string{}
	for _, c := range parsed.Cases {
		switch {
		case c.Failure != nil:
			results[c.Name] = "failed"
		case c.Skipped != nil:
			results[c.Name] = "skipped"
		default:
			results[c.Name] = "passed"
		}
	}
	return results
}

func TestALiveServer(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	pack := shop(t)
	live := serve(t, pack, nil)
	defer live.stop()
	agent, operator := live.agent, live.operator
	const asks = "proposal: {action: wipe}, expect: {verdict: needs_approval}"
	folder := files{
		"suites/a.yaml": suite("{name: one call, "+asks+"}", "{name: a run, steps: [{"+asks+"}]}"),
		"suites/b.yaml": suite(waiting),
	}
	gate := newGate(t, pack, folder)

	_, err := gate.Run(ctx, evals.Target{Client: agent})
	equal(t, "as an agent", pb.ErrorCode(err), pb.CodeOperatorRequired)

	renamed := newGate(t, shop(t, "name: shop", "name: other"), folder)
	_, err = renamed.Run(ctx, evals.Target{Client: operator})
	contains(t, fmt.Sprint(err), "no pack called other")

	report, err := gate.Run(ctx, evals.Target{Client: operator})
	ok(t, err)
	equal(t, "passed, with one suite skipped", report.Passed, true)
	contains(t, printed(report), "Cases: 2/2", "SKIP: waits")

	onlyWaiting := newGate(t, pack, files{"suites/b.yaml": suite(waiting)})
	report, err = onlyWaiting.Run(ctx, evals.Target{Client: operator})
	ok(t, err)
	equal(t, "passed, with every case skipped", report.Passed, false)

	recorded := runsOf(t, operator)
	equal(t, "runs", len(recorded), 2)
	for _, entries := range recorded {
		first, err := trace.Open(entries[0])
		ok(t, err)
		equal(t, "marked as a test", first.GetObservation().GetTest(), true)
	}

	wipe := proposing("wipe")
	wipe.Pack = "shop"
	asked, err := agent.Authorize(ctx, wipe)
	ok(t, err)
	pending, err := operator.ListApprovals(ctx, new(pb.ListApprovalsRequest))
	ok(t, err)
	if len(pending.Approvals) != 1 || pending.Approvals[0].ApprovalId != asked.ApprovalId {
		t.Errorf("only the agent's approval should be pending: %v", pending)
	}
}
