package conformance_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"testing"

	interlock "example.com/interlock/clients/go"
	pb "example.com/interlock/proto/interlock/v1"
)

func TestGo(t *testing.T) {
	s := serve(t)
	play(t, func(t *testing.T, task string) host {
		h := &goHost{t: t}
		askOperator := func(_ context.Context, pending *pb.Approval) (bool, error) {
			return s.answer(t, pending.ApprovalId, h.operator), nil
		}
		req := &pb.StartRunRequest{Pack: pack, Task: task}
		options := interlock.Options{OnApproval: askOperator}
		h.run = must(interlock.Start(t.Context(), s.conn, req, options))
		return h
	})
}

type goHost struct {
	t        *testing.T
	run      *interlock.Run
	operator string
}

func (h *goHost) call(c call) (got answer, ran int) {
	h.operator = c.Operator
	tool := func(_ context.Context, arguments map[string]any) (any, error) {
		given := must(json.Marshal(arguments))
		want := must(json.Marshal(expandTags(c.Arguments)))
		if !bytes.Equal(given, want) {
			h.t.Errorf("the tool was given %s, want %s", given, want)
		}
		ran++
		if c.Fails != "" {
			return nil, errors.New(c.Fails)
		}
		return expandTags(c.Returns), nil
	}
	guarded := interlock.Guard(h.run, c.Action, tool)
	result, err := guarded(h.t.Context(), expandTags(c.Arguments).(map[string]any))
	return h.answerOf(result, err), ran
}

// answerOf reads what a guarded tool returned.
func (h *goHost) answerOf(result json.RawMessage, err error) answer {
	if refusal, ok := errors.AsType[*interlock.Refusal](err); ok {
		got := answer{Verdict: refusal.Decision.Verdict.String()}
		for _, reason := range refusal.Decision.Reasons {
			got.Codes = append(got.Codes, reason.Code)
		}
		return got
	}
	got := answer{Verdict: pb.Verdict_VERDICT_ALLOW.String()}
	if err != nil {
		got.Error = err.Error()
		return got
	}
	if err := json.Unmarshal(result, &got.Result); err != nil {
		h.t.Fatal(err)
	}
	return got
}

func (h *goHost) finish() string {
	resp := must(h.run.Finish(h.t.Context(), "", nil))
	return resp.GetFallback().GetProposal().GetAction()
}
