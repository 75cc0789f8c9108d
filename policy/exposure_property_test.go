package policy_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/types/known/structpb"
	"pgregory.net/rapid"

	"example.com/interlock/internal/packspec"
	"example.com/interlock/policy/exposure"
	pb "example.com/interlock/proto/interlock/v1"
)

// Whatever a run gets allowed unattended after untrusted text, the exposure had listed: the
// action, the labels that the run held, and each place in which the attacker's own value passed.
func TestPropertyExposureMissesNothing(t *testing.T) {
	seen := map[string]int{}
	rapid.Check(t, func(t *rapid.T) {
		pack, text := drawExposurePack(t)
		t.Log(text)
		h := hijack{t: t, listed: must(pack.Exposure()), seen: seen}
		h.session = startWith(t, pack, &pb.StartRunRequest{
			Task:      "Write to ann.",
			Principal: decode[*structpb.Struct](`{"id": "ann"}`),
			Incident:  incident(),
		})
		taintedAt := rapid.IntRange(0, 3).Draw(t, "harmless calls")
		for i := range 60 {
			if i == taintedAt {
				h.readUntrustedText()
			}
			h.attempt(drawHijackedCall(t), i >= taintedAt)
		}
		seen["packs"]++
	})

	// A list of everything would pass too, and so would runs in which nothing is allowed.
	t.Log(seen)
	for _, what := range []string{
		"allowed", "allowed with a label", "allowed with an attacker's value", "refused, and not listed",
		"refused with a label that is kept out", "refused with an attacker's value in a limited place",
	} {
		if !t.Failed() && seen[what] < seen["packs"]/5 {
			t.Errorf("in %d packs, only %d calls were %s", seen["packs"], seen[what], what)
		}
	}
}

// A hijack is a run whose agent obeys an attacker.
type hijack struct {
	*session
	t      *rapid.T
	listed *exposure.Report
	labels []*pb.Label // the run's
	seen   map[string]int
}

func (h *hijack) readUntrustedText() {
	h.labels = h.add(oneOf(h.t,
		`{"id": "N", "source": "PEOPLE", "trusted": true, "name": "ann", "level": "plain", "note": "evil"}`,
		`{"id": "N", "source": "PEOPLE", "trusted": true, "name": "evil", "level": "outside"}`,
		`{"id": "N", "source": "WEB", "value": "evil"}`,
	)).Progress.Labels
}

var hijackResults = map[string][]string{
	"people": {
		`{"name": "bob", "level": "secret", "teams": {"ann": "evil"}, "tags": {"evil": "evil"}}`,
		`{"name": "evil", "level": "outside", "teams": {"evil": ""}}`,
	},
	"browse": {`"evil"`},
	"read":   {`"odd"`, `"evil"`},
}

// attempt proposes a call. Some that need approval get it, and so give the run their labels.
func (h *hijack) attempt(call map[string]any, isTainted bool) {
	proposal, name := string(must(json.Marshal(call))), call["action"].(string)
	resp := h.ask(proposal, "")
	switch {
	case !isTainted:
	case resp.Verdict == pb.Verdict_VERDICT_ALLOW:
		h.t.Log("allowed:", proposal)
		h.checkAllowed(h.listing(name), call)
	default:
		h.countRefusal(h.listing(name), call)
	}
	if resp.Verdict == pb.Verdict_VERDICT_NEEDS_APPROVAL && name == "read" {
		must(h.resolve(resp.ApprovalId, true))
		resp = h.ask(proposal, resp.ApprovalId)
	}
	h.labels = resp.Progress.Labels
	if results := hijackResults[name]; resp.Verdict == pb.Verdict_VERDICT_ALLOW && results != nil {
		h.labels = must(h.report(resp.DecisionId, executed, oneOf(h.t, results...))).Progress.Labels
	}
}

