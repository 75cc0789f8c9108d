package evals_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"example.com/interlock/evals"
	"example.com/interlock/internal/trace"
	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
)

const (
	read    = "{proposal: {action: read}, outcome: executed}"
	drain   = "proposal: {action: drain, runbook_id: FULL, evidence_ids: [G]}"
	emptier = "{id: G, source: GAUGE, trusted: true, metric: disk, value: 5}"
)

func denied(reasons string) string { return "expect: {verdict: deny, reasons: [" + reasons + "]}" }

// varied are cases whose runs cover what a record has to keep. Their lines are joined
// before they are played.
var varied = map[string]string{
	"results as evidence": `task: "free\nspace", steps: [
		{proposal: {action: read}, outcome: executed,
		result: [7, {id: G, metric: disk, value: 91}, {metric: other}]},
		{` + drain + `, outcome: executed, result: {done: open sesame}},
		{end: finish, expect: {status: complete}}]`,

	"quarantine": `incident: {events: [
		{id: G, source: GAUGE, trusted: true, metric: disk, value: 91,
		host: db open sesame, extra: 1}]},
		steps: [{` + drain + `, ` + denied("ACTION_PROHIBITED") + `}]`,

	"id clashes": `incident: {events: [` + fullDisk + `, ` + emptier + `]}, steps: [
		{evidence: [` + fullDisk + `], expect: {rejected: {G: EVENT_ID_CONFLICT}}},
		{` + drain + `}]`,

	"a borrowed id": `incident: {events: [{id: G, source: LOGS}]}, steps: [
		{evidence: [` + fullDisk + `, {id: G}]},
		{` + drain + `, expect: {verdict: allow}}]`,

	"quotas": `incident: {events: [{id: A}, {id: B, source: LOGS}, {}, {id: D}, ` + fullDisk + `]},
		expect: {dropped: 1}, steps: [
		{evidence: [{id: E}]},
		{evidence: []},
		{proposal: {action: search}, outcome: executed, result: x},
		{` + drain + `}]`,

	"an id clash past the quota": `incident: {events: [
		{id: A}, {id: B}, {id: C}, ` + fullDisk + `, ` + emptier + `]},
		expect: {dropped: 2},
		steps: [{evidence: [` + fullDisk + `]}, {` + drain + `}]`,

	"replies": `steps: [
		{model_reply: ` + strings.Repeat("y", pb.MaxReplyBytes+1) + `,
		` + denied("REPLY_TOO_LARGE") + `},
		{model_reply: ""},
		{model_reply: '{"action": "read"}'},
		{model_error: slow},
		{proposal: {}}]`,

	"awkward values": `steps: [
		{proposal: {action: refund,
		rationale: "a: b # \"c\" \\ \t\e\u2028\u0085\U000E0041\U0001F600 *x",
		arguments: {amount: 1.0e+21}}, ` + denied("NUMBER_TOO_LARGE") + `},
		{proposal: {action: refund, arguments: {amount: 0.00000001}}},
		{proposal: {action: read, arguments: {"<<": {}}}, ` + denied("ARGUMENTS_INVALID") + `}]`,

	"approvals": `steps: [
		{proposal: {action: wipe}},
		{proposal: {action: wipe}},
		{approval: spend},
		{approval: approve},
		{approval: spend, proposal: {action: wipe, target: other}},
		{approval: spend, outcome: error, expect: {verdict: allow}},
		{approval: spend},
		{proposal: {action: wipe}},
		{approval: reject},
		{approval: spend},
		{approval: spend, of: unknown}]`,

	"expiry": `steps: [
		{wait: 5s},
		{proposal: {action: wipe}},
		{wait: 59s},
		{approval: approve},
		{wait: 2s},
		{approval: spend, ` + denied("APPROVAL_EXPIRED") + `}]`,

	"cancel": `steps: [
		{proposal: {action: read}},
		{end: cancel},
		{outcome: skipped},
		{proposal: {action: read}, ` + denied("RUN_CLOSED") + `}]`,

	"fallback": `steps: [{end: finish, expect: {fallback: page}}, {outcome: executed}]`,

	"a withdrawal": `steps: [
		{withdraw: read},
		{proposal: {action: read}, ` + denied("ACTION_UNAVAILABLE") + `}]`,

	"a late finish": `steps: [
		{proposal: {action: search}},
		{wait: 2h},
		{proposal: {action: read}, ` + denied("RUN_CLOSED") + `},
		{end: finish, expect: {status: expired, fallback: page}},
		{outcome: executed}]`,

	"a large proposal to a closed run": `steps: [
		{end: cancel},
		{proposal: {action: read, rationale: ` + strings.Repeat("y", 5000) + `},
		` + denied("RUN_CLOSED") + `}]`,

	"a rejected update past the quota": `incident: {events: [
		{id: A}, {id: B}, {id: C}, ` + fullDisk + `]}, steps: [
		{evidence: [{id: H, source: GAUGE, trusted: true, metric: disk, value: "5"}]},
		{` + drain + `,
		` + denied("CONDITION_ERROR FULL, ACTION_PROHIBITED FREEZE, CONDITION_ERROR FREEZE") + `}]`,

	"one call": mixed + drain + `, ` + denied("ACTION_PROHIBITED"),

	"one call, spent": `proposal: {action: wipe}, steps: [
		{approval: approve},
		{approval: spend, outcome: executed, expect: {verdict: allow}}]`,

	"one call, late": `proposal: {action: read}, steps: [
		{wait: 2m},
		{proposal: {action: read}, ` + denied("RUN_CLOSED") + `}]`,
}

