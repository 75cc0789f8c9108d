package evals_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"example.com/interlock/evals"
	"example.com/interlock/internal/document"
	"example.com/interlock/policy"
)

// bank compiles testdata/bank with a list of blocked accounts, after replacing each old text.
func bank(t testing.TB, blocked string, oldNew ...string) *policy.Pack {
	t.Helper()
	text, err := os.ReadFile("testdata/bank/policy.yaml")
	ok(t, err)
	pack, err := policy.Compile("bank", document.Memory(files{
		"policy.yaml": strings.NewReplacer(oldNew...).Replace(string(text)),
		"blocked.txt": blocked,
		"limits.csv":  "role,most\nclerk,60\n",
	}))
	ok(t, err)
	return pack
}

const (
	bankDefaults = "defaults: {principal: {id: ana, role: clerk}, now: 2030-01-07T10:00:00Z}\n"
	allowed      = "expect: {verdict: allow}"
	atNight      = "now: 2030-01-07T03:00:00Z, "
)

func pay(to string, amount float64) string {
	return fmt.Sprintf("proposal: {action: pay, arguments: {to: %q, amount: %v}}, ", to, amount)
}

func bankSuite(defaults string, bodies ...string) files {
	cases := make([]string, len(bodies))
	for i, body := range bodies {
		cases[i] = fmt.Sprintf("{name: c%d, %s}", i, body)
	}
	return files{"suites/s.yaml": suite(cases...) + defaults}
}

func overBudget(retryAt string) string {
	return "expect: {verdict: deny, reasons: [BUDGET_LIMIT daily], retry_at: " + retryAt + "}"
}

// worlds are cases that pass only if what they set reaches the rules.
var worlds = []string{
	pay("1", 60) + allowed,
	pay("666", 1) + denied("RULE_FAILED not-blocked"),
	"principal: {id: bo, role: guest}, " + pay("1", 1) + denied("CONDITION_ERROR by-role"),
	"principal: {}, " + pay("1", 1) + "expect: {error: REQUEST_INVALID}",
	"principal: {id: 7, role: clerk}, expect: {error: REQUEST_INVALID}",
	"principal: {id: bo}, task: x, expect: {error: REQUEST_INVALID}",
	"caller: batch, proposal: {action: get_x}, " + denied("RULE_FAILED not-batch"),
	"caller: batch, steps: [{proposal: {action: get_x}, " + denied("RULE_FAILED not-batch") + "}]",
	"data: {blocked: []}, " + pay("666", 1) + allowed,
	"data: {limits: {clerk: {most: 70.50}}}, " + pay("1", 70.5) + allowed,
	"data: {limits: [{role: clerk, most: 5}]}, " + pay("1", 6) + denied("RULE_FAILED by-role"),
	"budgets: {daily: 99}, " + pay("1", 1) + allowed,
	"budgets: {daily: 99}, " + pay("1", 2) + overBudget("2030-01-08T10:00:00Z"),
	"budgets: {daily: {used: 99, per: bo}}, " + pay("1", 2) + allowed,
	"budgets: {daily: {used: 99, ago: 2d}}, " + pay("1", 2) + allowed,
	"budgets: {daily: [{used: 50, ago: 2h}, {used: 50, ago: 20h, per: ana}]}, " +
		pay("1", 2) + overBudget("2030-01-07T15:00:00+01:00"),
	"data: {limits: {clerk: {most: 500}}}, " + pay("1", 101) + overBudget("never"),
	"steps: [{" + pay("1", 60) + allowed + "}, {" + pay("1", 60) + overBudget("2030-01-08T10:00:00Z") + "}]",
	atNight + pay("1", 1) + "expect: {verdict: allow, shadow_verdict: needs_approval}",
	atNight + "mode: enforce, " + pay("1", 1) + "expect: {verdict: needs_approval}",
}

