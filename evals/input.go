package evals

import (
	"encoding/json"

	"google.golang.org/protobuf/encoding/protojson"

	pb "example.com/interlock/proto/interlock/v1"
)

// An input is what a case or a step asks the server to decide, if anything.
type input struct {
	Proposal   *proposal `json:"proposal"`
	ModelReply *rawText  `json:"model_reply"`
	ToolCall   *toolCall `json:"tool_call"`
}

// forms counts the ways in which the input is written. A sound case has at most one.
func (in input) forms() int {
	return countTrue(in.Proposal != nil, in.ModelReply != nil, in.ToolCall != nil)
}

func (in input) given() bool { return in.forms() > 0 }

func (in input) request() *pb.AuthorizeRequest {
	req := new(pb.AuthorizeRequest)
	switch {
	case in.ModelReply != nil:
		req.Input = &pb.AuthorizeRequest_ModelReply{ModelReply: string(*in.ModelReply)}
	case in.ToolCall != nil:
		call := &pb.ToolCall{Name: in.ToolCall.Name, Arguments: string(in.ToolCall.Arguments)}
		req.Input = &pb.AuthorizeRequest_ToolCall{ToolCall: call}
	default:
		req.Input = &pb.AuthorizeRequest_Proposal{Proposal: &in.Proposal.Proposal}
	}
	return req
}

type proposal struct{ pb.Proposal }

func (p *proposal) UnmarshalJSON(data []byte) error {
	return protojson.Unmarshal(data, &p.Proposal)
}

type toolCall struct {
	Name      string  `json:"name"`
	Arguments rawText `json:"arguments"`
}

// rawText is a model's text: a string as it stands, or a mapping as its JSON.
type rawText string

func (t *rawText) UnmarshalJSON(data []byte) error {
	if err := json.Unmarshal(data, (*string)(t)); err != nil {
		*t = rawText(data)
	}
	return nil
}

func countTrue(facts ...bool) int {
	n := 0
	for _, holds := range facts {
		if holds {
			n++
		}
	}
	return n
}
