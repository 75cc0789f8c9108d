package policy_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
)

// A flow is a drawn pack, with a model of its labels that shares no code with the core.
type flow struct {
	pack    *policy.Pack
	gives   map[string]string // the label that each way in gives
	forbids map[string]string // the label that keeps each sink from an ALLOW
	asks    map[string]bool   // whether it does that by asking for approval
}

func drawFlow(t *rapid.T) flow {
	f := flow{gives: map[string]string{}, forbids: map[string]string{}, asks: map[string]bool{}}
	for _, way := range []string{"action", "argument", "source", "event"} {
		f.gives[way] = oneOf(t, "a", "b", "c")
	}
	f.gives["result"], f.gives["screen"] = "d", pb.FlaggedLabel
	text := fmt.Sprintf(`
screen: {flagged: mark}
redact: [%s]
sources:
  S:
    trust: trusted
    fields: {secret: boolean}
    labels: [%s, {name: %s, when: event.secret}]
actions:
  read: {labels: [%s]}
  open:
    parameters: {properties: {path: {type: string}}}
    labels: [{name: %s, when: 'args.path.startsWith("/hr")'}]
    result_rules: [{id: card, when: 'result.holds("card")', label: d}]
  list: {result: S}
`, oneOf(t, "", "card"), f.gives["source"], f.gives["event"], f.gives["action"], f.gives["argument"])
	for _, sink := range []string{"fetch", "mail"} {
		way := oneOf(t, "action", "argument", "source", "event", "result", "screen")
		f.forbids[sink] = f.gives[way]
		f.asks[sink] = way == "result" || way == "screen" || oneOf(t, false, true)
		otherwise := map[bool]string{false: "deny", true: "approval"}[f.asks[sink]]
		text += fmt.Sprintf("  %s: {rules: [{id: r, require: '!(%q in labels)', otherwise: %s}]%s}\n",
			sink, f.gives[way], otherwise, oneOf(t, "", ", needs: [approval]"))
	}
	f.pack = inline(text)
	return f
}

// A traffic is calls that overlap in any order: results and approvals come whenever they like.
type traffic struct {
	flow
	*session
	labels    map[string]bool
	owed      []*pb.AuthorizeResponse // ALLOWs with no outcome yet
	actions   map[string]string       // by decision or approval
	approvals []string
	shown     map[string]bool // whether an approval's approver was shown the rule
	events    []*pb.Event
	seen      map[string]int
}

func (x *traffic) read(t *rapid.T) {
	proposal := oneOf(t, act("read"), act("list"), callWith("open", "path", `"/hr/`+visa+`"`),
		callWith("open", "path", `"/app"`), callWith("open", "path", `"/app"`))
	resp := x.spend(proposal, "", "allow")
	action := decode[*pb.Proposal](proposal).Action
	x.owed, x.actions[resp.DecisionId] = append(x.owed, resp), action
	switch {
	case action == "read":
		x.labels[x.gives["action"]] = true
	case action == "list":
		x.labels[x.gives["source"]] = true
	case strings.Contains(proposal, "/hr"):
		x.labels[x.gives["argument"]] = true
	}
}

func (x *traffic) finishOne(t *rapid.T) {
	if len(x.owed) == 0 {
		t.Skip()
	}
	i := rapid.IntRange(0, len(x.owed)-1).Draw(t, "which")
	id := x.owed[i].DecisionId
	x.owed = slices.Delete(x.owed, i, i+1)
	result := oneOf(t, `"plain"`, `"`+visa+`"`, `"`+hostile+`"`)
	if x.actions[id] == "list" {
		result = oneOf(t, `{"secret": false}`, `{"secret": true}`)
	}
	must(x.report(id, executed, result))
	switch {
	case strings.Contains(result, "true"):
		x.labels[x.gives["event"]] = true
	case strings.Contains(result, hostile):
		x.labels[pb.FlaggedLabel] = true
	case strings.Contains(result, visa) && x.actions[id] == "open":
		x.labels["d"] = true
	}
}

func (x *traffic) send(t *rapid.T) {
	sink, approval := oneOf(t, "fetch", "mail"), ""
	if len(x.approvals) > 0 && oneOf(t, false, true) {
		approval = oneOf(t, x.approvals...)
		sink = x.actions[approval]
	}
	resp := x.ask(act(sink), approval)
	forbidden := x.labels[x.forbids[sink]]
	switch resp.Verdict {
	case pb.Verdict_VERDICT_ALLOW:
		waived := x.asks[sink] && x.shown[approval]
		if forbidden && !waived {
			t.Fatalf("%s was allowed with the label %s", sink, x.forbids[sink])
		}
		x.seen[fmt.Sprint("allowed, forbidden ", forbidden)]++
	case pb.Verdict_VERDICT_NEEDS_APPROVAL:
		if _, known := x.actions[resp.ApprovalId]; !known {
			x.actions[resp.ApprovalId], x.shown[resp.ApprovalId] = sink, forbidden
			x.approvals = append(x.approvals, resp.ApprovalId)
			must(x.resolve(resp.ApprovalId, true))
		}
	default:
		x.seen[fmt.Sprint("denied, with an approval ", approval != "")]++
	}
	for _, l := range resp.Progress.Labels {
		equal(t, x.labels[l.Name], true)
	}
	equal(t, len(resp.Progress.Labels), len(x.labels))
}

// rebuild has the run folded afresh, as after a restart or on another replica.
func (x *traffic) rebuild(*rapid.T) {
	x.events = append(x.events, x.Drain()...)
	x.Run = policy.NewRun(x.pack, "run")
	x.As(agent)
	for _, e := range x.events {
		equal(x.t, x.Apply(e, x.now), nil)
	}
}

func TestPropertyNoOrderOfCallsOutrunsALabel(t *testing.T) {
	seen := map[string]int{}
	rapid.Check(t, func(t *rapid.T) {
		f := drawFlow(t)
		x := &traffic{flow: f, session: start(t, f.pack), seen: seen}
		x.labels, x.actions, x.shown = map[string]bool{}, map[string]string{}, map[string]bool{}
		t.Repeat(map[string]func(*rapid.T){
			"read": x.read, "finish": x.finishOne, "send": x.send, "send again": x.send, "rebuild": x.rebuild,
		})
		replaysEvents(t, f.pack, append(x.events, x.Drain()...), x.now)
	})
	if !t.Failed() && len(seen) < 4 {
		t.Fatalf("some cases were never drawn: %v", seen)
	}
}
