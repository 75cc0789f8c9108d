package interlock

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"google.golang.org/protobuf/proto"

	pb "example.com/interlock/proto/interlock/v1"
)

// A Tool carries out an allowed proposal. It must act on that, and not on its
// own reading of what the model wrote.
//
// Its result is a protobuf message, a [Noted], or anything that encoding/json
// takes. Each byte that is not valid UTF-8 becomes U+FFFD, and a whole number
// beyond ±2^53 becomes a string of its digits.
type Tool func(ctx context.Context, allowed *pb.Proposal) (any, error)

// Propose is a call that the host has put together.
func Propose(p *pb.Proposal) *pb.AuthorizeRequest {
	return &pb.AuthorizeRequest{Input: &pb.AuthorizeRequest_Proposal{Proposal: p}}
}

// Reply is a model's raw text, for the server to parse.
func Reply(text string) *pb.AuthorizeRequest {
	reply := modelText(text)
	return &pb.AuthorizeRequest{Input: &pb.AuthorizeRequest_ModelReply{ModelReply: reply}}
}

// ToolCall is a model's native call of a tool. The arguments are the text of a
// JSON object. Set SameTurn on each call of a reply but the first.
func ToolCall(name, arguments string) *pb.AuthorizeRequest {
	call := &pb.ToolCall{Name: modelText(name), Arguments: modelText(arguments)}
	return &pb.AuthorizeRequest{Input: &pb.AuthorizeRequest_ToolCall{ToolCall: call}}
}

// modelText makes any text fit in a request, so that the server records its
// refusal. Past the limit only the length matters. Each invalid byte is replaced
// on its own, so that no text shrinks to fit.
func modelText(text string) string {
	text = text[:min(len(text), pb.MaxReplyBytes+1)]
	return string([]rune(text))
}

// Do authorizes a call, waits for an approval if it needs one, runs the tool,
// and records the outcome even if ctx is cancelled by then. It returns the view
// of the result that a model may see. If a rule withheld the result, that view
// is a string which says so.
//
// If the tool ran, an error is a [*ToolError] or wraps [ErrUnrecorded]. With any
// other, such as a [*Refusal], it did not run. A call with a CallId can also end with
// [ErrOutcomeUnknown] or [ErrPaused], or with a result from the ledger, marked Replayed.
func (r *Run) Do(
	ctx context.Context, call *pb.AuthorizeRequest, tool Tool,
) (*pb.RecordOutcomeResponse, error) {
	return r.DoWaitingUntil(ctx, time.Time{}, call, tool)
}

// DoWaitingUntil is Do, but waits for an operator only until the deadline, unless that is
// zero. Then the call is refused as with [NoWait]. Unlike the end of ctx, the deadline stops
// nothing else, so an approval that comes at the last moment is not spent in vain.
func (r *Run) DoWaitingUntil(
	ctx context.Context, deadline time.Time, call *pb.AuthorizeRequest, tool Tool,
) (*pb.RecordOutcomeResponse, error) {
	call = proto.CloneOf(call)
	decision, err := r.authorize(ctx, call)
	if err != nil {
		return nil, err
	}
	proposal := call.GetProposal()
	if proposal == nil {
		proposal = decision.Proposal
	}
	// Spending an approval opens a new one if another rule has begun to ask.
	sought := ""
	for decision.Verdict == pb.Verdict_VERDICT_NEEDS_APPROVAL && decision.ApprovalId != sought {
		sought = decision.ApprovalId
		decision, err = r.seekApproval(ctx, deadline, decision, proposal, call.CallId)
		if err != nil {
			return nil, err
		}
	}
	switch {
	case decision.Earlier != nil:
		return recall(decision.Earlier)
	case decision.Verdict != pb.Verdict_VERDICT_ALLOW:
		return nil, &Refusal{Decision: decision}
	case proposal == nil || decision.DecisionId == "":
		return nil, errIncompleteAllow
	}
	return r.execute(ctx, permit{decision.DecisionId, proposal, call.CallId != ""}, tool)
}

func (r *Run) authorize(
	ctx context.Context, req *pb.AuthorizeRequest,
) (*pb.AuthorizeResponse, error) {
	req.RunId = r.ID()
	req.RequestId = r.requestID()
	resp, err := send(ctx, r.options, r.client.Authorize, req)
	if err != nil {
		return nil, err
	}
	r.labels.update(resp.Progress)
	if r.options.OnDecision != nil {
		r.options.OnDecision(req, resp)
	}
	return resp, nil
}

// Guard wraps fn as the pack's action of that name. In must encode as a JSON
// object of the action's parameters, and fn is given the arguments that the
// server allowed. The wrapper returns the sanitized result as JSON, ready for a
// model, and the errors of [Run.Do].
func Guard[In, Out any](
	r *Run, action string, fn func(context.Context, In) (Out, error),
) func(context.Context, In) (json.RawMessage, error) {
	return func(ctx context.Context, in In) (json.RawMessage, error) {
		return doTyped(ctx, r, action, "", fn, in)
	}
}

func doTyped[In, Out any](
	ctx context.Context, r *Run, action, callID string, fn func(context.Context, In) (Out, error), in In,
) (json.RawMessage, error) {
	tool := func(ctx context.Context, allowed *pb.Proposal) (any, error) {
		var in In
		if err := decodeArguments(allowed, &in); err != nil {
			return nil, fmt.Errorf("read the arguments of %s: %w", action, err)
		}
		return fn(ctx, in)
	}
	// Sent as text, a number that is too large is refused instead of rounded.
	arguments, err := json.Marshal(in)
	if err != nil {
		return nil, fmt.Errorf("encode the arguments of %s: %w", action, err)
	}
	call := ToolCall(action, string(arguments))
	call.CallId = callID
	resp, err := r.Do(ctx, call, tool)
	if err != nil {
		return nil, err
	}
	return json.Marshal(resp.Result.AsInterface())
}

func decodeArguments(p *pb.Proposal, into any) error {
	data, err := json.Marshal(p.Arguments.AsMap())
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}
