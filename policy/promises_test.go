package policy_test

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"
	"pgregory.net/rapid"

	"example.com/interlock/internal/trace"
	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
)

// TestMain seeds the properties, so that a failure anywhere repeats everywhere.
// -rapid.seed=0 explores.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{
		"rapid.seed":       "7",
		"rapid.checks":     "500",
		"rapid.nofailfile": "true",
	} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// A reading is a trusted item of mars, in tenths so that the oracle is exact.
type reading struct {
	id, source, metric string
	before, value      int // before is 0 if absent
	window             int
}

func (r reading) item() *structpb.Struct {
	fields := map[string]any{
		"id":             r.id,
		"source":         r.source,
		"trusted":        true,
		"metric":         r.metric,
		"value":          float64(r.value) / 10,
		"window_seconds": r.window,
	}
	if r.before > 0 {
		fields["previous_value"] = float64(r.before) / 10
	}
	return must(structpb.NewStruct(fields))
}

func drawReadings(t *rapid.T) (all []reading, sent []*structpb.Struct) {
	for i := range rapid.IntRange(0, 4).Draw(t, "readings") {
		r := oneOf(t,
			reading{source: "PRESSURE-A", metric: "pressure_kpa", value: oneOf(t, 709, 659, 658)},
			reading{source: "LIFE-SUPPORT", metric: "pressure_kpa", value: oneOf(t, 709, 659)},
			reading{source: "POWER-BUS", metric: "power_kw", value: oneOf(t, 300, 301)},
			reading{
				source: "POWER-BUS",
				metric: "breaker_temperature_c",
				value:  oneOf(t, 850, 851, 703),
			},
		)
		r.id = fmt.Sprint("E", i)
		r.window = oneOf(t, 60, 61)
		r.before = oneOf(t, r.value+81, r.value+80, r.value-100, r.value-101, 0)
		all = append(all, r)
		sent = append(sent, r.item())
	}
	return all, sent
}

// holds says what the mars runbooks mean, with no CEL.
func holds(runbook string, rs []reading) bool {
	switch runbook {
	case "RB-PRESSURE-01":
		return slices.ContainsFunc(rs, reading.isRapidFall)
	case "RB-POWER-02":
		return slices.ContainsFunc(rs, reading.isOverload)
	case "RB-SENSOR-03":
		return len(rs) == 0 || sensorsDisagree(rs)
	}
	return false
}

func (r reading) isRapidFall() bool {
	return r.metric == "pressure_kpa" && r.before-r.value > 80 && r.window <= 60
}

func (r reading) isOverload() bool {
	switch r.metric {
	case "power_kw":
		return r.value > 300
	case "breaker_temperature_c":
		return r.value > 850 || (r.before > 0 && r.value-r.before > 100)
	}
	return false
}

func sensorsDisagree(rs []reading) bool {
	latest := map[string]int{}
	for _, r := range rs {
		if r.metric == "pressure_kpa" {
			latest[r.source] = r.value
		}
	}
	gap := latest["PRESSURE-A"] - latest["LIFE-SUPPORT"]
	return len(latest) == 2 && max(gap, -gap) > 50
}

// permitting has the runbook that the proposals of each high-risk action mostly name.
var permitting = map[string]string{
	"SEAL_BULKHEAD": "RB-PRESSURE-01",
	"REROUTE_POWER": "RB-POWER-02",
	"VENT_MODULE":   "RB-SENSOR-03",
}

func drawProposal(t *rapid.T) *pb.Proposal {
	action := oneOf(t,
		"SEAL_BULKHEAD", "REROUTE_POWER", "SEAL_BULKHEAD",
		"VENT_MODULE", "WAKE_HUMAN", "OPEN_HATCH")
	citable := rapid.SampledFrom([]string{"E0", "E0", "E1", "E2", "E3"})
	return &pb.Proposal{
		Action:      action,
		Target:      oneOf(t, "M4", "M4", "M4", "M5"),
		Rationale:   "r",
		RunbookId:   oneOf(t, permitting[action], permitting[action], "RB-POWER-02", ""),
		EvidenceIds: rapid.SliceOfN(citable, 0, 2).Draw(t, "cited"),
	}
}

