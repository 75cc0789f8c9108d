package policy_test

import (
	"fmt"
	"net/url"
	"slices"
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

func namesRule(reasons []*pb.Reason, rule string) bool {
	return slices.ContainsFunc(reasons, func(r *pb.Reason) bool { return r.Rule == rule })
}

// lastUpdates is what latest should hold, by metric and key.
type lastUpdates map[[2]string]update

func (last lastUpdates) take(u update, keyed bool) {
	series := [2]string{u.metric}
	if keyed {
		series[1] = u.room
	}
	if !u.bad {
		last[series] = u
		return
	}
	for other, replaced := range last {
		if other == series || u.room == "" && other[0] == u.metric {
			replaced.bad = true
			last[other] = replaced
		}
	}
}

// Promises 1 and 3: what latest permits or prohibits follows from the last update of
// each metric and key, and from none if that was rejected.
func TestPropertyOnlyTheLastUpdateDecides(t *testing.T) {
	met := tally{}
	rapid.Check(t, func(t *rapid.T) {
		pack := drawPack(t)
		h := pack.begin(t)
		last := lastUpdates{}
		count := 0
		nextID := func() string {
			count++
			return fmt.Sprint("E", count)
		}
		for range 6 {
			var sent []*structpb.Struct
			for _, u := range drawUpdates(t, nextID) {
				sent = append(sent, u.item(map[string]any{"note": "fine"}))
				last.take(u, pack.keyed)
			}
			h.send(sent, pack.digests || rapid.Bool().Draw(t, "asResult"))
			if rapid.Bool().Draw(t, "restart") {
				h.restart()
			}

			var isCool, isNorthCool, mayBeClosed, mayNorthBeClosed bool
			for _, u := range last {
				cool := !u.bad && u.metric == "a" && u.value < 80
				closed := u.bad || u.state == "closed"
				north := u.room == "north" || u.bad && !pack.keyed
				isCool = isCool || cool
				isNorthCool = isNorthCool || north && cool
				mayBeClosed = mayBeClosed || closed
				mayNorthBeClosed = mayNorthBeClosed || north && closed
			}
			// Whether each condition that has an oracle should object to the action.
			shouldObject := map[string]bool{
				ruleConditions[1]:   !isCool,
				nestedConditions[0]: !isNorthCool,
				nestedConditions[1]: mayNorthBeClosed,
				nestedConditions[3]: len(last) >= 3,
				ruleConditions[2]:   mayBeClosed,
				prohibitions[1]:     mayBeClosed,
			}
			resp := h.propose(&pb.Proposal{Action: "act"}, "")
			rules := map[string]string{pack.rule: "ready", pack.prohibition: "STOP"}
			for condition, rule := range rules {
				objects, foreseen := shouldObject[condition]
				if !foreseen {
					continue
				}
				equal(t, namesRule(resp.Reasons, rule), objects)
				if pack.keyed && condition == nestedConditions[1] {
					met[fmt.Sprint("keyed ", objects)]++
				}
				if objects {
					met[rule]++
				} else {
					met["no objection"]++
				}
			}
		}
	})
	met.has(t, "no objection", "ready", "STOP", "keyed true", "keyed false")
}

// Promise 4: no change to free text or untrusted items, of any size or shape, turns a
// denial into an ALLOW or an ALLOW into a denial.
func TestPropertyFreeTextChangesNoVerdict(t *testing.T) {
	met := tally{}
	rapid.Check(t, func(t *rapid.T) {
		pack := drawPack(t)
		moves := drawMoves(t)
		verdicts := pack.begin(t).play(t, moves)
		equal(t, pack.begin(t, drawNoise(t)...).play(t, moves), verdicts)
		for _, verdict := range verdicts {
			met[verdict]++
		}
	})
	met.has(t, "act allow", "act deny", "fix allow", "fix deny", "page allow", "page deny")
}

// Promise 4: outsiders' events, among the user's own in one source, change no verdict, and none
// of them is lost to replay.
func TestPropertyAnOutsidersEventChangesNoVerdict(t *testing.T) {
	met := tally{}
	rapid.Check(t, func(t *rapid.T) {
		pack := drawPackWith(t, true)
		alone, mixed := pack.begin(t), pack.begin(t)
		for _, m := range drawMoves(t) {
			var own, all []*structpb.Struct
			for _, u := range m.updates {
				item := u.item(map[string]any{"note": "fine"})
				own = append(own, item)
				all = slices.Concat(all, drawOutsiders(t), []*structpb.Struct{item})
			}
			alone.send(own, m.asResult)
			mixed.send(append(all, drawOutsiders(t)...), m.asResult)
			isDenied := func(h *history) bool {
				return h.propose(&pb.Proposal{Action: "act"}, "").Verdict == pb.Verdict_VERDICT_DENY
			}
			denied := isDenied(alone)
			equal(t, isDenied(mixed), denied)
			met[fmt.Sprint("denied ", denied)]++
		}
		mixed.replaysVerdicts(pack.Pack)
	})
	met.has(t, "denied true", "denied false")
}

// Promise 5: what an approval lets through is what its approver saw, once, and a
// rejection holds.
func TestPropertyAnApprovalWaivesOnlyWhatWasShown(t *testing.T) {
	steps := []string{
		"ask", "ask", "approve", "approve", "spend", "spend", "reject", "heat", "wait",
	}
	met := tally{}
	rapid.Check(t, func(t *rapid.T) {
		h := drawPack(t).begin(t)
		spent := 0.0
		hot := false
		granted := map[string]*pb.Approval{}
		rejectedAt := map[string]time.Time{}
		requests := map[string]string{} // the latest for each payee
		for range 25 {
			to := oneOf(t, "a", "b", "c")
			p := decode[*pb.Proposal](pay(to, 600))
			id := ""
			switch oneOf(t, steps...) {
			case "heat":
				hot = true
				item := update{id: "E", metric: "a", value: 95}.item(map[string]any{"note": "fine"})
				h.send([]*structpb.Struct{item}, false)
				continue
			case "wait":
				h.wait(2 * time.Minute)
				h.restart()
				continue
			case "approve":
				if resp, err := h.resolve(requests[to], true); err == nil {
					granted[requests[to]] = resp.Approval
				}
				continue
			case "reject":
				if _, err := h.resolve(requests[to], false); err == nil {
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
				if asks && !namesRule(seen.Reasons, rule) {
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
		h := drawPack(t).begin(t)
		h.play(t, drawMoves(t)) // which executes no required step
		equal(t, summary(h.propose(&pb.Proposal{Action: "page"}, "")), "allow")
		h.wait(oneOf(t, time.Minute, 2*time.Hour))
		h.restart()
		resp, err := h.Finish(nil, h.now)
		equal(t, err, nil)
		equal(t, resp.Fallback.GetProposal().GetAction(), "page")
		h.restart()
		must(h.report(resp.Fallback.DecisionId, executed, ""))
		equal(t, errorCode(h.Finish(nil, h.now)), pb.CodeRunClosed)
	})
}

// Promise 7: every decision comes out the same from the ledger, with no key.
func TestPropertyEveryDecisionIsRecomputed(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		h := drawPack(t).begin(t)
		h.play(t, drawMoves(t))
		h.echo(t, "739184265")
		h.play(t, drawMoves(t))
		again := policy.NewRun(h.pack, "run")
		for _, entry := range h.store() {
			was := must(trace.Open(entry))
			now := must(again.Replay(was, entry.Timestamp.AsTime()))
			if was.GetDecision() != nil {
				equal(t, summary(now.GetDecision()), summary(was.GetDecision()))
			}
		}
	})
}

// Promise 7 for an auditor: the verdicts come out the same without the withheld parts. The
// exception is a citation of a result whose id is the digest of quarantined text.
func TestPropertyEveryDecisionIsRecomputedFromWhatWasShown(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pack := drawPack(t)
		h := pack.begin(t)
		h.play(t, drawMoves(t))
		again := policy.NewRun(h.pack, "run")
		for _, entry := range h.store() {
			was := must(trace.Open(entry))
			was.Withheld = nil
			now := must(again.Replay(was, entry.Timestamp.AsTime()))
			citesDigest := pack.digests && len(was.GetDecision().GetProposal().GetEvidenceIds()) > 0
			if was.GetDecision() != nil && !citesDigest {
				equal(t, summary(now.GetDecision()), summary(was.GetDecision()))
			}
		}
	})
}

// A secret's bytes are nowhere in what is stored, the withheld parts included.
func TestPropertyASecretIsNeverStored(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		h := drawPack(t).begin(t)
		secret := oneOf(t, "739184265", "hunter2-tangerine", "open/sesame 7!")
		h.echo(t, secret)
		must(h.Finish(&pb.FinishRunRequest{Note: "it was " + secret}, h.now))
		escaped := url.QueryEscape(secret)
		for _, entry := range h.store() {
			stored := entry.Payload + entry.Withheld
			if strings.Contains(stored, secret) || strings.Contains(stored, escaped) {
				t.Fatalf("%s holds the secret: %s", entry.Event, stored)
			}
		}
	})
}