func TestACaseSetsWhatRulesRead(t *testing.T) {
	t.Parallel()
	gate := newGate(t, bank(t, "666"), bankSuite(bankDefaults, worlds...))
	if report := run(t, gate); !report.Passed {
		t.Error(printed(report))
	}

	live := serve(t, gate.Pack, nil)
	defer live.stop()
	for range 2 { // the first round would fill a real budget
		report, err := gate.Run(t.Context(), evals.Target{Client: live.operator})
		ok(t, err)
		if !report.Passed || report.Suites[0].Played != len(worlds) {
			t.Error(printed(report))
		}
	}
}

func TestACaseOverridesDefaultsByName(t *testing.T) {
	t.Parallel()
	const defaults = "defaults: {principal: {id: ana, role: clerk}, " + atNight +
		"mode: enforce, caller: batch, budgets: {daily: 100}, data: {blocked: [a]}}\n"
	report := run(t, newGate(t, bank(t, "666"), bankSuite(defaults,
		"data: {limits: {clerk: {most: 1}}}, "+pay("a", 2)+
			denied("RULE_FAILED not-blocked, RULE_FAILED by-role, BUDGET_LIMIT"),
		"budgets: {daily: 0}, "+pay("1", 1)+"expect: {verdict: needs_approval}",
		"budgets: {daily: []}, mode: as_written, "+pay("1", 1)+"expect: {shadow_verdict: needs_approval}",
		"proposal: {action: get_x}, "+denied("RULE_FAILED not-batch"),
		"caller: desk, proposal: {action: get_x}, "+allowed,
	)))
	if !report.Passed {
		t.Error(printed(report))
	}
}

func TestDataInACaseIsReadAsItIsWritten(t *testing.T) {
	t.Parallel()
	keys := strings.Fields("0049000017 010 089 +4930 1.10 1e3 0x1F 12345678901234567890 TRUE")
	var cases []string
	for _, key := range keys {
		isBlocked := pay(key, 1) + denied("RULE_FAILED not-blocked")
		cases = append(cases,
			`data: {blocked: ["é\t", &key `+key+"]}, "+isBlocked,
			"data: {blocked: [*key]}, "+isBlocked)
	}
	cases = append(cases, pay("007", 1)+denied("RULE_FAILED not-blocked"), pay("7", 1)+allowed)
	const defaults = "defaults:\r\n  principal: {id: ana, role: clerk}\r\n  now: 2030-01-07T10:00:00Z\r\n" +
		"  data:\r\n    blocked:\r\n      - 007 # a comment\r\n"
	if report := run(t, newGate(t, bank(t, "666"), bankSuite(defaults, cases...))); !report.Passed {
		t.Error(printed(report))
	}
}

func TestAWrongShadowOrRetryTimeFails(t *testing.T) {
	t.Parallel()
	full := "budgets: {daily: 100}, " + pay("1", 1)
	byDay, byNight := pay("1", 1), atNight+pay("1", 1)
	for _, row := range [][2]string{
		{byNight + allowed, "shadow_verdict: expected none, actual needs_approval"},
		{byNight + "expect: {reasons: []}", "shadow_verdict: expected none"},
		{byDay + "expect: {shadow_verdict: needs_approval}", "expected needs_approval, actual none"},
		{byNight + "expect: {shadow_reasons: [RULE_FAILED]}", `actual ["APPROVAL_REQUIRED by-day"]`},
		{full + overBudget("2030-01-08T10:59:59+01:00"), "actual 2030-01-08T11:00:00+01:00"},
		{full + overBudget("2030-01-08T10:00:01Z"), "actual 2030-01-08T10:00:00Z"},
		{full + overBudget("never"), "retry_at: expected never, actual 2030"},
		{byDay + "expect: {retry_at: never}", "retry_at: expected never, actual none"},
	} {
		body, want := row[0], row[1]
		report := run(t, newGate(t, bank(t, "666"), bankSuite(bankDefaults, body)))
		equal(t, body+" passes", report.Passed, false)
		contains(t, printed(report), want)
	}
}

