package policy_test

import (
	"fmt"
	"testing"
	"time"

	"pgregory.net/rapid"

	"example.com/interlock/internal/trace"
	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
)

const resumedPack = `
limits: {approval_lifetime: 10m}
actions:
  pay:
    parameters: {properties: {amount: {type: number}}}
    max_per_run: 3
    rules:
      - {id: large, require: args.amount <= 100, otherwise: approval}
      - {id: wary, require: '!("wary" in labels)', otherwise: approval}
  warn: {labels: [wary]}
`

// A hostCall is what a host knows of one of its calls.
type hostCall struct {
	amount   int
	running  string // the ALLOW that it has not reported
	hasRun   bool   // whether its tool was entered, and did not hand control back
	waitsFor string // an approval
}

// A resumingHost makes its calls again and again, in the runs under one key.
type resumingHost struct {
	*history
	calls  map[string]*hostCall
	counts int // of the ALLOWs in this run that continue no other
	met    tally
}

func (h *resumingHost) ask(t *rapid.T, id string) {
	c := h.calls[id]
	waited, _ := h.Approval(c.waitsFor, h.now)
	input := &pb.AuthorizeRequest_Proposal{Proposal: decode[*pb.Proposal](amountOf(c.amount))}
	resp := must(h.Authorize(&pb.AuthorizeRequest{CallId: id, Input: input}, h.now))
	h.met[summary(resp)]++
	if resp.ApprovalGranted && resp.ApprovalId == waited.GetApprovalId() {
		t.Fatalf("%s still waits for an approval that is granted", id)
	}
	c.waitsFor = resp.ApprovalId
	if resp.Verdict != pb.Verdict_VERDICT_ALLOW {
		return
	}
	if c.hasRun {
		t.Fatalf("%s was allowed again", id)
	}
	c.running, c.hasRun = resp.DecisionId, true
	entries := h.store()
	if must(trace.Open(entries[len(entries)-1])).GetDecision().Continues != "" {
		h.met["continued"]++
		return
	}
	h.counts++
	if h.counts > 3 {
		t.Fatalf("%s passed max_per_run", id)
	}
}

func (h *resumingHost) end(c *hostCall, outcome pb.Outcome) {
	if c.running != "" {
		must(h.report(c.running, outcome, ""))
		c.running, c.hasRun = "", outcome == executed || outcome == errored
	}
}

// checkReplay checks that each decision of the run comes out the same from its ledger.
func (h *resumingHost) checkReplay(t *rapid.T) {
	account := func(d *pb.Decision) string { return fmt.Sprint(summary(d), d.GetTurn(), d.GetContinues()) }
	again := policy.NewRun(h.pack, "run")
	for _, entry := range h.store() {
		was := must(trace.Open(entry))
		now := must(again.Replay(was, entry.Timestamp.AsTime()))
		equal(t, account(now.GetDecision()), account(was.GetDecision()))
	}
}

// startNextRun loses the outcomes that are owed.
func (h *resumingHost) startNextRun() {
	h.Supersede(h.now)
	legacy := h.Legacy(h.now)
	h.Run, h.chain, h.entries, h.counts = policy.NewRun(h.pack, "run"), trace.Chain{RunID: "run"}, nil, 0
	h.As(agent)
	must(h.StartAfter(legacy, &pb.StartRunRequest{Key: "chat"}, h.now))
	for _, c := range h.calls {
		c.running, c.waitsFor = "", ""
	}
}

// However a host repeats its calls, none runs twice or past a limit, none goes on waiting for what
// is granted, and every decision replays.
func TestPropertyACallWithAnIDRunsOnce(t *testing.T) {
	pack := inline(resumedPack)
	steps := []string{
		"ask", "ask", "ask", "ask", "ask", "approve", "approve", "approve", "end", "end",
		"reject", "edit", "warn", "wait", "restart", "next run",
	}
	met := tally{}
	rapid.Check(t, func(t *rapid.T) {
		s := startWith(t, pack, &pb.StartRunRequest{Key: "chat"})
		h := &resumingHost{
			history: &history{session: s, pack: pack, chain: trace.Chain{RunID: "run"}},
			met:     met,
			calls: map[string]*hostCall{
				"a": {amount: 500}, "b": {amount: 500}, "c": {amount: 5}, "d": {amount: 5},
			},
		}
		for range 50 {
			id := oneOf(t, "a", "b", "c", "d")
			c := h.calls[id]
			switch step := oneOf(t, steps...); step {
			case "ask":
				h.ask(t, id)
			case "approve", "reject":
				_, _ = h.resolve(c.waitsFor, step == "approve") // it may have none that is pending
			case "end":
				h.end(c, oneOf(t, paused, pb.Outcome_OUTCOME_SKIPPED, executed, errored))
			case "edit":
				c.amount, c.waitsFor = oneOf(t, 5, 500), ""
			case "warn":
				h.propose(&pb.Proposal{Action: "warn"}, "")
			case "wait":
				h.wait(oneOf(t, time.Minute, 10*time.Minute))
			case "restart":
				h.restart()
			case "next run":
				h.checkReplay(t)
				h.startNextRun()
			}
		}
		h.checkReplay(t)
	})
	met.has(t, "allow", "continued", needsApproval, "deny APPROVAL_EXPIRED", "deny ACTION_LIMIT",
		"deny CALL_REPEATED", "deny CALL_OUTCOME_UNKNOWN", "deny CALL_ID_REUSED")
}
