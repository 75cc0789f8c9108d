package server

import (
	"fmt"
	"strings"
	"testing"

	"go.uber.org/zap"
	logged "go.uber.org/zap/zaptest/observer"
	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
)

func TestASecretIsNeverStoredLoggedOrShown(t *testing.T) {
	const text = `{format: 1, name: vault,
		sources: {VAULT: {trust: trusted, fields: {pin: secret}}},
		actions: {unlock: {needs: [approval], secrets: [pin],
			parameters: {properties: {pin: {type: string}}},
			rules: [{id: known, argument: pin, from: [VAULT.pin]}]}}}`
	pack := must(policy.CompileFiles(map[string]string{"policy.yaml": text}))
	core, logs := logged.New(zap.DebugLevel)
	f := serve(t, setup{packs: []*policy.Pack{pack}, log: zap.New(core)})
	item := object(map[string]any{"id": "V", "source": "VAULT", "trusted": true, "pin": secret})
	incident := &pb.Incident{Events: []*structpb.Struct{item}}
	started := must(f.StartRun(f.agent, &pb.StartRunRequest{Pack: "vault", Incident: incident}))
	unlock := func(pin, approvalID string) *pb.AuthorizeRequest {
		req := propose(started.RunId, "unlock")
		req.GetProposal().Arguments = object(map[string]any{"pin": pin})
		req.ApprovalId = approvalID
		req.RequestId = fmt.Sprint(len(pin), approvalID)
		return req
	}
	wrong := f.decides(unlock(secret+"2", ""), deny, pb.CodeOriginNotAllowed)
	approval := f.decides(unlock(secret, ""), needsApproval).ApprovalId
	listed := must(f.ListApprovals(f.operator, new(pb.ListApprovalsRequest)))
	shown := fmt.Sprint(started, wrong.Reasons, listed)
	if !strings.Contains(shown, "SECRET: hidden") {
		t.Errorf("the approver is not told that it is hidden: %s", shown)
	}
	// The answer to a tool call repeats its arguments, and a retry still gets them.
	call := &pb.ToolCall{Name: "unlock", Arguments: `{"pin": "` + secret + `"}`}
	parsed := &pb.AuthorizeRequest{
		RunId:     started.RunId,
		RequestId: "parsed",
		Input:     &pb.AuthorizeRequest_ToolCall{ToolCall: call},
	}
	for range 2 {
		pin := f.decides(parsed, needsApproval).Proposal.Arguments.Fields["pin"]
		equal(t, "the pin", pin.GetStringValue(), secret)
	}
	f.resolve(approval, true)
	f.storesNo(secret)

	// The digests mean the same to the next server.
	f = f.restart(pack)
	f.decides(unlock(secret+"2", approval), deny)
	allowed := f.decides(unlock(secret, approval), allow).DecisionId
	echo := structpb.NewStructValue(object(map[string]any{secret: "opened with " + secret}))
	must(f.RecordOutcome(f.agent, &pb.RecordOutcomeRequest{
		DecisionId: allowed,
		Outcome:    pb.Outcome_OUTCOME_EXECUTED,
		Result:     echo,
		RequestId:  "echo",
	}))
	must(f.RecordModelError(f.agent, &pb.RecordModelErrorRequest{
		RunId:   started.RunId,
		Message: "choked on " + secret,
	}))
	export := &pb.ExportTraceRequest{RunId: started.RunId, IncludeWithheld: true}
	shown += fmt.Sprint(must(drain(f.ExportTrace(f.operator, export))), logs.All())
	if strings.Contains(shown, secret) {
		t.Errorf("the secret is in: %s", shown)
	}
	f.storesNo(secret)
}
