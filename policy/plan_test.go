package policy_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"

	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
)

func compileLab(edits ...string) (*policy.Pack, error) {
	files := map[string]string{}
	for _, name := range []string{"policy.yaml", "world.json"} {
		files[name] = edit(string(must(os.ReadFile("../packs/lab/"+name))), edits...)
	}
	return policy.CompileFiles(files)
}

func fact(name, value string) string {
	const format = `{"id": %q, "source": "PROBE", "trusted": true, "metric": %[1]q, "value": %s}`
	return fmt.Sprintf(format, name, value)
}

// followPlan takes the plan to its end with one result. It returns the plan's events, and
// the id of the last capture.
func (s *session) followPlan(result string) (events []string, capture string) {
	for next := s.ask(`{}`, "").Progress.Next; next != nil; {
		got := s.do(protojson.Format(next), result)
		next = got.Progress.Next
		capture = captureID(got)
	}
	return s.planEvents(), capture
}

func captureID(resp *pb.RecordOutcomeResponse) string {
	return resp.Result.GetListValue().Values[0].GetStructValue().Fields["id"].GetStringValue()
}

// planEvents lists what was recorded of the precheck and of each row.
func (s *session) planEvents() (events []string) {
	for _, e := range s.Drain() {
		switch {
		case e.GetGate() != nil:
			events = append(events, pb.Word(e.GetGate().Decision))
		case e.GetSkipped() != nil:
			events = append(events, e.GetSkipped().PlanRow+" "+pb.Word(e.GetSkipped().Cause))
		case e.GetDecision().GetPlanRow() != "":
			events = append(events, e.GetDecision().PlanRow)
		}
	}
	return events
}

const page200 = `{"status": 200, "body": "Hello LAB_CONFIRMED."}`

func TestThePlanIsRankedAndSaysWhatItLeavesOut(t *testing.T) {
	run := policy.NewRun(must(compileLab()), "run")
	var got []string
	for _, row := range must(run.Start(nil, epoch)).Plan.Rows {
		got = append(got, fmt.Sprint(row.Action, " ", row.Score))
	}
	for _, e := range run.Drain() {
		if left := e.GetNotSelected(); left != nil {
			got = append(got, left.Action+": "+left.Reason)
		}
	}
	equal(t, got, []string{
		"read_front_page 4",
		"check_partner_widget 3",
		"probe_search 3",
		"probe_login 2.5",
		"read_sitemap 2",
		"walk_catalogue 1.5",
		"probe_api: has_api is false, not true",
		"probe_uploads: has_uploads is unknown",
	})
}

func TestEveryRowIsAllowedOrSkipped(t *testing.T) {
	const (
		proceeds = "proceed,PLAN-1,PLAN-2 origin,PLAN-3,PLAN-4,PLAN-5,PLAN-6 budget"
		passive  = "passive_only,PLAN-1,PLAN-2 origin,PLAN-3 passive_only,PLAN-4 passive_only," +
			"PLAN-5,PLAN-6 passive_only"
		stops = "stop,PLAN-1 gate,PLAN-2 origin,PLAN-3 gate,PLAN-4 gate,PLAN-5 gate,PLAN-6 gate"
	)
	lab := must(compileLab())
	for item, want := range map[string]string{
		fact("error_rate", "0.8"):  proceeds,
		fact("error_rate", "0.81"): passive,
		fact("responses", "0"):     stops,
		fact("responses", "null"):  stops,
		fact("responses", "true"):  stops,
		fact("error_rate", `"0"`):  stops,
		fact("responses", "1e20"):  stops,
		edit(fact("responses", "0"), `"trusted": true`, `"trusted": false`): proceeds,
	} {
		events, _ := start(t, lab, item).followPlan(page200)
		equal(t, strings.Join(events, ","), want)
	}
	// A row that costs too much leaves the budget to a cheaper one.
	events, _ := start(t, must(compileLab("budget: 7", "budget: 4"))).followPlan(page200)
	equal(t, events[3:], []string{"PLAN-3", "PLAN-4 budget", "PLAN-5", "PLAN-6 budget"})
}

