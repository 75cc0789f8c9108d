package evals_test

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
)

// shipped compiles a shipped pack, after replacing each old text with a new one.
func shipped(t testing.TB, name string, oldNew ...string) *policy.Pack {
	t.Helper()
	texts := compileShipped(t, name).Files()
	for pair := range slices.Chunk(oldNew, 2) {
		contains(t, texts["policy.yaml"], pair[0])
		texts["policy.yaml"] = strings.ReplaceAll(texts["policy.yaml"], pair[0], pair[1])
	}
	pack, err := policy.CompileFiles(texts)
	ok(t, err)
	return pack
}

// withAnchors is a suite whose cases may use the anchors of a shipped pack's baseline.
func withAnchors(t testing.TB, name string, cases ...string) files {
	t.Helper()
	text, err := fs.ReadFile(shippedFolder(t, name), "suites/baseline.yaml")
	ok(t, err)
	head, _, _ := strings.Cut(string(text), "\ncases:\n")
	return files{"suites/s.yaml": head + "\ncases:\n  - " + strings.Join(cases, "\n  - ") + "\n"}
}

// recordOn plays steps on a pack, and returns the run that they left in the ledger.
func recordOn(t *testing.T, pack *policy.Pack, body string) []*pb.Entry {
	t.Helper()
	folder := withAnchors(t, pack.Info().Name, "{name: c, expect: {status: open}, "+body+"}")
	return recordGate(t, newGate(t, pack, folder))
}

const (
	wholePlan = "*readFront, *probeSearch, *probeLogin, *readSitemap, "
	finding   = "proposal: {action: add_finding, " +
		"arguments: {title: t, evidence_id: *echo, quote: results, severity: high}}"
	gathered = "*logs, *metrics, *deployments, "
)

func TestEachExpectationOfPlansAndReportsCanFail(t *testing.T) {
	t.Parallel()
	lab := func(cases ...string) files { return withAnchors(t, "lab", cases...) }
	canFail(t, shipped(t, "lab"), lab, []expectationRow{
		{
			body:     "expect: {gate: %s}",
			right:    "proceed",
			wrong:    "stop",
			mismatch: "gate: expected stop, actual proceed",
		},
		{
			body: "expect: {plan: [read_front_page, check_partner_widget, %s, " +
				"read_sitemap, walk_catalogue]}",
			right:    "probe_search, probe_login",
			wrong:    "probe_login, probe_search",
			mismatch: "plan: ",
		},
		{
			body:     "expect: {next: %s}",
			right:    "read_front_page",
			wrong:    "(none)",
			mismatch: "next: expected (none), actual read_front_page",
		},
		{
			body:     "steps: [{proposal: *front, expect: {skipped: {%s}}}]",
			right:    "check_partner_widget: origin",
			wrong:    "check_partner_widget: budget",
			mismatch: "step 1: skipped: ",
		},
		{
			body:     "steps: [{proposal: *front, expect: {skipped: {%s}}}]",
			right:    "check_partner_widget: origin",
			wrong:    "",
			mismatch: "step 1: skipped: ",
		},
		{
			body:     "steps: [" + wholePlan + "{" + finding + ", expect: {severity: %s}}]",
			right:    "medium",
			wrong:    "high",
			mismatch: "step 5: severity: expected high, actual medium",
		},
		{
			body:     "steps: [" + wholePlan + "{" + finding + ", expect: {rules_fired: [%s]}}]",
			right:    "unproven",
			wrong:    "",
			mismatch: "step 5: rules_fired: ",
		},
	})
	checkout := func(cases ...string) files { return withAnchors(t, "checkout", cases...) }
	canFail(t, shipped(t, "checkout"), checkout, []expectationRow{
		{
			body:     "steps: [" + gathered + "{model_reply: *report, expect: {cited: [%s]}}]",
			right:    "LOG-003, DEPLOY-001",
			wrong:    "LOG-003",
			mismatch: "step 4: cited: ",
		},
		{
			body: "steps: [{model_error: x, repeat: 9}, *logs, " +
				"{tool_call: {name: search_logs, arguments: {keyword: k}}, " +
				"same_turn: %s, expect: {verdict: allow}}]",
			right:    "true",
			wrong:    "false",
			mismatch: "step 3: verdict: ",
		},
		{
			body:     "unavailable_actions: [%s], steps: [*logs]",
			right:    "read_metrics",
			wrong:    "search_logs",
			mismatch: "step 1: ",
		},
	})
}

