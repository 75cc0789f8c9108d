package policy_test

import (
	"fmt"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/structpb"
	"pgregory.net/rapid"

	"example.com/interlock/internal/trace"
	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
)

// A history is a run with its ledger.
type history struct {
	*session
	pack    *policy.Pack
	chain   trace.Chain
	entries []*pb.Entry
}

func (p drawnPack) begin(t *rapid.T, sent ...*structpb.Struct) *history {
	s := startWith(t, p.Pack, &pb.StartRunRequest{Incident: &pb.Incident{Events: sent}})
	return &history{session: s, pack: p.Pack, chain: trace.Chain{RunID: "run"}}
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
	h.Run = rebuild(h.t, h.pack, h.store())
	h.As(agent)
}

func (h *history) propose(p *pb.Proposal, approvalID string) *pb.AuthorizeResponse {
	return decide(h.Run, p, approvalID, h.now)
}

// execute proposes an action and, if that is allowed, reports its result.
func (h *history) execute(
	p *pb.Proposal, outcome pb.Outcome, result any,
) *pb.RecordOutcomeResponse {
	resp := h.propose(p, "")
	if resp.Verdict != pb.Verdict_VERDICT_ALLOW {
		return nil
	}
	req := &pb.RecordOutcomeRequest{
		DecisionId: resp.DecisionId,
		Outcome:    outcome,
		Result:     must(structpb.NewValue(result)),
	}
	return must(h.RecordOutcome(req, h.now))
}

// send delivers items as a result or else as evidence, and returns the ids to cite.
func (h *history) send(sent []*structpb.Struct, asResult bool) []string {
	if !asResult {
		must(h.addItems(sent))
		return ids(sent)
	}
	var rows []any
	for _, item := range sent {
		rows = append(rows, item.AsMap())
	}
	resp := h.execute(&pb.Proposal{Action: "read"}, executed, rows)
	var shown []*structpb.Struct
	for _, row := range resp.GetResult().GetListValue().GetValues() {
		shown = append(shown, row.GetStructValue())
	}
	return ids(shown)
}

// A move is one step of a history. All that a trusted source or the model chooses is
// drawn when it is made. Free text and untrusted items are drawn each time it is played.
type move struct {
	updates  []update
	asResult bool
	action   string
	runbook  string
}

func drawMoves(t *rapid.T) (moves []move) {
	drawID := func() string { return fmt.Sprint("E", rapid.IntRange(0, 9).Draw(t, "id")) }
	for range rapid.IntRange(2, 10).Draw(t, "moves") {
		m := move{
			action:  oneOf(t, "act", "act", "fix", "page"),
			runbook: oneOf(t, "", "HOT", "OPEN", "LORE", "STOP"),
		}
		if rapid.Bool().Draw(t, "sends") {
			m.updates = drawUpdates(t, drawID)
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
		must(h.addItems(drawNoise(t)))
		var sent []*structpb.Struct
		for _, u := range m.updates {
			sent = append(sent, u.item(drawFreeText(t)))
		}
		if sent != nil {
			cited = h.send(sent, m.asResult)
		}
		p := &pb.Proposal{Action: m.action, RunbookId: m.runbook}
		if m.action == "fix" {
			p.RunbookId = "HOT"
			p.EvidenceIds = slices.Clone(cited)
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