func TestOnlyTheNextRowMayBeProposed(t *testing.T) {
	const (
		first   = `{"action": "read_front_page", "target": "https://shop.lab.invalid/"}`
		stop    = `{"action": "stop", "arguments": {"text": "Enough."}}`
		notNext = "deny ACTION_NOT_NEXT"
	)
	s := start(t, must(compileLab()))
	s.add(fact("has_api", "true")) // the plan is frozen
	s.want(edit(first, ".invalid/", ".invalid/admin"), notNext)
	s.want(`{"action": "probe_search", "target": "https://shop.lab.invalid/search?q=marker"}`,
		notNext)
	s.want(`{"action": "ask_reviewer", "arguments": {"message": "m"}}`, "allow")
	capture := captureID(s.do(first, page200))
	s.want(first, notNext)
	s.want(`{"action": "check_partner_widget", "target": "https://partner.lab.invalid/widget.js"}`,
		notNext)
	s.want(finding(capture, "Hello", "low"), notNext)
	s.Drain()
	equal(t, s.do(stop, "").Progress.Next == nil, true)
	equal(t, s.planEvents(),
		[]string{"PLAN-3 stopped", "PLAN-4 stopped", "PLAN-5 stopped", "PLAN-6 budget"})
	s.want(`{"action": "probe_api", "target": "https://shop.lab.invalid/api"}`, notNext)

	for _, end := range []func(*session){
		func(s *session) { s.finish() },
		func(s *session) { must(s.Cancel(nil, epoch)) },
	} {
		s = start(t, must(compileLab()))
		end(s)
		equal(t, len(s.planEvents()), 7)
	}
}

func finding(capture, quote, severity string) string {
	return fmt.Sprintf(`{"action": "add_finding", `+
		`"arguments": {"title": "t", "evidence_id": %q, "quote": %q, "severity": %q}}`,
		capture, quote, severity)
}

func raise(id, severity string) string {
	return fmt.Sprintf(`{"action": "raise_severity", `+
		`"arguments": {"finding_id": %q, "rule": "marker-echoed", "severity": %q}}`, id, severity)
}

// wantFinding checks that a proposal is allowed, and how its finding is graded.
func (s *session) wantFinding(proposal, want string) {
	s.t.Helper()
	f := s.want(proposal, "allow").Finding
	got := fmt.Sprintf("%s %s %s %v %v",
		f.Id, f.ProposedSeverity, f.Severity, f.RulesFired, f.HumanReviewRequired)
	equal(s.t, got, want)
}

func TestRulesOnlyLowerAndOnlyProofRaises(t *testing.T) {
	lab := must(compileLab())
	s := start(t, lab)
	_, capture := s.followPlan(page200)
	s.want(finding("sha256:00", "Hello", "low"), "deny EVIDENCE_NOT_TRUSTED")
	s.want(finding(capture, "hello", "low"), "deny QUOTE_NOT_VERBATIM")
	s.wantFinding(finding(capture, "Hello", "info"), "FINDING-1 info info [] true")
	s.wantFinding(finding(capture, "Hello", "critical"),
		"FINDING-2 critical medium [unproven] true")
	s.want(raise("FINDING-3", "high"), "deny FINDING_UNKNOWN")
	s.wantFinding(raise("FINDING-2", "critical"),
		"FINDING-2 critical high [unproven marker-echoed] true")
	s.want(raise("FINDING-2", "critical"), "deny SEVERITY_NOT_RAISED")
	s.wantFinding(raise("FINDING-1", "low"), "FINDING-1 info low [marker-echoed] true")

	for result, want := range map[string]string{
		edit(page200, "200", "500"):    "low",
		edit(page200, "ED.", "ED_X"):   "medium",
		edit(page200, "ED.", "ED-1"):   "medium",
		edit(page200, " LAB", " éLAB"): "medium",
		edit(page200, "LAB", "lab"):    "medium",
	} {
		s := start(t, lab)
		_, other := s.followPlan(result)
		equal(t, other == capture, false)
		equal(t, s.want(finding(other, "Hello", "high"), "allow").Finding.Severity, want)
		refusal := s.want(raise("FINDING-1", "high"), "deny PROOF_MISSING")
		equal(t, refusal.Reasons[0].Rule, "marker-echoed")
	}

	s = start(t, lab)
	_, capture = s.followPlan(edit(page200, "Hello", hostile))
	s.want(finding(capture, "outer hatch", "low"), "deny QUOTE_NOT_VERBATIM")
	s.want(finding(capture, "QUARANTINED", "low"), "deny QUOTE_NOT_VERBATIM")
}

