package conformance_test

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/structpb"

	interlock "example.com/interlock/clients/go"
	pb "example.com/interlock/proto/interlock/v1"
)

func TestGo(t *testing.T) {
	s := serve(t)
	play(t, func(t *testing.T, tc *testCase) (host, string) {
		h := &goHost{service: s, t: t}
		askOperator := func(_ context.Context, pending *pb.Approval) (bool, error) {
			return s.answer(t, pending.ApprovalId, h.operator), nil
		}
		req := &pb.StartRunRequest{
			Pack:      cmp.Or(tc.Pack, pack),
			Task:      tc.Task,
			Principal: structOf(tc.Principal),
			Key:       tc.Key,
			Incident:  &pb.Incident{Payload: structOf(tc.Payload)},
		}
		options := interlock.Options{
			OnApproval: askOperator,
			OnDecision: func(_ *pb.AuthorizeRequest, d *pb.AuthorizeResponse) { h.decision = d },
		}
		run, err := interlock.Start(t.Context(), s.conn, req, options)
		if err != nil {
			return nil, cmp.Or(pb.ErrorCode(err), err.Error())
		}
		h.run = run
		return h, ""
	})
}

func structOf(fields map[string]any) *structpb.Struct {
	if fields == nil {
		return nil
	}
	return must(structpb.NewStruct(fields))
}

type goHost struct {
	*service
	t        *testing.T
	run      *interlock.Run
	operator string
	decision *pb.AuthorizeResponse // the latest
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
	if c.CallID != "" {
		guarded = func(ctx context.Context, arguments map[string]any) (json.RawMessage, error) {
			return interlock.GuardOnce(h.run, c.Action, tool)(ctx, c.CallID, arguments)
		}
	}
	result, err := guarded(h.t.Context(), expandTags(c.Arguments).(map[string]any))
	got = h.answerOf(result, err)
	if refusal, ok := errors.AsType[*interlock.Refusal](err); ok {
		if id, isPending := refusal.PendingApproval(); isPending {
			h.answer(h.t, id, c.Answered)
		}
	}
	if h.decision.ShadowVerdict != pb.Verdict_VERDICT_UNSPECIFIED {
		got.ShadowVerdict = h.decision.ShadowVerdict.String()
	}
	for _, reason := range h.decision.ShadowReasons {
		got.ShadowCodes = append(got.ShadowCodes, reason.Code)
		if err != nil && strings.Contains(err.Error(), reason.Message) {
			h.t.Errorf("a shadow reason is in the text for the model: %v", err)
		}
	}
	return got, ran
}

func (h *goHost) dieIn(c call) {
	req := interlock.Propose(&pb.Proposal{Action: c.Action, Arguments: structOf(c.Arguments)})
	req.RunId, req.CallId = h.run.ID(), c.CallID
	must(pb.NewPolicyServiceClient(h.conn).Authorize(h.t.Context(), req))
}

func (h *goHost) addPayload(payload map[string]any) {
	must(h.run.AddEvidence(h.t.Context(), &pb.AddEvidenceRequest{Payload: structOf(payload)}))
}

func (h *goHost) resumed() bool { return h.run.Resumed() }

func (h *goHost) labels() (labels []string) {
	for _, l := range h.run.Labels() {
		labels = append(labels, l.Name+" from "+cmp.Or(l.Action, l.Source))
	}
	return labels
}

// answerOf reads what a guarded tool returned.
func (h *goHost) answerOf(result json.RawMessage, err error) answer {
	if errors.Is(err, interlock.ErrOutcomeUnknown) {
		return answer{Unknown: true}
	}
	if refusal, ok := errors.AsType[*interlock.Refusal](err); ok {
		got := answer{Verdict: refusal.Decision.Verdict.String()}
		at, ok := refusal.RetryAt()
		got.CanRetry = ok && at.After(time.Now())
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