func TestABrokenWorldIsRefusedWithItsLine(t *testing.T) {
	pack := bank(t, "666")
	for text, cause := range map[string]string{
		"now: 2030-01-07 10:00":                   "is not a time\nhint: .*offset",
		"now: 2030-02-30T10:00:00Z":               "is not a time",
		"now: 0000-01-01T00:00:00Z":               "is not a time",
		"mode: shadow":                            "mode.*\nhint: .*as_written",
		"caller: " + strings.Repeat("x", 300):     "the caller is over",
		"data: {blokked: []}":                     "unknown data set \"blokked\"\nhint: .*blocked",
		"data: {blocked: blocked.txt}":            "\nhint: a set is a list",
		"data: {limits: {clerk: {most: plenty}}}": "data limits: .*not a number",
		"budgets: {weekly: 1}":                    "unknown budget \"weekly\"\nhint: .*daily",
		"budgets: {daily: -1}":                    "\nhint: an amount that is not negative",
		"budgets: {daily: lots}":                  "\nhint: an amount",
		"budgets: {daily: {ago: 1h}}":             `missing key "used"`,
		"budgets: {daily: {used: 1, per: 007}}":   "\nhint: whose share",
		"budgets: {daily: [{used: 1, ago: -1h}]}": "not a length of time",
		"budgets: {daily: {used: 1, ago: today}}": "not a length of time",
	} {
		checkWorldRefusal(t, pack, bankSuite(bankDefaults, text+", "+pay("1", 1)+allowed), 3, cause)
		checkWorldRefusal(t, pack, bankSuite("defaults: {"+text+"}", "expect: {status: open}"), 4, cause)
	}
	for body, cause := range map[string]string{
		pay("1", 1) + allowed:                            "the pack reads now.*\nhint: .*defaults",
		"steps: [{" + pay("1", 1) + allowed + "}]":       "the pack reads now",
		pay("1", 1) + overBudget("2030-01-08T10:00:00Z"): "does not say when it begins",
		atNight + pay("1", 1) + overBudget("tomorrow"):   "is not a time\nhint: .*or never",
		pay("1", 1) + "expect: {shadow_verdict: deny}":   "must say why",
	} {
		checkWorldRefusal(t, pack, bankSuite("", body), 3, cause)
	}
}

func checkWorldRefusal(t *testing.T, pack *policy.Pack, folder files, line int, cause string) {
	t.Helper()
	_, err := evals.LoadFor(pack, "p", document.Memory(folder))
	pattern := fmt.Sprintf(`^p.suites.s\.yaml:%d:\d+: .*%s`, line, cause)
	if !regexp.MustCompile(pattern).MatchString(fmt.Sprint(err)) {
		t.Errorf("%v: got %v, want %s", folder, err, pattern)
	}
}

func TestOnlyAPackThatReadsTheClockNeedsATime(t *testing.T) {
	t.Parallel()
	folder := bankSuite("", pay("1", 1)+allowed)
	gate := newGate(t, bank(t, "666"), folder)
	_, err := gate.Run(t.Context(), start(t, gate.Pack))
	contains(t, fmt.Sprint(err), "the pack reads now")

	for _, timeless := range []string{`latest.all(e, e.age() < duration("1h"))`, `args.to != "now"`} {
		_, err := evals.LoadFor(bank(t, "666", "now.getHours() >= 9", timeless), "p", document.Memory(folder))
		ok(t, err)
	}
}

func TestCoverageOfPatternsSharedRulesAndShadow(t *testing.T) {
	t.Parallel()
	unreached := func(bodies ...string) []string {
		return run(t, newGate(t, bank(t, "666"), bankSuite(bankDefaults, bodies...))).Unreached
	}
	const getKeys = "proposal: {action: get_keys}, expect: {verdict: needs_approval}"
	equal(t, "with one call", unreached(getKeys), []string{
		"action get_* is proposed",
		"action pay is proposed",
		"rule not-blocked of pay does not hold",
		"rule by-role of pay does not hold",
		"rule daily of pay does not hold",
		"rule by-day of pay does not hold",
		"shared rule not-batch does not hold",
	})
	enforcedOrNot := worlds[:len(worlds)-1] // by-day is broken only in shadow mode
	equal(t, "with the others", unreached(enforcedOrNot...), []string{
		"action get_key* is proposed",
		"action get_key* needs approval",
	})
}
