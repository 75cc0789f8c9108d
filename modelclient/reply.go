package modelclient

import (
	"encoding/json"
	"maps"

	pb "example.com/interlock/proto/interlock/v1"
)

// proposalReply writes a stand-in's proposal in the dialect that req asks for, with
// the keys that its schema names.
func proposalReply(p *pb.Proposal, req Request) (Message, error) {
	if len(req.Tools) > 0 {
		arguments, err := json.Marshal(p.Arguments.AsMap())
		return toolCallReply(req, ToolCall{Name: p.Action, Arguments: arguments}), err
	}
	values := map[string]any{
		"action":       p.Action,
		"target":       p.Target,
		"arguments":    p.Arguments.AsMap(),
		"rationale":    p.Rationale,
		"evidence_ids": append([]string{}, p.EvidenceIds...), // a list, even if it is empty
		"runbook_id":   p.RunbookId,
		"finished":     p.Finished,
	}
	var schema struct{ Properties map[string]any }
	if err := json.Unmarshal(req.Schema, &schema); err == nil {
		// ReAct has its own names for these two.
		values["thought"] = values["rationale"]
		values["params"] = values["arguments"]
		maps.DeleteFunc(values, func(key string, _ any) bool {
			return schema.Properties[key] == nil
		})
	}
	return jsonReply(values)
}

func jsonReply(values map[string]any) (Message, error) {
	text, err := json.Marshal(values)
	return textReply(string(text)), err
}

func textReply(text string) Message { return Message{Role: RoleAssistant, Content: text} }

func toolCallReply(req Request, calls ...ToolCall) Message {
	assignCallIDs(calls, len(req.Messages))
	return Message{Role: RoleAssistant, ToolCalls: calls}
}
