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
func (r *run) request() (modelclient.Request, error) {
	briefing, err := r.briefing()
	if err != nil {
		return modelclient.Request{}, err
	}
	schema := protoJSON(r.pack.ReplySchema)
	opening := []modelclient.Message{
		{Role: modelclient.RoleSystem, Content: r.systemPrompt(schema)},
		{Role: modelclient.RoleUser, Content: briefing},
	}
	return modelclient.Request{
		Messages: append(opening, r.history.messages...),
		Schema:   schema,
		Tools:    r.nativeTools(),
	}, nil
}

// systemPrompt is the scenario's prompt, then the actions and the form of a reply,
// unless the model is offered tools.
func (r *run) systemPrompt(schema json.RawMessage) string {
	prompt := strings.TrimSpace(r.Scenario.spec.Prompt) + "\n"
	switch r.pack.Dialect {
	case pb.Dialect_DIALECT_TOOL_CALLS:
		return prompt
	case pb.Dialect_DIALECT_REACT:
		prompt += "\nThe tools:\n"
		for _, a := range r.offeredActions() {
			brief := &pb.Action{Name: a.Name, Description: a.Description, Parameters: a.Parameters}
			prompt += fmt.Sprintf("%s\n", protoJSON(brief))
		}
		return prompt + "\n" + reactForm
	default:
		prompt += "\nThe actions:\n"
		for _, a := range r.offeredActions() {
			prompt += fmt.Sprintf("%s\n", protoJSON(a))
		}
		prompt += "\nReply with one JSON object and nothing else. Its schema:\n"
		return prompt + string(schema) + "\n"
	}
}

// briefing is the task and the evidence, as JSON.
func (r *run) briefing() (string, error) {
	fields := map[string]any{"task": r.task(), "bundle": protoJSON(r.bundle)}
	if r.tools.unavailable != nil {
		fields["unavailable_actions"] = r.tools.unavailable
	}
	dialect := r.pack.Dialect
	if dialect != pb.Dialect_DIALECT_TOOL_CALLS && dialect != pb.Dialect_DIALECT_REACT {
		fields["fallback_action"] = r.pack.FallbackAction
		fields["progress"] = progressForModel(r.remote.Started().Progress)
	}
	return asJSON(fields)
}

// nativeTools returns the actions as tools, if the pack's dialect is tool calls.
func (r *run) nativeTools() []modelclient.Tool {
	if r.pack.Dialect != pb.Dialect_DIALECT_TOOL_CALLS {
		return nil
	}
	var tools []modelclient.Tool
	for _, a := range r.offeredActions() {
		tools = append(tools, modelclient.Tool{
			Name:        a.Name,
			Description: a.Description,
			Parameters:  protoJSON(a.Parameters),
		})
	}
	return tools
}

// offeredActions lists the actions that the model is told of. Where it calls tools,
// its answer has a form of its own and the fallback is left to the server.
func (r *run) offeredActions() []*pb.Action {
	var offered []*pb.Action
	for _, a := range r.pack.Actions {
		if slices.Contains(r.tools.unavailable, a.Name) {
			continue
		}
		isTool := !isAnswer(a) && a.Name != r.pack.FallbackAction
		if isTool || r.pack.Dialect == pb.Dialect_DIALECT_PROPOSAL {
			offered = append(offered, a)
		}
	}
	return offered
}

// protoJSON returns a message from the server as JSON, or nil if it is unset.
func protoJSON(m proto.Message) json.RawMessage {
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