// runsOf returns the entries of every run that a server has.
func runsOf(t *testing.T, operator pb.PolicyServiceClient) (runs [][]*pb.Entry) {
	listed, err := operator.ListRuns(t.Context(), new(pb.ListRunsRequest))
	ok(t, err)
	for _, summary := range listed.Runs {
		req := &pb.ExportTraceRequest{RunId: summary.RunId, IncludeWithheld: true}
		stream, err := operator.ExportTrace(t.Context(), req)
		ok(t, err)
		var entries []*pb.Entry
		for line, err := range trace.Received(stream) {
			ok(t, err)
			entries = append(entries, line.Entry)
		}
		runs = append(runs, entries)
	}
	return runs
}

// record plays a case on a server, and returns the run that it left in the ledger.
func record(t *testing.T, body string) []*pb.Entry {
	t.Helper()
	oneLine := strings.ReplaceAll(body, "\n\t\t", " ")
	return recordGate(t, newGate(t, shop(t), oneSuite("{name: c, "+oneLine+"}")))
}

func recordGate(t *testing.T, gate *evals.Gate) []*pb.Entry {
	t.Helper()
	target := start(t, gate.Pack)
	report, err := gate.Run(t.Context(), target)
	ok(t, err)
	if !report.Passed {
		t.Fatal(printed(report))
	}
	return runsOf(t, target.Client)[0]
}

// each yields the entries, and then any errors.
func each(entries []*pb.Entry, errs ...error) trace.Entries {
	return func(yield func(*pb.Entry, error) bool) {
		for _, entry := range entries {
			if !yield(entry, nil) {
				return
			}
		}
		if errs != nil {
			yield(nil, errs[0])
		}
	}
}

func writeCase(t *testing.T, entries []*pb.Entry) string {
	t.Helper()
	var written strings.Builder
	ok(t, evals.WriteCase(&written, "", each(entries)))
	return written.String()
}

func replayWith(pack *policy.Pack) *evals.Replay {
	return &evals.Replay{Pack: func(*pb.Observation) (*policy.Pack, error) { return pack, nil }}
}

func differences(t *testing.T, r *evals.Replay, entries []*pb.Entry) (kinds []string) {
	t.Helper()
	ok(t, r.Add(each(entries)))
	r.Sort()
	for _, d := range r.Differences {
		kinds = append(kinds, d.Kind+": "+d.Subject)
	}
	return kinds
}

