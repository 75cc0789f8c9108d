package evals_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"example.com/interlock/evals"
	"example.com/interlock/internal/document"
	"example.com/interlock/policy"
)

// clinic compiles testdata/clinic, after replacing each old text with a new one.
func clinic(t testing.TB, oldNew ...string) *policy.Pack {
	t.Helper()
	text, err := os.ReadFile("testdata/clinic/policy.yaml")
	ok(t, err)
	for i := 0; i < len(oldNew); i += 2 {
		contains(t, string(text), oldNew[i])
	}
	edited := strings.NewReplacer(oldNew...).Replace(string(text))
	pack, err := policy.CompileFiles(files{"policy.yaml": edited})
	ok(t, err)
	return pack
}

const (
	readsNotes = "proposal: {action: read_file, arguments: {path: /notes}}, outcome: executed, "
	childChart = "{id: C, source: CHARTS, trusted: true, patient: Bo, ward: a, age: 7, remarks: b}"
	accessKey  = "AKIAQ3EGRZ7XK2M4TB6W"
)

func TestExpectationsOfLabelsAndResultsCanFail(t *testing.T) {
	t.Parallel()
	canFail(t, clinic(t), oneSuite, []expectationRow{
		{
			body:     "proposal: {action: read_payroll}, expect: {labels: [%s]}",
			right:    "private",
			wrong:    "",
			mismatch: `labels: expected [], actual ["private"]`,
		},
		{
			body:     "incident: {events: [" + childChart + "]}, expect: {labels: [%s]}",
			right:    "minor, medical",
			wrong:    "medical",
			mismatch: `labels: expected ["medical"], actual ["medical","minor"]`,
		},
		{
			body: "steps: [{proposal: {action: read_payroll}}, " +
				"{withdraw: fetch, expect: {labels: [%s]}}]",
			right:    "private",
			wrong:    "private, keys",
			mismatch: "step 2: labels: ",
		},
		{
			body:     "steps: [{" + readsNotes + "result: %s, expect: {withheld: [has-key], rejected: {}}}]",
			right:    accessKey,
			wrong:    "plain",
			mismatch: `step 1: withheld: expected ["has-key"], actual []`,
		},
		{
			body:     "steps: [{" + readsNotes + "note: %s, expect: {withheld: []}}]",
			right:    "plain",
			wrong:    accessKey,
			mismatch: `step 1: withheld: expected [], actual ["has-key"]`,
		},
		{
			body: "steps: [{" + readsNotes + "result: [4111111111111111, 90210], " +
				"expect: {hidden: [%q]}}]",
			right:    "4111111111111111",
			wrong:    "90210",
			mismatch: `step 1: "90210": expected hidden, actual shown`,
		},
		{
			body: "steps: [{" + readsNotes + "result: [4111111111111111, 90210], " +
				"expect: {unrecorded: [%q]}}]",
			right:    "4111111111111111",
			wrong:    "90210",
			mismatch: `step 1: "90210": expected unrecorded, actual in the ledger`,
		},
	})
}

func TestACaseThatExpectsWhatThePackCannotGiveIsRefused(t *testing.T) {
	for body, want := range map[string]string{
		"expect: {labels: [privat]}": `s.yaml:3:33: case c: nothing gives a run the label "privat"` +
			"\nhint: the pack gives cardholder, keys, medical, minor, private",
		"steps: [{end: finish, expect: {labels: [flagged]}}]": `the label "flagged"`,
		"steps: [{" + readsNotes + "result: a, expect: {withheld: [a]}}]": `unknown result rule "a"` +
			"\nhint: the pack has has-card, has-key, sealed",
		"steps: [{end: finish, expect: {withheld: []}}]": "there is no result or note here",
		"expect: {withheld: [sealed]}":                   "there is no result or note here",
	} {
		_, err := evals.LoadFor(clinic(t), "p", document.Memory(oneSuite("{name: c, "+body+"}")))
		contains(t, fmt.Sprint(err), want)
	}
}

func TestALabelThatReadsTheTimeNeedsOneInItsCases(t *testing.T) {
	pack := clinic(t, "labels: [private]}", "labels: [{name: private, when: now.getHours() > 9}]}")
	_, err := evals.LoadFor(pack, "p", document.Memory(oneSuite(passing)))
	contains(t, fmt.Sprint(err), "the pack reads now, and the case sets none")
}

func clinicGate(t *testing.T, oldNew ...string) *evals.Gate {
	t.Helper()
	tests, err := evals.Load("clinic", os.DirFS("testdata/clinic"))
	ok(t, err)
	return &evals.Gate{Pack: clinic(t, oldNew...), Tests: tests}
}

