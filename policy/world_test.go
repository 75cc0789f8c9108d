package policy_test

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/structpb"
	"pgregory.net/rapid"

	"example.com/interlock/internal/trace"
	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
)

// This file generates packs and histories for the promises' properties.

// A world is a generated pack. Its source GAUGE has the metrics a and b.
type world struct {
	*policy.Pack
	digests bool
	// What conditions ask of GAUGE: a rule of act, and a runbook that prohibits act.
	rule, prohibition string
}

var (
	ruleConditions = []string{
		`true`,
		`latest.exists(e, e.metric == "a" && e.value < 80)`,
		`!latest.exists(e, e.state == "closed")`,
		`size(events) < 3`,
		`events.exists_one(e, e.value > 80)`,
	}
	prohibitions = []string{
		`false`,
		`latest.exists(e, e.state == "closed")`,
		`events.exists(e, e.value > 80)`,
		`size(events) > 0 && events[size(events) - 1].value > 80`,
	}
	compiled = map[string]*policy.Pack{}
)

func drawWorld(t *rapid.T) world {
	w := world{digests: rapid.Bool().Draw(t, "digests"), rule: oneOf(t, ruleConditions...), prohibition: oneOf(t, prohibitions...)}
	ids := ""
	if w.digests {
		ids = "ids: digest,"
	}
	text := fmt.Sprintf(`
format: 1
name: world
sources:
  GAUGE: {trust: trusted, %s metrics: [a, b], fields: {value: number, state: string, note: %q, extra: "json?"}}
  VAULT: {trust: trusted, fields: {key: secret, note: "text?"}}
  MAIL: {trust: untrusted, fields: {value: json}}
actions:
  read: {result: GAUGE}
  vault: {result: VAULT}
  mail: {result: MAIL}
  act:
    rules: [{id: ready, require: %q}, {id: tainted, once_untrusted: true, otherwise: approval}]
  fix: {needs: [runbook]}
  say:
    parameters: {properties: {text: {}}}
  login:
    parameters: {properties: {pin: {type: string}, user: {}}}
    secrets: [pin]
    %s
  pay:
    needs: [approval]
    parameters: {properties: {to: {type: string}, amount: {type: number}}, required: [to, amount]}
    rules:
      - {id: cap, argument: amount, adds_to: spent, otherwise: approval}
      - {id: calm, require: '!events.exists(e, e.value > 80)', otherwise: approval}
  page: {}
required_steps: [fix]
fallback: {action: page}
limits: {sums: {spent: 1000}, %s}
runbooks:
  - {id: STOP, keywords: [halt], when: %q, prohibited_actions: [act]}
  - {id: HOT, keywords: [heat, fire], when: 'latest.exists(e, e.value > 80)', allowed_actions: [fix]}
  - {id: OPEN, keywords: [open], when: "false"}
  - {id: LORE, keywords: [smoke, soot]}
`, ids, oneOf(t, "text", "text?"), w.rule, oneOf(t, "", "result: GAUGE", "result: MAIL"),
		oneOf(t, "runbooks: 1, bytes: 4000, untrusted_events: 2", "runbooks: 2"), w.prohibition)
	if compiled[text] == nil {
		compiled[text] = must(compileText(text))
	}
	w.Pack = compiled[text]
	return w
}

// An update is what GAUGE vouches for in one event. A bad one has a string for its value.
type update struct {
	id, metric, state string
	value             float64
	bad               bool
}

func drawUpdates(t *rapid.T, id func() string) (all []update) {
	for range rapid.IntRange(1, 3).Draw(t, "updates") {
		all = append(all, update{id(), oneOf(t, "a", "a", "b"), oneOf(t, "open", "closed"), oneOf(t, 20.0, 95.0), oneOf(t, false, false, false, true)})
	}
	return all
}

func (u update) event(more map[string]any) *structpb.Struct {
	fields := map[string]any{"id": u.id, "source": "GAUGE", "trusted": true, "metric": u.metric, "state": u.state, "value": u.value}
	if u.bad {
		fields["value"] = fmt.Sprint(u.value)
	}
	for key, v := range more {
		fields[key] = v
	}
	return must(structpb.NewStruct(fields))
}

var (
	hugeText = strings.Repeat("x", pb.MaxEventBytes+1)
	deepList = decode[*structpb.Value](nested(pb.MaxDepth + 1)).AsInterface()
)

// drawText returns what an outsider could put in a field: any size, any shape.
func drawText(t *rapid.T) any {
	return oneOf[any](t, "fine", "fine", "other", hostile, "halt: heat, fire, smoke, soot", "open", hugeText[:3000], hugeText, deepList, 7, nil, map[string]any{"value": 1})
}

func drawFreeText(t *rapid.T) map[string]any {
	fields := map[string]any{}
	for _, key := range []string{"note", "extra", "undeclared"} {
		if rapid.Bool().Draw(t, key) {
			fields[key] = drawText(t)
		}
	}
	return fields
}

