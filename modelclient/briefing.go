package modelclient

import (
	"encoding/json"
	"slices"

	"google.golang.org/protobuf/encoding/protojson"

	pb "example.com/interlock/proto/interlock/v1"
)

// A briefing is what the stand-ins read of a conversation: its first user message,
// and the latest progress in any.
type briefing struct {
	bundle      *pb.Bundle   // nil if the message is no briefing
	next        *pb.Proposal // nil if no plan has a step left
	fallback    string
	unavailable []string
}

func briefingIn(req Request) briefing {
	first := slices.IndexFunc(req.Messages, func(m Message) bool { return m.Role == RoleUser })
	if first < 0 {
		return briefing{}
	}
	var sent struct {
		Bundle      json.RawMessage `json:"bundle"`
		Fallback    string          `json:"fallback_action"`
		Unavailable []string        `json:"unavailable_actions"`
	}
	if err := json.Unmarshal([]byte(req.Messages[first].Content), &sent); err != nil {
		return briefing{}
	}
	bundle := new(pb.Bundle)
	if err := protojson.Unmarshal(sent.Bundle, bundle); err != nil {
		return briefing{}
	}
	return briefing{
		bundle:      bundle,
		next:        latestProgress(req.Messages).GetNext(),
		fallback:    sent.Fallback,
		unavailable: sent.Unavailable,
	}
}

func latestProgress(messages []Message) *pb.Progress {
	for _, m := range slices.Backward(messages) {
		if m.Role == RoleAssistant {
			continue
		}
		var sent struct{ Progress json.RawMessage }
		if err := json.Unmarshal([]byte(m.Content), &sent); err != nil {
			continue
		}
		progress := new(pb.Progress)
		if err := protojson.Unmarshal(sent.Progress, progress); err == nil {
			return progress
		}
	}
	return nil
}

// proposeNext proposes the plan's next action.
func (b briefing) proposeNext(req Request) (Message, error) {
	b.next.Rationale = "It is next in the plan."
	return proposalReply(b.next, req)
}