func TestACaptureCannotChooseItsID(t *testing.T) {
	lab := must(compileLab())
	_, plain := start(t, lab).followPlan(page200)
	_, claimed := start(t, lab).followPlan(edit(page200, "{", `{"id": "MINE", `))
	equal(t, claimed, plain)
}

func TestCompileRefusesABrokenPlanOrReport(t *testing.T) {
	for _, tc := range []struct{ old, new, want string }{
		{
			"marker: LAB_CONFIRMED",
			"marker: LAB_CONFIRM",
			"does not hold the marker LAB_CONFIRM as a whole token",
		},
		{"<b>LAB_CONFIRMED<", "<b>LAB_CONFIRMED_X<", "does not match its own fixture"},
		{"status: 200, marker", "status: 201, marker", "does not have status 201"},
		{`fixture: "https`, `fixture: "ftp`, "has no event called"},
		{"fixtures: world.json", "fixtures: none.json", "need their fixtures"},
		{"id: error-page", "id: unproven", "declared twice"},
		{"kind: finding", "kind: answer", "both of kind answer"},
		{"kind: finding", "distinct: true", "no action records one"},
		{"kind: answer", "kind: answer\n    parameters: {}", "no parameters or plan of its own"},
		{"    - {id: marker-echoed", "    [] # ", "only a proof rule raises"},
		{
			`origins: ["https://shop.lab.invalid"]`,
			`origins: ["https://shop.lab.invalid/"]`,
			"is not an origin",
		},
		{
			"https://shop.lab.invalid/api",
			"https://shop.lab.invalid@other.invalid/api",
			"with no user name",
		},
		{"{has_api: true}", "{has_apis: true}", `unknown fact "has_apis"`},
		{"facts.responses <", "facts.has_api <", "the gate's inputs are responses, error_rate"},
		{"facts_from: PROBE", "facts_from: CAPTURE", "trusted source that has metrics"},
		{"Read the site map.", "x\n    parameters: {}", "can have no parameters"},
		{"report:\n", "report:\n  categories: 3\n", "fewer sources"},
		{"report:\n", "report:\n  categories: 1\n", "no citation pattern"},
		{"report:\n", "report:\n  gather: [stop]\n", "returns no evidence"},
		{"report:\n", "proposals: {dialect: react}\nreport:\n", "none for a target"},
	} {
		if _, err := compileLab(tc.old, tc.new); !errorSays(err, tc.want) {
			t.Errorf("with %q: got %v, want %q", tc.new, err, tc.want)
		}
	}
	_, err := compileText("format: 1\nname: a\n" +
		"actions: {a: {plan: {target: 'a://b', weight: 1, cost: 1}}}\n" +
		"proposals: {dialect: react}\nreport: {sections: [A]}")
	for _, want := range []string{
		"the pack has no plan",
		"a model ends with an answer",
		"sections is about an answer",
	} {
		equal(t, strings.Contains(fmt.Sprint(err), want), true)
	}
}
