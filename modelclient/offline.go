package modelclient

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	pb "example.com/interlock/proto/interlock/v1"
)

// Offline returns a stand-in for a model. It reads the bundle in the first user
// message, a JSON object with "bundle" and "fallback_action", and proposes in
// turn what the plan and the runbooks that hold require. If that is nothing, it
// calls a human.
func Offline() Client { return offline{} }

type offline struct{}

func (offline) Complete(_ context.Context, req Request) (Message, error) {
	briefing := briefingIn(req)
	bundle := briefing.bundle
	if bundle == nil {
		return Message{Role: RoleAssistant, Content: "This is a stand-in, not a model. It was shown no bundle, so it proposes nothing."}, nil
	}
	if briefing.next != nil {
		return briefing.takeNext(req)
	}
	tried, citeAll := attempts(req.Messages)
	next := &pb.Proposal{Action: briefing.fallback, Rationale: "No runbook leaves a step that I can take, so a human should look.", Finished: true}
	if todo := slices.DeleteFunc(plan(bundle, citeAll), func(p *pb.Proposal) bool { return tried[p.Action] }); len(todo) > 0 {
		next = todo[0]
		next.Finished = len(todo) == 1
	}
	if next.Action == "" {
		return Message{}, unavailable("the stand-in has no runbook to follow; choose a model with --model")
	}
	next.Target = bundle.Module
	return reply(next, req)
}

// A long reply comes back clipped in the history, so only its start can be read.
var leadingAction = regexp.MustCompile(`^\{"action":"([^"]+)"`)

// attempts returns the actions proposed so far. One that cited too little gets
// a second try, with all the evidence.
func attempts(history []Message) (tried map[string]bool, citeAll bool) {
	tried = map[string]bool{}
	for i, m := range history {
		action := leadingAction.FindStringSubmatch(m.Content)
		if m.Role != RoleAssistant || action == nil {
			continue
		}
		if !citeAll && i+1 < len(history) && strings.Contains(history[i+1].Content, pb.CodeEvidenceInsufficient) {
			citeAll = true
			continue
		}
		tried[action[1]] = true
	}
	return tried, citeAll
}

// plan lists what the runbooks that hold require and none prohibits.
func plan(bundle *pb.Bundle, citeAll bool) []*pb.Proposal {
	var skip []string
	for _, rb := range bundle.RetrievedRunbooks {
		if rb.Match != pb.Match_MATCH_KEYWORDS {
			skip = append(skip, rb.ProhibitedActions...)
		}
	}
	var steps []*pb.Proposal
	for _, rb := range bundle.RetrievedRunbooks {
		for _, action := range rb.RequiredActions {
			if rb.Match != pb.Match_MATCH_CONDITION || slices.Contains(skip, action) {
				continue
			}
			skip = append(skip, action)
			steps = append(steps, &pb.Proposal{
				Action: action, RunbookId: rb.Id, EvidenceIds: citations(bundle, rb, citeAll),
				Rationale: fmt.Sprintf("The condition of %s (%s) holds, and it requires %s.", rb.Id, rb.Title, action),
			})
		}
	}
	return steps
}

// citations returns the ids of the trusted events that mention a keyword of the
// runbook, or of all of them if none does.
func citations(bundle *pb.Bundle, rb *pb.Runbook, citeAll bool) []string {
	var all, related []string
	for _, event := range bundle.TrustedTelemetry {
		id := event.Fields["id"].GetStringValue()
		if id == pb.Quarantined {
			continue
		}
		all = append(all, id)
		text := strings.ToLower(fmt.Sprint(slices.Collect(maps.Values(event.AsMap()))))
		if slices.ContainsFunc(rb.Keywords, func(k string) bool { return strings.Contains(text, strings.ToLower(k)) }) {
			related = append(related, id)
		}
	}
	if citeAll || len(related) == 0 {
		return newest(all)
	}
	return newest(related)
}

// newest returns as many of the last ids as leave a reply within its limit.
func newest(ids []string) []string {
	room := pb.MaxReplyBytes * 7 / 8
	for i, id := range slices.Backward(ids) {
		quoted, _ := json.Marshal(id)
		if room -= len(quoted) + 1; room < 0 {
			return ids[i+1:]
		}
	}
	return ids
}