func TestCoverageNamesTheRulesOfReportsAndPlans(t *testing.T) {
	t.Parallel()
	for name, want := range map[string][]string{
		"olympus": {"action sendAlert is refused as a repeat"},
		"checkout": {
			"a report is refused for its categories",
			"a report is refused for its citation",
			"a report is refused for its gather",
			"a report is refused for its sections",
		},
		"lab": {
			"rule unproven changes a finding's severity",
			"rule marker-echoed changes a finding's severity",
			"rule marker-echoed refuses a raise",
			"a proposal departs from the plan",
			"the gate lacks an input",
			"the gate's stop_when applies",
			"the gate's passive_only_when applies",
		},
	} {
		idle := oneSuite("{name: idle, expect: {dropped: 0}}")
		report := run(t, newGate(t, shipped(t, name), idle))
		contains(t, strings.Join(report.Unreached, "\n"), want...)
	}
}

func TestMutantsThatNoShippedPackHas(t *testing.T) {
	t.Parallel()
	pack, err := policy.CompileFiles(files{"policy.yaml": `format: 1
name: small
sources: {S: {trust: trusted}}
actions: {say: {kind: answer}, get: {parameters: {properties: {x: {type: string}}}}}
required_steps: [{action: get, arguments: {x: a}}]
report: {citation: 'S-\d', categories: 1}
plan:
  authorization: {reference: r, origins: []}
  budget: 1
  facts: {up: {source: nobody}}
  gate: {inputs: [up]}
`})
	ok(t, err)
	report := prove(t, newGate(t, pack, oneSuite(
		"{name: unknown, expect: {gate: stop}}",
		"{name: bare, steps: [{proposal: {action: say, arguments: {text: t}}, "+
			denied("SUPPORT_INSUFFICIENT")+"}]}",
		"{name: other, steps: [{proposal: {action: get, arguments: {x: b}}, outcome: executed}, "+
			"{end: finish, expect: {status: escalated}}]}",
	)))
	contains(t, printed(report),
		"the gate does without up\n  Caught in s by: unknown\n",
		"a report needs no support\n  Caught in s by: bare\n",
		"a run is content with any get\n  Caught in s by: other\n")
}

// Every case of the shipped packs leaves a run that must replay, and turn back into a case.
func TestShippedRunsReplayAndBecomeCases(t *testing.T) {
	t.Parallel()
	for _, name := range shippedNames(t) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			gate := shippedGate(t, name)
			target := start(t, gate.Pack)
			_, err := gate.Run(t.Context(), target)
			ok(t, err)
			folder := files{}
			for i, entries := range runsOf(t, target.Client) {
				found := differences(t, replayWith(gate.Pack), entries)
				equal(t, "differences", found, []string(nil))
				folder[fmt.Sprintf("suites/%d.yaml", i)] = writeCase(t, entries)
			}
			if report := run(t, newGate(t, gate.Pack, folder)); !report.Passed {
				t.Error(printed(report))
			}
		})
	}
}

func TestAChangedPlanOrFindingShowsInReplayAndFailsTheCase(t *testing.T) {
	t.Parallel()
	entries := recordOn(t, shipped(t, "lab"), "steps: ["+wholePlan+"{"+finding+"}]")
	folder := files{"suites/s.yaml": writeCase(t, entries)}
	for _, row := range []struct{ old, new, first string }{
		{"error_rate > 0.8", "error_rate > 0.05", "other plan: the gate"},
		{"weight: 3, cost: 2", "weight: 5, cost: 2", "other plan: its rows"},
		{
			`origins: [`, `origins: ["https://partner.lab.invalid", `,
			"other plan: check_partner_widget",
		},
		{"unproven, at_most: medium", "unproven, at_most: high", "other finding: FINDING-1"},
	} {
		changed := shipped(t, "lab", row.old, row.new)
		got := differences(t, replayWith(changed), entries)
		if len(got) == 0 || got[0] != row.first {
			t.Errorf("%s: got %q, want %s first", row.new, got, row.first)
		}
		report := run(t, newGate(t, changed, folder))
		equal(t, row.new+": the case passes", report.Passed, false)
	}
}