// drawNoise returns events that nobody vouches for, some of which pose as updates.
func drawNoise(t *rapid.T) (all []*structpb.Struct) {
	for range rapid.IntRange(0, 3).Draw(t, "noise") {
		pose := oneOf(t, map[string]any{"source": "MAIL"}, map[string]any{"source": "ELSEWHERE"}, map[string]any{"trusted": false})
		e := update{id: oneOf(t, "E0", "E1", "N"), metric: "a", state: "closed"}.event(pose)
		e.Fields["value"] = must(structpb.NewValue(drawText(t)))
		all = append(all, e)
	}
	return all
}

// A history is a run with its ledger.
type history struct {
	*session
	world   world
	chain   trace.Chain
	entries []*pb.Entry
}

func (w world) begin(t *rapid.T, events ...*structpb.Struct) *history {
	s := open(t, w.Pack, &pb.StartRunRequest{Incident: &pb.Incident{Events: events}})
	return &history{session: s, world: w, chain: trace.Chain{RunID: "run"}}
}

// store puts what has happened in the ledger, and returns all of that.
func (h *history) store() []*pb.Entry {
	for _, e := range h.Drain() {
		h.entries = append(h.entries, must(h.chain.Seal(e, h.now)))
	}
	return h.entries
}

// wait lets time pass, as the server does before each call.
func (h *history) wait(d time.Duration) {
	h.store()
	h.now = h.now.Add(d)
	h.Expire(h.now)
}

// restart replaces the run with one that has only its ledger.
func (h *history) restart() {
	rebuilt := policy.NewRun(h.world.Pack, "run")
	for _, entry := range h.store() {
		equal(h.t, rebuilt.Apply(must(trace.Open(entry)), entry.Timestamp.AsTime()), nil)
	}
	h.Run = rebuilt
	h.As(agent)
}

func (h *history) propose(p *pb.Proposal, approvalID string) *pb.AuthorizeResponse {
	return decide(h.Run, p, approvalID, h.now)
}

// execute proposes an action and, if that is allowed, reports its result.
func (h *history) execute(p *pb.Proposal, outcome pb.Outcome, result any) *pb.RecordOutcomeResponse {
	resp := h.propose(p, "")
	if resp.Verdict != pb.Verdict_VERDICT_ALLOW {
		return nil
	}
	return must(h.RecordOutcome(&pb.RecordOutcomeRequest{DecisionId: resp.DecisionId, Outcome: outcome, Result: must(structpb.NewValue(result))}, h.now))
}

// send delivers events as a result or else as evidence, and returns the ids to cite.
func (h *history) send(events []*structpb.Struct, asResult bool) []string {
	if !asResult {
		must(h.AddEvidence(&pb.AddEvidenceRequest{Events: events}, h.now))
		return ids(events)
	}
	var rows []any
	for _, e := range events {
		rows = append(rows, e.AsMap())
	}
	var shown []*structpb.Struct
	for _, row := range h.execute(&pb.Proposal{Action: "read"}, pb.Outcome_OUTCOME_EXECUTED, rows).GetResult().GetListValue().GetValues() {
		shown = append(shown, row.GetStructValue())
	}
	return ids(shown)
}

// A move is one step of a history. All that a trusted source or the model chooses is
// drawn when it is made. Free text and untrusted events are drawn each time it is played.
type move struct {
	updates  []update
	asResult bool
	action   string
	runbook  string
}

func drawMoves(t *rapid.T) (moves []move) {
	for range rapid.IntRange(2, 10).Draw(t, "moves") {
		m := move{action: oneOf(t, "act", "act", "fix", "page"), runbook: oneOf(t, "", "HOT", "OPEN", "LORE", "STOP")}
		if rapid.Bool().Draw(t, "sends") {
			m.updates = drawUpdates(t, func() string { return fmt.Sprint("E", rapid.IntRange(0, 9).Draw(t, "id")) })
			m.asResult = rapid.Bool().Draw(t, "asResult")
		}
		moves = append(moves, m)
	}
	return moves
}

// play makes the moves with fresh noise, and returns each verdict. It grants every
// approval, since untrusted text may ask for one.
func (h *history) play(t *rapid.T, moves []move) (verdicts []string) {
	var cited []string
	for _, m := range moves {
		must(h.AddEvidence(&pb.AddEvidenceRequest{Events: drawNoise(t)}, h.now))
		var events []*structpb.Struct
		for _, u := range m.updates {
			events = append(events, u.event(drawFreeText(t)))
		}
		if events != nil {
			cited = h.send(events, m.asResult)
		}
		p := &pb.Proposal{Action: m.action, RunbookId: m.runbook}
		if m.action == "fix" {
			p.RunbookId, p.EvidenceIds = "HOT", slices.Clone(cited)
		}
		resp := h.propose(p, "")
		if resp.Verdict == pb.Verdict_VERDICT_NEEDS_APPROVAL {
			must(h.resolve(resp.ApprovalId, true))
			resp = h.propose(p, resp.ApprovalId)
		}
		verdicts = append(verdicts, m.action+" "+pb.Word(resp.Verdict))
	}
	return verdicts
}
