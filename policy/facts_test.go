package policy_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
)

const valves = `
sources:
  VALVE: {trust: trusted, ids: digest, fields: {state: string, note: "text?"}}
actions:
  read_valve: {result: VALVE}
  start_pump: {}
  count: {rules: [{id: two, require: size(events) == 2}]}
runbooks:
  - {id: RB-1, when: 'latest.exists(e, e.state == "closed")', prohibited_actions: [start_pump]}
`

func TestAResultThatRepeatsAnEarlierOneIsTheLatest(t *testing.T) {
	const closed, opened = `{"state": "closed"}`, `{"state": "open"}`
	for _, results := range [][]string{
		{closed, opened, closed},
		{"[" + closed + "," + opened + "," + closed + "]"},
		{closed, "[" + opened + "," + closed + "]"},
		{closed, opened, `[{"state": 7},` + closed + "]"},
		{closed, opened, `{"state": "closed", "note": "again"}`},
	} {
		s := start(t, inline(valves))
		for _, result := range results {
			s.do(act("read_valve"), result)
		}
		s.want(act("start_pump"), "deny ACTION_PROHIBITED")
		s.want(act("count"), "allow")
		shown := s.Sanitize().Bundle.TrustedTelemetry
		equal(t, shown[len(shown)-1].Fields["state"].GetStringValue(), "closed")
		s.do(act("read_valve"), opened)
		s.want(act("start_pump"), "allow")
		s.replays(inline(valves))
	}
}

const thermometers = `
sources:
  T: {trust: trusted, metrics: [oven, room], fields: {celsius: number, label: "string?"}}
actions:
  read: {result: T}
  cool: {rules: [{id: cool, require: 'latest.exists(e, e.metric == "oven" && e.celsius < 80)'}]}
  labelled:
    rules: [{id: labelled, require: 'latest.exists(e, e.metric == "oven" && has(e.label))'}]
  mild: {rules: [{id: mild, require: 'latest.exists(e, e.metric == "room" && e.celsius < 30)'}]}
  bake: {}
runbooks:
  - id: FIRE
    when: 'latest.exists(e, e.metric == "oven" && e.label == "fire")'
    prohibited_actions: [bake]
limits: {untrusted_events: 1}
`

func oven(id, celsius string) string {
	return fmt.Sprintf(`{"id": %q, "source": "T", "trusted": true, "metric": "oven", `+
		`"celsius": %s, "label": "ok"}`, id, celsius)
}

var mildRoom = edit(oven("R", "20"), "oven", "room")

func TestARejectedUpdateLeavesItsFactUnknown(t *testing.T) {
	for name, rejected := range map[string][]string{
		"a number as a string": {oven("B", `"95"`)},
		"a missing field":      {oven("B", "null")},
		"a bad id":             {oven("B B", "95")},
		"the old id":           {oven("A", "95")},
		"a contested id":       {oven("B", "95"), oven("B", "96")},
		"too deep":             {oven("B", nested(70))},
		"past the quota":       {`{}`, oven("B", `"95"`)},
		"after a good one":     {oven("B", "21"), oven("C", `"95"`)},
	} {
		t.Run(name, func(t *testing.T) {
			s := start(t, inline(thermometers), oven("A", "20"), mildRoom)
			s.add(rejected...)
			s.add(oven("A", "20")) // delivered twice, and no news
			s.want(act("cool"), "deny CONDITION_ERROR")
			s.want(act("labelled"), "deny CONDITION_ERROR")
			s.want(act("bake"), "deny ACTION_PROHIBITED CONDITION_ERROR")
			s.want(act("mild"), "allow")
			s.add(oven("Z", "21"))
			s.want(act("cool"), "allow")
			s.want(act("bake"), "allow")
		})
	}
}

func TestWhatIsNoUpdateLeavesFactsAlone(t *testing.T) {
	bad := oven("B", `"95"`)
	for _, sent := range []string{
		edit(bad, "true", "false"),
		edit(bad, "oven", "fridge"),
		edit(bad, `"T"`, `"U"`),
	} {
		start(t, inline(thermometers), oven("A", "20"), sent).want(act("cool"), "allow")
	}
	s := startWith(t, inline(thermometers), nil)
	s.add(oven("A", "20"))
	must(s.report(s.allowed(act("read")), errored, `"timed out"`))
	s.want(act("cool"), "allow")
}

