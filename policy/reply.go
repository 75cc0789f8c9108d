package policy

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"

	pb "example.com/interlock/proto/interlock/v1"
)

// parse reads a model's reply as a proposal, or says why it cannot.
func (p *Pack) parse(reply string) (*pb.Proposal, []*pb.Reason) {
	if p.info.Dialect == pb.Dialect_DIALECT_TOOL_CALLS {
		return p.parseAnswer(reply)
	}
	allowed, required := p.replyKeys()
	hint := "reply with one JSON object and nothing else, with the keys " + strings.Join(allowed, ", ")
	if p.info.Dialect == pb.Dialect_DIALECT_REACT {
		hint = `reply with one JSON object and nothing else: {"thought", "action", "params"} or {"thought", "answer"}`
	}
	object, fault := unwrap(reply)
	if fault != nil {
		return nil, refusals(hint, *fault)
	}
	fields := object.Fields
	if flaws := shape(fields, allowed, required); flaws != nil {
		return nil, refusals(hint, flaws...)
	}
	text := func(key string) string { return fields[key].GetStringValue() }
	if p.info.Dialect == pb.Dialect_DIALECT_REACT {
		switch acts, answers := fields["action"] != nil, fields["answer"] != nil; {
		case answers && (acts || fields["params"] != nil):
			return nil, refusals(hint, flaw{pb.CodeReplyAmbiguous, "", "the reply both acts and answers"})
		case answers:
			return p.answer(text("answer"), text("thought")), nil
		case !acts:
			return nil, refusals(hint, flaw{pb.CodeReplyKeysInvalid, "action", "the reply has neither an action nor an answer"})
		}
		return &pb.Proposal{Action: text("action"), Arguments: fields["params"].GetStructValue(), Rationale: text("thought")}, nil
	}
	proposal := &pb.Proposal{
		Action: text("action"), Target: text("target"), Arguments: fields["arguments"].GetStructValue(),
		Rationale: text("rationale"), RunbookId: text("runbook_id"), Finished: fields["finished"].GetBoolValue(),
	}
	for _, id := range fields["evidence_ids"].GetListValue().GetValues() {
		proposal.EvidenceIds = append(proposal.EvidenceIds, id.GetStringValue())
	}
	return proposal, nil
}

// shape returns how an object's keys and their types differ from those wanted.
func shape(fields map[string]*structpb.Value, allowed, required []string) (flaws []flaw) {
	known := 0
	for _, key := range allowed {
		v, present := fields[key]
		switch want := replyKinds[key]; {
		case !present:
			if slices.Contains(required, key) {
				flaws = append(flaws, flaw{pb.CodeReplyKeysInvalid, key, "the reply lacks " + key})
			}
			continue
		case kindOf(v) != want:
			flaws = append(flaws, flaw{pb.CodeReplyKeysInvalid, key, fmt.Sprintf("%s must be of type %s, not %s", key, want, kindOf(v))})
		case slices.ContainsFunc(v.GetListValue().GetValues(), func(id *structpb.Value) bool { return kindOf(id) != "string" }):
			flaws = append(flaws, flaw{pb.CodeReplyKeysInvalid, key, key + " must hold only strings"})
		}
		known++
	}
	if len(fields) > known {
		flaws = append(flaws, flaw{pb.CodeReplyKeysInvalid, "", "the reply has a key that it may not have"})
	}
	return flaws
}

// writtenCall matches a reply that starts as a tool call would.
var writtenCall = regexp.MustCompile("^(```\\w*\\s*)?(<\\|?(tool_call|function)|\\[TOOL_CALLS]|\\[?\\s*\\{\\s*\"(name|tool|function|type)\")")

// parseAnswer reads plain text, which is the answer unless it is a tool call
// that the model wrote out and did not make.
func (p *Pack) parseAnswer(reply string) (*pb.Proposal, []*pb.Reason) {
	text, fault := spoken(reply)
	if fault == nil && writtenCall.MatchString(text) {
		fault = &flaw{code: pb.CodeReplyMalformed, message: "the reply is a tool call written as text, so it was not run"}
	}
	if fault != nil {
		return nil, refusals("call a tool through the tool interface, or give your answer in plain text", *fault)
	}
	return p.answer(text, ""), nil
}

func (p *Pack) answer(text, rationale string) *pb.Proposal {
	return &pb.Proposal{
		Action: p.builtIn[pb.ActionKind_ACTION_KIND_ANSWER].Name, Rationale: rationale, Finished: true,
		Arguments: &structpb.Struct{Fields: map[string]*structpb.Value{argText: structpb.NewStringValue(text)}},
	}
}

// parseCall reads a native tool call.
func parseCall(call *pb.ToolCall) (*pb.Proposal, []*pb.Reason) {
	const hint = "give the arguments as one JSON object"
	if len(call.Name)+len(call.Arguments) > pb.MaxReplyBytes {
		return nil, refusals("send less at a time", flaw{pb.CodeReplyTooLarge, "", fmt.Sprintf("the call is past the limit of %d bytes", pb.MaxReplyBytes)})
	}
	if strings.TrimSpace(call.Arguments) == "" {
		return &pb.Proposal{Action: call.Name}, nil
	}
	arguments, fault := strictObject([]byte(call.Arguments))
	if fault != nil {
		return nil, refusals(hint, *fault)
	}
	return &pb.Proposal{Action: call.Name, Arguments: arguments}, nil
}

func refusals(hint string, flaws ...flaw) []*pb.Reason {
	reasons := make([]*pb.Reason, len(flaws))
	for i, f := range flaws {
		reasons[i] = &pb.Reason{Code: f.code, Field: f.field, Message: f.message, Hint: hint}
	}
	return reasons
}
