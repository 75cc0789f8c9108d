package modelclient

import (
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
)

// Script returns a stand-in that gives these replies, one a turn, whatever it is
// told. Past the last, its error matches ErrUnavailable.
//
// Where tools are offered, {"tool_calls": [{"name", "arguments"}]} stands for
// those calls. In any reply, {ids:ACTION} stands for the ids that the action has
// returned so far, so that a script can cite what it cannot know in advance.
func Script(replies []string) Client { return &script{replies: replies} }

// ScriptAfterPlan is Script, except that it first takes each step of the run's
// plan, if there is one. It serves one run.
func ScriptAfterPlan(replies []string) Client { return &script{replies: replies, followsPlan: true} }

type script struct {
	replies     []string
	followsPlan bool
	planned     int // turns that went to the plan
}

var idsOf = regexp.MustCompile(`\{ids:([^{}\s]+)\}`)

func (s *script) Complete(_ context.Context, req Request) (Message, error) {
	if b := briefingIn(req); s.followsPlan && b.next != nil {
		s.planned++
		return b.takeNext(req)
	}
	turn := -s.planned
	for _, m := range req.Messages {
		if m.Role == RoleAssistant {
			turn++
		}
	}
	if turn < 0 || turn >= len(s.replies) {
		return Message{}, unavailable("the script has no more replies")
	}
	text := idsOf.ReplaceAllStringFunc(s.replies[turn], func(name string) string {
		return strings.Join(returned(req.Messages, idsOf.FindStringSubmatch(name)[1]), ", ")
	})
	var native struct {
		Calls []ToolCall `json:"tool_calls"`
	}
	if len(req.Tools) > 0 && json.Unmarshal([]byte(text), &native) == nil && len(native.Calls) > 0 {
		for i, call := range native.Calls {
			native.Calls[i].Arguments = decodeArguments(call.Arguments)
		}
		return calling(req, native.Calls...), nil
	}
	return Message{Role: RoleAssistant, Content: text}, nil
}

// returned lists the ids in the results of an action.
func returned(history []Message, action string) (ids []string) {
	for _, m := range history {
		var answer struct {
			Action string
			Result []struct{ ID string }
		}
		if m.Role == RoleAssistant || json.Unmarshal([]byte(m.Content), &answer) != nil || answer.Action != action {
			continue
		}
		for _, record := range answer.Result {
			if !slices.Contains(ids, record.ID) {
				ids = append(ids, record.ID)
			}
		}
	}
	return ids
}