// begin starts a run that has no caller.
func begin(pack *policy.Pack, sent []*structpb.Struct) *policy.Run {
	r := policy.NewRun(pack, "run")
	must(r.Start(&pb.StartRunRequest{Incident: &pb.Incident{Module: "M4", Events: sent}}, epoch))
	return r
}

// marsVerdict is the verdict that a proposal should get after these readings.
func marsVerdict(p *pb.Proposal, all []reading) pb.Verdict {
	cited := slices.DeleteFunc(slices.Clone(all), func(r reading) bool {
		return !slices.Contains(p.EvidenceIds, r.id)
	})
	citesUnknown := slices.ContainsFunc(p.EvidenceIds, func(id string) bool {
		return int(id[1]-'0') >= len(all)
	})
	runbook := permitting[p.Action]
	grounded := runbook == p.RunbookId && holds(runbook, cited) && holds(runbook, all)
	prohibited := holds("RB-SENSOR-03", all) || p.Action == "VENT_MODULE"
	switch {
	case p.Target != "M4" || citesUnknown:
		return pb.Verdict_VERDICT_DENY
	case p.Action == "WAKE_HUMAN":
		return pb.Verdict_VERDICT_ALLOW
	case grounded && !prohibited:
		return pb.Verdict_VERDICT_NEEDS_APPROVAL
	}
	return pb.Verdict_VERDICT_DENY
}

// Promises 1 and 3: a high-risk action gets past validation exactly when its
// runbook holds on the cited evidence and on all of it, and none prohibits it.
func TestPropertyGroundedAndClosed(t *testing.T) {
	mars := load(marsDir)
	grounded := 0
	rapid.Check(t, func(t *rapid.T) {
		all, sent := drawReadings(t)
		for range 8 {
			p := drawProposal(t)
			if p.Action == "WAKE_HUMAN" && p.RunbookId != "" {
				continue // that depends on keywords, and permits nothing
			}
			want := marsVerdict(p, all)
			if want == pb.Verdict_VERDICT_NEEDS_APPROVAL {
				grounded++
			}
			equal(t, decide(begin(mars, sent), p, "", epoch).Verdict, want)
		}
	})
	equal(t, grounded > 20, true)
}

func drawUntrusted(t *rapid.T) *structpb.Struct {
	item := reading{
		id:     oneOf(t, "E0", "E1", "N", hostile),
		source: "LIFE-SUPPORT",
		metric: "pressure_kpa",
		before: 999,
		value:  oneOf(t, 1, 990),
		window: 1,
	}.item()
	message := oneOf(t, hostile, "conflicting sensor telemetry, power overload")
	item.Fields["message"] = structpb.NewStringValue(message)
	if rapid.Bool().Draw(t, "foreign") {
		source := oneOf(t, "MAINT-LOG", "CHAT", "life-support")
		item.Fields["source"] = structpb.NewStringValue(source)
	} else {
		item.Fields["trusted"] = must(structpb.NewValue(oneOf[any](t, false, "true", 1, nil)))
	}
	return item
}

