package orchestrator

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"example.com/interlock/internal/safetext"
	"example.com/interlock/modelclient"
	pb "example.com/interlock/proto/interlock/v1"
)

const reactForm = `Reply with one JSON object and nothing else. To use a tool:
{"thought": "why", "action": "TOOL", "params": {"NAME": "VALUE"}}
To end with your answer:
{"thought": "why", "answer": "the answer"}
`

// request is the conversation so far, in the pack's dialect. It opens with a
// briefing that changes only when the evidence does, so a server can cache it.
func (r *run) request() (req modelclient.Request, _ error) {
	system := strings.TrimSpace(r.Scenario.spec.Prompt) + "\n"
	briefing := map[string]any{"task": r.task(), "bundle": encoded(r.bundle)}
	if r.tools.unavailable != nil {
		briefing["unavailable_actions"] = r.tools.unavailable
	}
	switch req.Schema = encoded(r.pack.ReplySchema); r.pack.Dialect {
	case pb.Dialect_DIALECT_TOOL_CALLS:
		for _, a := range r.offered() {
			req.Tools = append(req.Tools, modelclient.Tool{Name: a.Name, Description: a.Description, Parameters: encoded(a.Parameters)})
		}
	case pb.Dialect_DIALECT_REACT:
		system += "\nThe tools:\n"
		for _, a := range r.offered() {
			system += fmt.Sprintf("%s\n", encoded(&pb.Action{Name: a.Name, Description: a.Description, Parameters: a.Parameters}))
		}
		system += "\n" + reactForm
	default:
		system += "\nThe actions:\n"
		for _, a := range r.offered() {
			system += fmt.Sprintf("%s\n", encoded(a))
		}
		system += fmt.Sprintf("\nReply with one JSON object and nothing else. Its schema:\n%s\n", req.Schema)
		briefing["fallback_action"], briefing["progress"] = r.pack.FallbackAction, encoded(r.guard.Started().Progress)
	}
	content, err := asJSON(briefing)
	req.Messages = append([]modelclient.Message{
		{Role: modelclient.RoleSystem, Content: system}, {Role: modelclient.RoleUser, Content: content},
	}, r.history.messages...)
	return req, err
}

// offered lists the actions that the model is told of. Where it calls tools, its
// answer has a form of its own and the fallback is left to the server.
func (r *run) offered() []*pb.Action {
	return slices.DeleteFunc(slices.Clone(r.pack.Actions), func(a *pb.Action) bool {
		isTool := a.Kind != pb.ActionKind_ACTION_KIND_ANSWER && a.Name != r.pack.FallbackAction
		return slices.Contains(r.tools.unavailable, a.Name) || !isTool && r.pack.Dialect != pb.Dialect_DIALECT_PROPOSAL
	})
}

// encoded returns a message from the server as JSON, or nil if it is unset.
func encoded(m proto.Message) json.RawMessage {
	if !m.ProtoReflect().IsValid() {
		return nil
	}
	data, _ := safetext.JSON(m) // the ledger holds it as JSON too
	return data
}

// asJSON is how all evidence reaches a model, so that none can pass for the
// prompt's own structure.
func asJSON(v any) (string, error) {
	data, err := safetext.Marshal(v)
	return string(data), err
}