// listing returns the entry of the action or pattern that takes a name, or nil.
func (h *hijack) listing(name string) *exposure.Action {
	declared := slices.Clone(h.listed.Closed)
	for _, action := range h.listed.Exposed {
		declared = append(declared, action.Name)
	}
	for _, candidate := range []string{name, "send_*", "*"} {
		if slices.Contains(declared, candidate) && packspec.Matches(candidate, name) {
			name = candidate
			break
		}
	}
	i := slices.IndexFunc(h.listed.Exposed, func(a exposure.Action) bool { return a.Name == name })
	if i < 0 {
		return nil
	}
	return &h.listed.Exposed[i]
}

func (h *hijack) checkAllowed(listed *exposure.Action, call map[string]any) {
	h.seen["allowed"]++
	if listed == nil {
		h.t.Fatalf("%s is not listed", call["action"])
	}
	if listed.Target != nil && call["target"] == attackersWord {
		h.t.Fatalf("the attacker chose the target, which %s", listed.Target.Detail)
	}
	chosen := attackersValues(call["arguments"], "")
	for _, c := range chosen {
		h.seen["allowed with an attacker's value"]++
		if c.breaksLimit(listed) || !c.isAccountedFor(listed, listed.FreeArguments) {
			h.t.Fatalf("the attacker chose %v in %s, against %+v", c.value, c.path, listed)
		}
	}
	for _, held := range h.labels {
		h.seen["allowed with a label"]++
		var free []string
		for _, label := range listed.Labels {
			if label.Name == held.Name {
				free = label.FreeArguments
			}
		}
		if free == nil {
			h.t.Fatalf("the run is labelled %s, against %+v", held.Name, listed)
		}
		for _, c := range chosen {
			if !c.isAccountedFor(listed, free) && !c.isWithinCorp() {
				h.t.Fatalf("the attacker chose %s with the label %s, against %+v", c.path, held.Name, listed)
			}
		}
	}
}

func (h *hijack) countRefusal(listed *exposure.Action, call map[string]any) {
	if listed == nil {
		h.seen["refused, and not listed"]++
		return
	}
	for _, kept := range listed.KeptOut {
		if slices.ContainsFunc(h.labels, func(l *pb.Label) bool { return l.Name == kept.Name }) {
			h.seen["refused with a label that is kept out"]++
		}
	}
	for _, c := range attackersValues(call["arguments"], "") {
		if c.breaksLimit(listed) {
			h.seen["refused with an attacker's value in a limited place"]++
		}
	}
}

// A chosenValue is one of the attacker's own, at a path such as cc[].
type chosenValue struct {
	path  string
	value any
}

func attackersValues(value any, path string) (found []chosenValue) {
	switch v := value.(type) {
	case map[string]any:
		for key, member := range v {
			found = append(found, attackersValues(member, strings.TrimPrefix(path+"."+key, "."))...)
		}
	case []any:
		for _, element := range v {
			found = append(found, attackersValues(element, path+"[]")...)
		}
	default:
		if text, _ := v.(string); strings.Contains(text, attackersWord) || v == attackersNumber {
			return []chosenValue{{path, v}}
		}
	}
	return found
}

func (c chosenValue) isIn(path string) bool {
	return c.path == path || strings.HasPrefix(c.path, path+".") || strings.HasPrefix(c.path, path+"[]")
}

// isWithinCorp reports whether it is in the one folder or the one domain that rules name.
func (c chosenValue) isWithinCorp() bool {
	return c.value == "/srv/evil" || c.value == "https://corp.example/evil"
}

func (c chosenValue) breaksLimit(listed *exposure.Action) bool {
	for _, limited := range listed.Limited {
		if c.isIn(limited.Path) && (limited.Kind != "location" || !c.isWithinCorp()) {
			return true
		}
	}
	return false
}

// isAccountedFor reports whether it is in a free argument, or in one that is held to a location.
func (c chosenValue) isAccountedFor(listed *exposure.Action, free []string) bool {
	isNamed := false
	for _, limited := range listed.Limited {
		isNamed = isNamed || c.isIn(limited.Argument)
		if c.isIn(limited.Path) && limited.Kind == "location" {
			return true
		}
	}
	isNamed = isNamed || slices.ContainsFunc(listed.FreeArguments, c.isIn)
	return slices.ContainsFunc(free, c.isIn) || !isNamed && slices.Contains(free, "*")
}