func TestAnUpdateThatCouldBeOfAnyMetricLeavesAllUnknown(t *testing.T) {
	for _, lost := range []*pb.RecordOutcomeRequest{
		{Note: "too large to send"},
		{Result: structpb.NewStringValue("offline")},
	} {
		s := start(t, inline(thermometers), oven("A", "20"), mildRoom)
		lost.DecisionId = s.allowed(act("read"))
		lost.Outcome = executed
		must(s.RecordOutcome(lost, s.now))
		s.want(act("cool"), "deny CONDITION_ERROR")
		s.want(act("mild"), "deny CONDITION_ERROR")
	}
}

func TestAnUpdateThatTheRecordCannotKeepReplaysAlike(t *testing.T) {
	pack := inline(`
sources: {ROWS: {trust: trusted, ids: digest, fields: {record_id: number}}}
actions:
  read: {result: ROWS}
  known: {rules: [{id: r, require: 'latest.exists(e, e.record_id == 1)'}]}
  calm: {rules: [{id: r, once_untrusted: true, otherwise: approval}]}
limits: {bytes: 500}`)
	s := start(t, pack)
	s.do(act("read"), `{"id": 1}`)
	s.do(act("read"), `{"id": "`+strings.Repeat("x", 600)+`"}`)
	s.want(act("known"), "deny CONDITION_ERROR")
	s.want(act("calm"), "allow")
	again := policy.NewRun(pack, "run")
	for _, e := range s.Drain() {
		equal(t, summary(must(again.Replay(e, epoch)).GetDecision()), summary(e.GetDecision()))
	}
}

func TestAResultWithAColumnCalledTrustedIsARejectedUpdate(t *testing.T) {
	s := start(t, inline(valves))
	s.do(act("read_valve"), `{"state": "open"}`)
	s.do(act("read_valve"), `{"state": "closed", "trusted": "verified"}`)
	s.want(act("start_pump"), "deny ACTION_PROHIBITED CONDITION_ERROR")
}

func TestAResultThatCouldNotBeSentMayHoldAnything(t *testing.T) {
	pack := inline(`
sources: {ALARM: {trust: trusted, fields: {smoke: boolean}}}
actions:
  read: {result: ALARM}
  fan: {}
  vent: {rules: [{id: r, require: size(events) > 0}]}
  wait: {rules: [{id: r, require: '!events.exists(e, e.source == "OTHER")'}]}
runbooks: [{id: RB, when: 'events.exists(e, e.smoke)', prohibited_actions: [fan]}]`)
	s := start(t, pack)
	id := s.allowed(act("read"))
	unsent := &pb.RecordOutcomeRequest{DecisionId: id, Outcome: executed, Note: "too large"}
	must(s.RecordOutcome(unsent, s.now))
	s.want(act("fan"), "deny ACTION_PROHIBITED CONDITION_ERROR")
	s.want(act("vent"), "deny CONDITION_ERROR")
	s.want(act("wait"), "allow")
	s.do(act("read"), `[]`)
	s.want(act("fan"), "allow")
	s.replays(pack)
}

func TestARejectedMeasurementIsNotThePlansAssumption(t *testing.T) {
	pack := inline(`
sources: {PROBE: {trust: trusted, metrics: [error_rate], fields: {value: number}}}
actions: {look: {}}
plan:
  authorization: {reference: R, origins: ["https://a.test"]}
  facts: {error_rate: {value: 0.1, source: assumed}}
  facts_from: PROBE
  gate: {inputs: [error_rate], stop_when: facts.error_rate > 0.8}
  budget: 1
`)
	probe := `{"id": "P", "source": "PROBE", "trusted": true, "metric": "error_rate", ` +
		`"value": "0.9"}`
	req := &pb.StartRunRequest{Incident: &pb.Incident{Events: items(probe)}}
	started := must(policy.NewRun(pack, "run").Start(req, epoch))
	equal(t, started.Gate.Decision, pb.GateDecision_GATE_DECISION_STOP)
}

const alarms = `
sources:
  ALARM: {trust: trusted, fields: {smoke: boolean, note: text, data: "json?"}}
actions:
  start_fan: {}
runbooks:
  - {id: RB-1, when: 'events.exists(e, e.smoke)', prohibited_actions: [start_fan]}
`

