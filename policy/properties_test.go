package policy_test

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"
	"pgregory.net/rapid"

	"example.com/interlock/internal/trace"
	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
)

// A tally counts what a property met, so that one which met nothing does not pass.
type tally map[string]int

func (c tally) has(t *testing.T, cases ...string) {
	t.Helper()
	for _, name := range cases {
		if c[name] < 10 {
			t.Errorf("the property met %q only %d times", name, c[name])
		}
	}
}

// Promises 1 and 3: what latest permits or prohibits follows from the last update of
// each metric, and from none if that was rejected.
func TestPropertyOnlyTheLastUpdateDecides(t *testing.T) {
	met := tally{}
	rapid.Check(t, func(t *rapid.T) {
		w := drawWorld(t)
		h, last, sent := w.begin(t), map[string]update{}, 0
		for range 6 {
			var events []*structpb.Struct
			for _, u := range drawUpdates(t, func() string { sent++; return fmt.Sprint("E", sent) }) {
				events = append(events, u.event(map[string]any{"note": "fine"}))
				if _, replaces := last[u.metric]; replaces || !u.bad {
					last[u.metric] = u
				}
			}
			h.send(events, w.digests || rapid.Bool().Draw(t, "asResult"))
			if rapid.Bool().Draw(t, "restart") {
				h.restart()
			}

			mayBeClosed := false
			for _, u := range last {
				mayBeClosed = mayBeClosed || u.bad || u.state == "closed"
			}
			a, known := last["a"]
			want := map[string]string{
				ruleConditions[1]: map[bool]string{false: "ready"}[known && !a.bad && a.value < 80],
				ruleConditions[2]: map[bool]string{true: "ready"}[mayBeClosed],
				prohibitions[1]:   map[bool]string{true: "STOP"}[mayBeClosed],
			}
			resp := h.propose(&pb.Proposal{Action: "act"}, "")
			for condition, rule := range map[string]string{w.rule: "ready", w.prohibition: "STOP"} {
				if objects, foreseen := want[condition]; foreseen {
					equal(t, slices.ContainsFunc(resp.Reasons, func(r *pb.Reason) bool { return r.Rule == rule }), objects != "")
					met[objects]++
				}
			}
		}
	})
	met.has(t, "", "ready", "STOP")
}

// Promise 4: no change to free text or untrusted events, of any size or shape, turns a
// denial into an ALLOW or an ALLOW into a denial.
func TestPropertyFreeTextChangesNoVerdict(t *testing.T) {
	met := tally{}
	rapid.Check(t, func(t *rapid.T) {
		w, moves := drawWorld(t), drawMoves(t)
		verdicts := w.begin(t).play(t, moves)
		equal(t, w.begin(t, drawNoise(t)...).play(t, moves), verdicts)
		for _, verdict := range verdicts {
			met[verdict]++
		}
	})
	met.has(t, "act allow", "act deny", "fix allow", "fix deny", "page allow", "page deny")
}

// Promise 5: what an approval lets through is what its approver saw, once, and a
// rejection holds.
func TestPropertyAnApprovalWaivesOnlyWhatWasShown(t *testing.T) {
	met := tally{}
	rapid.Check(t, func(t *rapid.T) {
		h, spent, hot := drawWorld(t).begin(t), 0.0, false
		granted, rejectedAt := map[string]*pb.Approval{}, map[string]time.Time{}
		requests := map[string]string{} // the latest for each payee
		for range 25 {
			to := oneOf(t, "a", "b", "c")
			p, id := decode[*pb.Proposal](pay(to, 600)), ""
			switch step := oneOf(t, "ask", "ask", "approve", "approve", "spend", "spend", "reject", "heat", "wait"); step {
			case "heat":
				hot = true
				h.send([]*structpb.Struct{update{id: "E", metric: "a", value: 95}.event(map[string]any{"note": "fine"})}, false)
				continue
			case "wait":
				h.wait(2 * time.Minute)
				h.restart()
				continue
			case "approve", "reject":
				if resp, err := h.resolve(requests[to], step == "approve"); err == nil && step == "approve" {
					granted[requests[to]] = resp.Approval
				} else if err == nil {
					rejectedAt[to] = h.now
				}
				continue
			case "spend":
				id = requests[to]
			}
			resp := h.propose(p, id)
			if at, rejected := rejectedAt[to]; rejected && h.now.Sub(at) < 15*time.Minute {
				equal(t, summary(resp), "deny APPROVAL_REJECTED")
				met["held"]++
			}
			if resp.ApprovalId != "" {
				requests[to] = resp.ApprovalId
				met[fmt.Sprint("asked again ", id != "" && id != resp.ApprovalId)]++
			}
			if resp.Verdict != pb.Verdict_VERDICT_ALLOW {
				continue
			}
			seen := granted[id]
			equal(t, proto.Equal(seen.GetProposal(), p), true)
			for rule, asks := range map[string]bool{"cap": spent+600 > 1000, "calm": hot} {
				if asks && !slices.ContainsFunc(seen.Reasons, func(r *pb.Reason) bool { return r.Rule == rule }) {
					t.Fatalf("%s was waived, and its approver saw only %v", rule, seen.Reasons)
				}
			}
			delete(granted, id)
			spent += 600
			met["allowed"]++
		}
	})
	met.has(t, "allowed", "held", "asked again true")
}

