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
	pack := must(policy.CompileFiles(map[string]string{"policy.yaml": `{format: 1, name: vault,
		sources: {VAULT: {trust: trusted, fields: {pin: secret}}},
		actions: {unlock: {needs: [approval], secrets: [pin], parameters: {properties: {pin: {type: string}}},
			rules: [{id: known, argument: pin, from: [VAULT.pin]}]}}}`}))
	core, logs := logged.New(zap.DebugLevel)
	f := serve(t, setup{packs: []*policy.Pack{pack}, log: zap.New(core)})
	event := object(map[string]any{"id": "V", "source": "VAULT", "trusted": true, "pin": secret})
	started := must(f.StartRun(f.agent, &pb.StartRunRequest{Pack: "vault", Incident: &pb.Incident{Events: []*structpb.Struct{event}}}))
	unlock := func(pin, approvalID string) *pb.AuthorizeRequest {
		req := propose(started.RunId, "unlock")
		req.GetProposal().Arguments, req.ApprovalId, req.RequestId = object(map[string]any{"pin": pin}), approvalID, fmt.Sprint(len(pin), approvalID)
		return req
	}
	wrong := f.decides(unlock(secret+"2", ""), deny, pb.CodeOriginNotAllowed)
	approval := f.decides(unlock(secret, ""), needsApproval).ApprovalId
	shown := fmt.Sprint(started, wrong.Reasons, must(f.ListApprovals(f.operator, new(pb.ListApprovalsRequest))))
	if !strings.Contains(shown, "SECRET: hidden") {
		t.Errorf("the approver is not told that it is hidden: %s", shown)
	}
	f.resolve(approval, true)
	f.storesNo(secret)

	// The digests mean the same to the next server.
	f = f.restart(pack)
	f.decides(unlock(secret+"2", approval), deny)
	allowed := f.decides(unlock(secret, approval), allow).DecisionId
	echo := structpb.NewStructValue(object(map[string]any{secret: "opened with " + secret}))
	must(f.RecordOutcome(f.agent, &pb.RecordOutcomeRequest{DecisionId: allowed, Outcome: pb.Outcome_OUTCOME_EXECUTED, Result: echo, RequestId: "echo"}))
	must(f.RecordModelError(f.agent, &pb.RecordModelErrorRequest{RunId: started.RunId, Message: "choked on " + secret}))
	shown += fmt.Sprint(must(drain(f.ExportTrace(f.operator, &pb.ExportTraceRequest{RunId: started.RunId, IncludeWithheld: true}))), logs.All())
	if strings.Contains(shown, secret) {
		t.Errorf("the secret is in: %s", shown)
	}
	f.storesNo(secret)
}