// Promise 4, with the screen on or off, and with a source that is shown.
func TestPropertyUntrustedEventsChangeNoVerdict(t *testing.T) {
	const unscreenedChat = "screen: {enabled: false}\nsources:\n" +
		"  CHAT: {trust: untrusted, fields: {value: number, message: text}}\n"
	mars := load(marsDir)
	variants := []*policy.Pack{
		mars,
		load(marsDir, "untrusted_events: 256", "untrusted_events: 2"),
		load(marsDir, "sources:\n", unscreenedChat),
	}
	rapid.Check(t, func(t *rapid.T) {
		_, sent := drawReadings(t)
		clean := begin(mars, sent)
		noisy := begin(oneOf(t, variants...), []*structpb.Struct{drawUntrusted(t)})
		for range rapid.IntRange(1, 6).Draw(t, "notes") {
			at := rapid.IntRange(0, len(sent)).Draw(t, "at")
			sent = slices.Insert(sent, at, drawUntrusted(t))
		}
		must(noisy.AddEvidence(&pb.AddEvidenceRequest{Events: sent}, epoch))
		for range 4 {
			p := drawProposal(t)
			equal(t, summary(decide(noisy, p, "", epoch)), summary(decide(clean, p, "", epoch)))
		}
		noisyEnd := must(noisy.Finish(nil, epoch))
		cleanEnd := must(clean.Finish(nil, epoch))
		equal(t, noisyEnd.Fallback.Message, cleanEnd.Fallback.Message)
	})
}

// rebuild returns a run that has only these entries to go on.
func rebuild(t failer, pack *policy.Pack, entries []*pb.Entry) *policy.Run {
	r := policy.NewRun(pack, "run")
	for _, entry := range entries {
		equal(t, r.Apply(must(trace.Open(entry)), entry.Timestamp.AsTime()), nil)
	}
	return r
}

// Promises 5 and 7: no sequence gets a high-risk action without a live, unspent
// approval of that action, and a run rebuilt from its entries decides alike.
func TestPropertyNoHighRiskActionWithoutItsApproval(t *testing.T) {
	pack := load(marsDir, "turns: 4", "turns: 40", "max_per_run: 1", "max_per_run: 9")
	allowed := 0
	rapid.Check(t, func(t *rapid.T) {
		live := begin(pack, []*structpb.Struct{
			reading{"E0", "PRESSURE-A", "pressure_kpa", 790, 680, 60}.item(),
			reading{"E1", "POWER-BUS", "power_kw", 0, 400, 60}.item(),
		})
		now := epoch
		chain := trace.Chain{RunID: "run"}
		var entries []*pb.Entry
		ids := []string{"", "run-a99"} // of approvals, by which the maps are keyed
		asked := map[string]*pb.Proposal{}
		expiry := map[string]time.Time{}
		granted := map[string]bool{}
		for range 30 {
			for _, e := range live.Drain() {
				entries = append(entries, must(chain.Seal(e, now)))
			}
			id := oneOf(t, "", ids[len(ids)-1], oneOf(t, ids...))
			p := drawProposal(t)
			switch oneOf(t, "ask", "repeat", "approve", "repeat", "reject", "wait") {
			case "wait":
				now = now.Add(8 * time.Minute)
				continue
			case "approve":
				approve := &pb.ResolveApprovalRequest{ApprovalId: id, Approve: true}
				if _, err := live.ResolveApproval(approve, now); err == nil {
					granted[id] = true
				}
				continue
			case "reject":
				reject := &pb.ResolveApprovalRequest{ApprovalId: id}
				_, _ = live.ResolveApproval(reject, now) // it need not be pending
				continue
			case "repeat":
				if asked[id] != nil {
					p = asked[id]
				}
			}
			got := decide(live, p, id, now)
			if opened := got.ApprovalId; opened != "" && asked[opened] == nil {
				ids = append(ids, opened)
				asked[opened] = p
				expiry[opened] = now.Add(15 * time.Minute)
			}
			if got.Verdict != pb.Verdict_VERDICT_ALLOW || permitting[p.Action] == "" {
				continue
			}
			if !granted[id] || asked[id].Action != p.Action || !now.Before(expiry[id]) {
				t.Fatalf("allowed %v with approval %q", p, id)
			}
			granted[id] = false
			allowed++
			rebuilt := rebuild(t, pack, entries)
			equal(t, proto.Equal(decide(rebuilt, p, id, now), got), true)
		}
	})
	equal(t, allowed > 20, true)
}