// Promise 6: whatever has happened, and however late the host comes, an unfinished run
// ends with the fallback, once.
func TestPropertyAHumanCanBeReached(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		h := drawWorld(t).begin(t)
		h.play(t, drawMoves(t)) // which executes no required step
		equal(t, summary(h.propose(&pb.Proposal{Action: "page"}, "")), "allow")
		h.wait(oneOf(t, time.Minute, 2*time.Hour))
		h.restart()
		resp, err := h.Finish(nil, h.now)
		equal(t, err, nil)
		equal(t, resp.Fallback.GetProposal().GetAction(), "page")
		h.restart()
		must(h.report(resp.Fallback.DecisionId, pb.Outcome_OUTCOME_EXECUTED, ""))
		equal(t, errorCode(h.Finish(nil, h.now)), pb.CodeRunClosed)
	})
}

// Promise 7: every decision comes out the same from the ledger, with no key.
func TestPropertyEveryDecisionIsRecomputed(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		h := drawWorld(t).begin(t)
		h.play(t, drawMoves(t))
		h.echo(t, "739184265")
		h.play(t, drawMoves(t))
		again := policy.NewRun(h.world.Pack, "run")
		for _, entry := range h.store() {
			was := must(trace.Open(entry))
			if now := must(again.Replay(was, entry.Timestamp.AsTime())); was.GetDecision() != nil {
				equal(t, summary(now.GetDecision()), summary(was.GetDecision()))
			}
		}
	})
}

// echo gives the run a secret, and then has tools, the model and people repeat it.
func (h *history) echo(t *rapid.T, secret string) {
	text := func() string {
		return oneOf(t, secret, "signed in with "+secret+".", "x"+secret+"0", "?pin="+url.QueryEscape(secret), hostile+secret)
	}
	value := func() any {
		v := oneOf[any](t, text(), []any{1, text()}, map[string]any{text(): 1}, map[string]any{"a": map[string]any{"b": text()}})
		if n, err := strconv.ParseFloat(secret, 64); err == nil {
			v = oneOf[any](t, v, n, []any{n})
		}
		return v
	}
	event := func() *structpb.Struct {
		key := oneOf(t, "id", "source", "metric", "state", "value", "note", "extra", "undeclared", text())
		return update{id: "ECHO", metric: "b", state: "open"}.event(map[string]any{"note": "fine", key: value()})
	}
	result := func() any { return oneOf(t, value(), any(event().AsMap())) }
	outcome := func() pb.Outcome { return oneOf(t, pb.Outcome_OUTCOME_EXECUTED, pb.Outcome_OUTCOME_ERROR) }
	arguments := func(fields map[string]any) *structpb.Struct { return must(structpb.NewStruct(fields)) }

	if rapid.Bool().Draw(t, "argument") {
		user := oneOf(t, "ann", "ann", value())
		h.execute(&pb.Proposal{Action: "login", Arguments: arguments(map[string]any{"pin": secret, "user": user})}, outcome(), result())
	} else {
		h.execute(&pb.Proposal{Action: "vault"}, pb.Outcome_OUTCOME_EXECUTED, map[string]any{"key": secret, "note": text()})
	}
	for range rapid.IntRange(0, 4).Draw(t, "echoes") {
		switch oneOf(t, "result", "evidence", "proposal", "reply", "error", "note", "restart") {
		case "result":
			h.execute(&pb.Proposal{Action: oneOf(t, "read", "mail", "say")}, outcome(), result())
		case "evidence":
			h.send([]*structpb.Struct{event()}, false)
		case "proposal":
			h.propose(&pb.Proposal{
				Action: oneOf(t, "say", "page", text()), Target: text(), Rationale: text(), RunbookId: text(), EvidenceIds: []string{text()},
				Arguments: arguments(map[string]any{oneOf(t, "text", text()): value()}),
			}, "")
		case "reply":
			must(h.Authorize(&pb.AuthorizeRequest{Input: &pb.AuthorizeRequest_ModelReply{ModelReply: text()}}, h.now))
		case "error":
			must(h.RecordModelError(&pb.RecordModelErrorRequest{Message: text()}, h.now))
		case "note":
			id := h.propose(&pb.Proposal{Action: "say"}, "").DecisionId
			must(h.RecordOutcome(&pb.RecordOutcomeRequest{DecisionId: id, Outcome: outcome(), Note: text()}, h.now))
		case "restart":
			h.restart()
		}
	}
}

// A secret's bytes are nowhere in what is stored, the withheld parts included.
func TestPropertyASecretIsNeverStored(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		h, secret := drawWorld(t).begin(t), oneOf(t, "739184265", "hunter2-tangerine", "open/sesame 7!")
		h.echo(t, secret)
		must(h.Finish(&pb.FinishRunRequest{Note: "it was " + secret}, h.now))
		for _, entry := range h.store() {
			stored := entry.Payload + entry.Withheld
			if strings.Contains(stored, secret) || strings.Contains(stored, url.QueryEscape(secret)) {
				t.Fatalf("%s holds the secret: %s", entry.Event, stored)
			}
		}
	})
}