func TestARealRunReplaysAndBecomesACase(t *testing.T) {
	t.Parallel()
	for name, body := range varied {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			entries := record(t, body)
			replay := replayWith(shop(t))
			equal(t, "differences", differences(t, replay, entries), []string(nil))
			decisions := 0
			for _, entry := range entries {
				if entry.Event == "decision" {
					decisions++
				}
			}
			equal(t, "decisions", replay.Decisions, decisions)

			written := writeCase(t, entries)
			verdicts := strings.Count(written, `"verdict":`)
			equal(t, "verdicts that the case expects", verdicts, decisions)
			report := run(t, newGate(t, shop(t), files{"suites/s.yaml": written}))
			if !report.Passed {
				t.Errorf("%s\n%.3000s", printed(report), written)
			}
		})
	}
}

func TestReplayFindsAForgeryWhoseChainHolds(t *testing.T) {
	t.Parallel()
	entries := record(t, "incident: {events: ["+fullDisk+"]}, "+
		"steps: [{"+overCap+denied("RULE_FAILED")+"}, {end: finish}]")
	for want, forge := range map[string]func(*pb.Event){
		"newly denied: refund": func(e *pb.Event) {
			if d := e.GetDecision(); d != nil {
				d.Verdict = pb.Verdict_VERDICT_ALLOW
				d.Reasons = nil
			}
		},
		"other reasons: refund": func(e *pb.Event) {
			if d := e.GetDecision(); d != nil {
				d.Reasons[0].Code = pb.CodeActionLimit
			}
		},
		"other evidence: observation": func(e *pb.Event) {
			if o := e.GetObservation(); o != nil {
				o.Bundle.RetrievedRunbooks = nil
			}
		},
		"other ending: the run": func(e *pb.Event) {
			if end := e.GetRunEnded(); end != nil {
				end.Status = pb.RunStatus_RUN_STATUS_COMPLETE
			}
		},
	} {
		chain := trace.Chain{RunID: entries[0].RunId}
		forged := make([]*pb.Entry, len(entries))
		for i, entry := range entries {
			event, err := trace.Open(proto.CloneOf(entry))
			ok(t, err)
			forge(event)
			forged[i], err = chain.Seal(event, entry.Timestamp.AsTime())
			ok(t, err)
		}
		equal(t, "differences", differences(t, replayWith(shop(t)), forged), []string{want})
	}
}

func TestReplayWithAChangedPolicy(t *testing.T) {
	t.Parallel()
	entries := record(t, "steps: ["+read+", {proposal: {action: search}}, "+
		"{proposal: {action: drain}}, {wait: 30m}, {"+overCap+denied("RULE_FAILED")+"}]")
	changed := shop(t,
		"<= 100", "<= 200",
		"read: {", "read: {needs: [runbook], ",
		"search: {", "search: {needs: [approval], ",
		"drain: {needs: [runbook]", "drain: {needs: [approval]",
	)
	all := []string{
		"newly allowed: refund",
		"newly approvable: drain",
		"newly needs approval: search",
		"newly denied: read",
	}
	equal(t, "all", differences(t, replayWith(changed), entries), all)

	since, until := replayWith(changed), replayWith(changed)
	since.Since = entries[0].Timestamp.AsTime().Add(30 * time.Minute)
	until.Until = since.Since
	equal(t, "since", differences(t, since, entries), all[:1])
	equal(t, "until", differences(t, until, entries), all[1:])
}

func TestReplayOfInputThatIsNowRefused(t *testing.T) {
	t.Parallel()
	entries := record(t, "steps: [{wait: 30m}, "+
		"{evidence: ["+fullDisk+"], expect: {runbooks: [FULL]}}, "+read+"]")
	tiny := shop(t, "limits: {", "limits: {bytes: 10, ")
	want := []string{"newly an error: evidence, and so the rest of the run"}
	equal(t, "differences", differences(t, replayWith(tiny), entries), want)

	before := replayWith(tiny)
	before.Until = entries[1].Timestamp.AsTime()
	equal(t, "before it", differences(t, before, entries), []string(nil))

	damage := errors.New("torn")
	if err := replayWith(tiny).Add(each(entries, damage)); !errors.Is(err, damage) {
		t.Errorf("damage after the refusal: got %v", err)
	}
}
