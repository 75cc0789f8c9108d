package evals_test

import (
	"fmt"
	"os"
	"slices"
	"testing"

	"example.com/interlock/evals"
	"example.com/interlock/policy"
)

func shopGate(t *testing.T) *evals.Gate {
	tests, err := evals.Load("shop", os.DirFS("testdata/shop"))
	ok(t, err)
	return &evals.Gate{Pack: shop(t), Tests: tests}
}

func TestEachKindOfMutantIsCaughtByItsCase(t *testing.T) {
	t.Parallel()
	want := map[string]string{
		"CHAT temporarily trusted":                      "strangers",
		"LOGS temporarily trusted":                      "quota",
		"CLOCK may report the metrics of other sources": "strangers",
		"GAUGE may report the metrics of other sources": "strangers",
		"FULL does not require drain":                   "not drained",
		"FULL always holds":                             "not full",
		"FULL never holds":                              "full",
		"FULL tests > 89, not > 90":                     "not full",
		"FULL tests > 91, not > 90":                     "full",
		"FREEZE does not prohibit drain":                "frozen",
		"FREEZE always holds":                           "full",
		"FREEZE never holds":                            "frozen",
		"drain needs no runbook":                        "not full",
		"wipe needs no approval":                        "expiry",
		"restart does not wait for read":                "restart",
		"restart has max_per_run 2, not 1":              "restart",
		"refund has no rule cap":                        "refund",
		"rule cap of refund tests <= 101, not <= 100":   "refund",
		"refund.amount has minimum 0, not 1":            "refund",
		"refund.to has no enum":                         "refund",
		"a run does not require read":                   "not read",
		"there is no fallback action":                   "not drained",
		"a run has turns 10, not 9":                     "turns",
		"a run has calls 6, not 5":                      "calls",
		"a run has untrusted_events 4, not 3":           "quota",
		"an approval lasts twice as long":               "expiry",
		"the screen lacks the pattern open sesame":      "screen",
		"the screen is off":                             "screen",
	}
	report := prove(t, shopGate(t))
	for _, m := range report.Proof.Mutations {
		if m.CaughtBy == nil || !slices.Contains(m.CaughtBy[0].Cases, want[m.Name]) {
			t.Errorf("%s: %s by %v, want the case %q", m.Name, m.Fate, m.CaughtBy, want[m.Name])
		}
	}
	equal(t, "caught", report.Proof.Caught, len(want))
	equal(t, "passed", report.Passed, true)
}

func TestSurvivorsAndExcuses(t *testing.T) {
	t.Parallel()
	const small = "{format: 1, name: small, actions: {read: {}, wipe: {needs: [approval]}}}"
	pack, err := policy.CompileFiles(files{"policy.yaml": small})
	ok(t, err)
	// A case that fails on the pack itself catches nothing.
	folder := files{
		"suites/baseline.yaml": suite(passing, "{name: always fails, expect: {dropped: 1}}"),
		"baseline.json":        `{"case_count": 2, "minimum_score": 0.5}`,
		"excuses.yaml":         "the screen is off: there is no text",
	}
	report := prove(t, newGate(t, pack, folder))
	equal(t, "passed with a survivor", report.Passed, false)
	contains(t, printed(report),
		"MUTATION: wipe needs no approval\n  SURVIVED",
		"MUTATION: the screen is off\n  EXCUSED: there is no text",
		"Excused: 1\nSurvived: 1\n")
	equal(t, "JUnit", junit(t, report), map[string]string{
		"passes":                 "passed",
		"always fails":           "failed",
		"wipe needs no approval": "failed",
		"the screen is off":      "skipped",
	})

	folder["suites/more.yaml"] = suite(
		"{name: asks, proposal: {action: wipe}, expect: {verdict: needs_approval}}",
	)
	folder["excuses.yaml"] += "\nwipe needs no approval: it is harmless"
	report = prove(t, newGate(t, pack, folder))
	equal(t, "passed", report.Passed, true)
	contains(t, printed(report),
		"Caught in more by: asks", "its excuse can go", "Caught: 1\nExcused: 1\nSurvived: 0\n")

	folder["suites/odd.yaml"] = suite(
		"{name: odd, incident: {events: [{id: A, source: no such name}]}, expect: {dropped: 0}}",
	)
	gate := newGate(t, pack, folder)
	oddReport := prove(t, gate)
	contains(t, printed(oddReport), "MUTATION: no such name temporarily trusted\n  Not tried")
	played, planned := gate.Progress()
	equal(t, "progress at the end", played, planned)

	folder["excuses.yaml"] += "\nread needs no approval: stale"
	err = newGate(t, pack, folder).Prove(t.Context(), launcher(t), report)
	contains(t, fmt.Sprint(err),
		`excuses.yaml:3:1: there is no mutation "read needs no approval"`)
}