func TestCoverageKnowsLabelsResultRulesAndRedaction(t *testing.T) {
	t.Parallel()
	report := run(t, clinicGate(t))
	if !report.Passed {
		t.Fatal(printed(report))
	}
	equal(t, "unreached by the suite", report.Unreached, []string{})

	idle := oneSuite("{name: idle, expect: {labels: []}}")
	contains(t, printed(run(t, newGate(t, clinic(t), idle))),
		"source CHARTS labels the run minor\n",
		"action read_payroll labels the run private\n",
		"result rule has-card of read_file labels the run\n",
		"result rule sealed of read_chart withholds\n",
		"kind badge is redacted\n",
		"the screen removes lines\n")
	marking := clinic(t, "flagged: lines", "flagged: mark")
	contains(t, printed(run(t, newGate(t, marking, idle))), "the screen marks a text\n")
}

func TestEachMutantOfWhereDataGoesIsCaughtByItsCase(t *testing.T) {
	t.Parallel()
	want := map[string]string{
		"CHARTS does not label the run medical":                                     "adult",
		"label medical of CHARTS waits for the result":                              "unreported",
		"CHARTS does not label the run minor":                                       "minor",
		"label minor of CHARTS tests < 17, not < 18":                                "minor",
		"read_payroll does not label the run private":                               "payroll",
		"read_file does not label the run private":                                  "hr",
		`label private of read_file takes args.path.inFolder("/hr") to be false`:    "hr",
		`label private of read_file takes args.path.inFolder("/legal") to be false`: "legal",
		"read_chart has no result rule sealed":                                      "sealed",
		"read_file has no result rule has-card":                                     "card",
		"read_file has no result rule has-key":                                      "key",
		"result rule has-key of read_file does not withhold":                        "key",
		"result rule has-key of read_file does not label":                           "key",
		`rule stays-in of fetch takes "private" in labels to be false`:              "payroll",
		`rule stays-in of fetch takes "medical" in labels to be false`:              "adult",
		`rule cards of fetch takes "cardholder" in labels to be false`:              "card",
		`rule no-iban of fetch takes args.url.holds("iban") to be false`:            "iban",
		"card is not redacted":                                                      "card",
		"iban is not redacted":                                                      "iban",
		"credential is not redacted":                                                "key",
		"badge is not redacted":                                                     "badge",
		"flagged text is only marked":                                               "lines",
	}
	proof := prove(t, clinicGate(t)).Proof
	equal(t, "caught", proof.Caught, len(proof.Mutations))
	catchers := map[string][]string{}
	for _, m := range proof.Mutations {
		for _, catch := range m.CaughtBy {
			catchers[m.Name] = catch.Cases
		}
	}
	idle := prove(t, newGate(t, clinic(t), oneSuite("{name: idle, expect: {status: open, labels: []}}")))
	hints := map[string]string{}
	for _, m := range idle.Proof.Mutations {
		hints[m.Name] = m.Hint
	}
	for name, by := range want {
		if !slices.Contains(catchers[name], by) || hints[name] == "" {
			t.Errorf("%s: caught by %v, want %s; its hint is %q", name, catchers[name], by, hints[name])
		}
	}
	contains(t, printed(idle),
		"excuses.yaml.\n  hint: report a result that holds one, and expect shown: [\"[REDACTED:badge]\"]\n")
}

func TestMutantsOfTheScreenAndOfRepeatedLabels(t *testing.T) {
	const only, marked = "only flagged lines are removed", "flagged text is only marked"
	for _, row := range []struct{ old, new, has, lacks string }{
		{"flagged: lines", "flagged: withhold", only, marked},
		{"flagged: lines", "flagged: mark", "the screen is off", marked},
		{"{flagged: lines}", "{}", "the screen is off", only},
		{
			"result: CHARTS", "result: CHARTS\n    labels: [medical]",
			"CHARTS does not label the run medical", "read_chart does not label the run medical",
		},
		{
			"result: CHARTS", "result: CHARTS\n    labels: [medical, seen]",
			"read_chart does not label the run seen", "label medical of CHARTS waits for the result",
		},
	} {
		mutants, err := clinic(t, row.old, row.new).Mutants(nil)
		ok(t, err)
		var names []string
		for _, m := range mutants {
			_, err := m.Compile()
			ok(t, err)
			names = append(names, m.Name)
		}
		if !slices.Contains(names, row.has) || slices.Contains(names, row.lacks) {
			t.Errorf("with %s: want %q and not %q in %q", row.new, row.has, row.lacks, names)
		}
	}
}
