package server

import (
	"context"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	pb "example.com/interlock/proto/interlock/v1"
)

type replayable interface {
	proto.Message
	GetReplayed() bool
}

// A writeCall is a call that takes a request id, and other content for that id.
type writeCall struct {
	method     string
	req, other proto.Message
	resp       replayable
}

// writes returns a valid call of each RPC that writes, in an order that works.
func (f *fixture) writes(requestID string) []writeCall {
	run, cancelled := f.start(), f.start()
	decision := f.decides(propose(run, "PING"), allow).DecisionId
	approval := f.ask(run, "rent")
	outcome := func(o pb.Outcome) *pb.RecordOutcomeRequest {
		return &pb.RecordOutcomeRequest{DecisionId: decision, Outcome: o}
	}
	calls := []writeCall{
		{
			method: "StartRun",
			req:    &pb.StartRunRequest{Pack: "desk"},
			other:  &pb.StartRunRequest{Pack: "mars"},
			resp:   new(pb.StartRunResponse),
		},
		{
			method: "Authorize",
			req:    &pb.AuthorizeRequest{Pack: "desk", Input: propose("", "PING").Input},
			other:  &pb.AuthorizeRequest{Pack: "desk", Input: propose("", "CALL").Input},
			resp:   new(pb.AuthorizeResponse),
		},
		{
			method: "Authorize",
			req:    propose(run, "ONCE"),
			other:  propose(cancelled, "ONCE"),
			resp:   new(pb.AuthorizeResponse),
		},
		{
			method: "AddEvidence",
			req:    &pb.AddEvidenceRequest{RunId: run, Events: secrets()},
			other:  &pb.AddEvidenceRequest{RunId: run},
			resp:   new(pb.AddEvidenceResponse),
		},
		{
			method: "RecordOutcome",
			req:    outcome(pb.Outcome_OUTCOME_ERROR),
			other:  outcome(pb.Outcome_OUTCOME_EXECUTED),
			resp:   new(pb.RecordOutcomeResponse),
		},
		{
			method: "RecordModelError",
			req:    &pb.RecordModelErrorRequest{RunId: run},
			other:  &pb.RecordModelErrorRequest{RunId: run, Message: "m"},
			resp:   new(pb.RecordModelErrorResponse),
		},
		{
			method: "ResolveApproval",
			req:    &pb.ResolveApprovalRequest{ApprovalId: approval},
			other:  &pb.ResolveApprovalRequest{ApprovalId: approval, Approve: true},
			resp:   new(pb.ResolveApprovalResponse),
		},
		{
			method: "WithdrawAction",
			req:    &pb.WithdrawActionRequest{RunId: run, Action: "COOL"},
			other:  &pb.WithdrawActionRequest{RunId: run, Action: "PAY"},
			resp:   new(pb.WithdrawActionResponse),
		},
		{
			method: "FinishRun",
			req:    &pb.FinishRunRequest{RunId: run},
			other:  &pb.FinishRunRequest{RunId: run, Note: "n"},
			resp:   new(pb.FinishRunResponse),
		},
		{
			method: "CancelRun",
			req:    &pb.CancelRunRequest{RunId: cancelled},
			other:  &pb.CancelRunRequest{RunId: run},
			resp:   new(pb.CancelRunResponse),
		},
	}
	for i, w := range calls {
		id := protoreflect.ValueOfString(requestID + string(rune('a'+i)))
		set(w.req, "request_id", id)
		set(w.other, "request_id", id)
	}
	return calls
}

func set(m proto.Message, field protoreflect.Name, value protoreflect.Value) {
	m.ProtoReflect().Set(m.ProtoReflect().Descriptor().Fields().ByName(field), value)
}

func (f *fixture) call(ctx context.Context, w writeCall) (replayable, error) {
	resp := proto.CloneOf(w.resp)
	return resp, f.conn.Invoke(ctx, "/interlock.v1.PolicyService/"+w.method, w.req, resp)
}

func TestRetriesOfEachWrite(t *testing.T) {
	onOneAndTwoServers(t, func(t *testing.T, servers [2]*fixture) {
		f := servers[0]
		tested := map[string]bool{}
		for _, w := range f.writes("r") {
			tested[w.method] = true
			replies := race(t, 10, func(i int) (replayable, error) {
				return servers[i%2].call(f.operator, w)
			})
			entries := f.entries()
			later := must(f.call(f.operator, w))
			firsts := 0
			for _, resp := range replies {
				if !resp.GetReplayed() {
					firsts++
				}
				set(resp, "replayed", protoreflect.ValueOfBool(true))
				equal(t, w.method, resp, later)
			}
			equal(t, w.method+": answers that were not replayed", firsts, 1)

			w.req = w.other
			refused(t, errOf(f.call(f.operator, w)), codes.AlreadyExists, pb.CodeRequestIDReused)
			equal(t, w.method+": entries", f.entries(), entries)
		}
		methods := pb.File_interlock_v1_service_proto.Services().Get(0).Methods()
		for i := range methods.Len() {
			m := methods.Get(i)
			name := string(m.Name())
			takesID := m.Input().Fields().ByName("request_id") != nil
			equal(t, name+" is tested", tested[name], takesID)
		}
	})
}

func TestARetryOutlivesTheServerAndThePack(t *testing.T) {
	f := serve(t, setup{})
	req := &pb.StartRunRequest{Pack: "desk", RequestId: "r"}
	first := must(f.StartRun(f.agent, req))
	f = f.restart(testPacks()[1])
	again, err := f.StartRun(f.agent, req)
	ok(t, err)
	first.Replayed = true
	equal(t, "answer", again, first)
}

func TestRequestIDsAreScopedToTheCallerAndNotToTheRPC(t *testing.T) {
	f := serve(t, setup{})
	req := &pb.StartRunRequest{Pack: "desk", RequestId: "r"}
	agents, operators := must(f.StartRun(f.agent, req)), must(f.StartRun(f.operator, req))
	if operators.Replayed || operators.RunId == agents.RunId {
		t.Errorf("the operator got the agent's answer: %v", operators)
	}
	// These two requests have the same bytes on the wire.
	must(f.RecordModelError(f.agent, &pb.RecordModelErrorRequest{
		RunId:     agents.RunId,
		RequestId: "s",
	}))
	err := errOf(f.FinishRun(f.agent, &pb.FinishRunRequest{RunId: agents.RunId, RequestId: "s"}))
	refused(t, err, codes.AlreadyExists, pb.CodeRequestIDReused)
}