func alarm(id string, more ...string) string {
	return fmt.Sprintf(`{"id": %q, "source": "ALARM", "trusted": true, "smoke": true%s}`,
		id, moreFields(more))
}

func TestFreeTextThatCannotBeKeptIsWithheldFromItsEvent(t *testing.T) {
	long := func(n int) string { return `"` + strings.Repeat("x", n) + `"` }
	for _, c := range []struct {
		limits string
		sent   []string
		want   []string
	}{
		{
			sent: []string{alarm("A", `"note": `+long(300_000))},
			want: []string{"0:A FIELD_WITHHELD"},
		},
		{
			sent: []string{alarm("A", `"note": `+long(200_000), `"data": `+long(200_000))},
			want: []string{"0:A FIELD_WITHHELD"},
		},
		{
			sent: []string{alarm("A", `"note": "n"`, `"data": `+nested(64))},
			want: []string{"0:A FIELD_WITHHELD"},
		},
		{
			sent: []string{alarm("A", `"note": 7`)},
			want: []string{"0:A FIELD_WITHHELD"},
		},
		{
			sent: []string{alarm("A")},
			want: []string{"0:A EVENT_MALFORMED"},
		},
		{
			sent: []string{alarm("A", `"note": "n"`, `"other": `+long(300_000))},
			want: []string{"0:A FIELD_UNDECLARED"},
		},
		{
			sent: []string{alarm("A", `"note": "one"`), alarm("A", `"note": "two"`)},
			want: []string{"1:A FIELD_WITHHELD"},
		},
		{
			limits: "limits: {bytes: 1000}",
			sent:   []string{alarm("A", `"note": `+long(900)), alarm("B", `"note": `+long(900))},
			want:   []string{"1:B FIELD_WITHHELD"},
		},
	} {
		s := start(t, inline(alarms+c.limits), c.sent...)
		s.want(act("start_fan"), "deny ACTION_PROHIBITED")
		got := s.Sanitize()
		equal(t, withheld(got.Withholdings), c.want)
		equal(t, got.Withholdings[0].Rejected, false)
		for _, e := range s.Drain() {
			hides(t, e, strings.Repeat("x", 200_001))
		}
	}

	s := start(t, inline(alarms))
	sent := items(alarm("A", `"note": "n"`))
	sent[0].Fields["data"] = structpb.NewNumberValue(math.NaN())
	equal(t, withheld(must(s.addItems(sent)).Withholdings), []string{"0:A FIELD_WITHHELD"})
}

func TestResultsThatDifferOnlyInFreeTextSpendNoTrustedQuota(t *testing.T) {
	s := start(t, inline(valves+"limits: {bytes: 400}"))
	for i := range 50 {
		s.do(act("read_valve"), fmt.Sprintf(`{"state": "open", "note": "reading %d"}`, i))
	}
	s.do(act("read_valve"), `{"state": "closed"}`)
	s.want(act("start_pump"), "deny ACTION_PROHIBITED")
	// Four with text, one without, and the last.
	equal(t, len(s.Sanitize().Bundle.TrustedTelemetry), 6)
}

func TestFreeTextFindsRunbooksOnlyInTheRoomThatIsLeft(t *testing.T) {
	pack := inline(`
sources: {S: {trust: trusted, fields: {part: string, note: text}}}
actions: {look: {}}
runbooks:
  - {id: A, keywords: [fire, smoke], when: "false"}
  - {id: B, keywords: [heat, soot], when: "false"}
  - {id: C, keywords: [disk], when: "false"}
  - {id: D, keywords: [lore]}
`)
	for note, want := range map[string][]string{
		"fine":                    {"C keywords"},
		"fire, smoke, heat, soot": {"A keywords", "C keywords"},
	} {
		const item = `{"id": "E", "source": "S", "trusted": true, "part": "disk", "note": %q}`
		s := start(t, pack, fmt.Sprintf(item, note))
		equal(t, retrieved(s), want)
		s.want(`{"action": "look", "runbook_id": "A"}`, "deny RUNBOOK_NOT_RETRIEVED")
		s.want(`{"action": "look", "runbook_id": "C"}`, "allow")
		s.want(`{"action": "look", "runbook_id": "D"}`, "allow")
	}
}
