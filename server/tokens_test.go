package server

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/trace"
	pb "example.com/interlock/proto/interlock/v1"
	"example.com/interlock/server/internal/ledger/ledgertest"
)

func TestAnAgentReachesOnlyItsOwnPacksSourcesAndRuns(t *testing.T) {
	f := serve(t, setup{})
	created := must(f.CreateToken(f.operator, &pb.CreateTokenRequest{
		Name:    "ada",
		Role:    pb.Role_ROLE_AGENT,
		Packs:   []string{"desk"},
		Sources: []string{"INBOX"},
	}))
	ada := f.withToken(created.Secret)
	bob := f.as("bob", pb.Role_ROLE_AGENT, "desk")
	err := errOf(f.StartRun(f.agent, &pb.StartRunRequest{Pack: "desk"}))
	refused(t, err, codes.Unauthenticated, pb.CodeTokenRequired)
	err = errOf(f.StartRun(ada, &pb.StartRunRequest{Pack: "mars"}))
	refused(t, err, codes.PermissionDenied, pb.CodePackForbidden)
	equal(t, "packs", len(must(f.ListPacks(ada, new(pb.ListPacksRequest))).Packs), 1)

	incident := &pb.Incident{Events: []*structpb.Struct{reading("hot", 95)}}
	started := must(f.StartRun(ada, &pb.StartRunRequest{Pack: "desk", Incident: incident}))
	equal(t, "why it is withheld", started.Withholdings[0].Reason.Code, pb.CodeSourceForbidden)
	run := started.RunId
	equal(t, "verdict", must(f.Authorize(ada, cool(run, "hot"))).Verdict, deny)
	allowed := must(f.Authorize(ada, propose(run, "PING")))
	asked := must(f.Authorize(ada, pay(run, "rent", "")))
	for _, err := range []error{
		errOf(f.Sanitize(bob, &pb.SanitizeRequest{RunId: run})),
		errOf(f.Authorize(bob, propose(run, "PING"))),
		errOf(f.AddEvidence(bob, &pb.AddEvidenceRequest{RunId: run, Events: readings(1)})),
		errOf(f.RecordOutcome(bob, &pb.RecordOutcomeRequest{
			DecisionId: allowed.DecisionId,
			Outcome:    pb.Outcome_OUTCOME_EXECUTED,
		})),
		errOf(f.AwaitApproval(bob, &pb.AwaitApprovalRequest{ApprovalId: asked.ApprovalId})),
		errOf(f.ListApprovals(bob, &pb.ListApprovalsRequest{RunId: run})),
		errOf(must(f.WatchTrace(bob, &pb.WatchTraceRequest{RunId: run})).Recv()),
		errOf(drain(f.ExportTrace(bob, &pb.ExportTraceRequest{RunId: run}))),
		errOf(f.FinishRun(bob, &pb.FinishRunRequest{RunId: run})),
	} {
		refused(t, err, codes.NotFound, pb.CodeRunUnknown)
	}
}

func TestNoTokenApprovesItsOwnRequest(t *testing.T) {
	f := serve(t, setup{})
	ada, bob := f.as("ada", pb.Role_ROLE_OPERATOR), f.as("bob", pb.Role_ROLE_OPERATOR)
	run := must(f.StartRun(ada, &pb.StartRunRequest{Pack: "desk"})).RunId
	approval := must(f.Authorize(ada, pay(run, "rent", ""))).ApprovalId
	yes := &pb.ResolveApprovalRequest{ApprovalId: approval, Approve: true}
	refused(t, errOf(f.ResolveApproval(ada, yes)), codes.PermissionDenied, pb.CodeSelfApproval)
	equal(t, "approver", must(f.ResolveApproval(bob, yes)).Approval.ResolvedBy, "bob")
	spend := pay(run, "rent", approval)
	equal(t, "spent by its approver", must(f.Authorize(bob, spend)).Verdict, deny)
	equal(t, "spent by who asked", must(f.Authorize(ada, spend)).Verdict, allow)

	var askers []string
	for _, line := range must(drain(f.ExportTrace(ada, &pb.ExportTraceRequest{RunId: run}))) {
		if d := must(trace.Open(line.Entry)).GetDecision(); d != nil {
			askers = append(askers, d.AskedBy)
		}
	}
	equal(t, "who asked", askers, []string{"ada", "bob", "ada"})

	test := must(f.StartRun(ada, &pb.StartRunRequest{Pack: "desk", Test: true})).RunId
	approval = must(f.Authorize(ada, pay(test, "rent", ""))).ApprovalId
	must(f.ResolveApproval(ada, &pb.ResolveApprovalRequest{ApprovalId: approval, Approve: true}))
}

func TestARevokedTokenEndsOnEveryReplica(t *testing.T) {
	onOneAndTwoServers(t, func(t *testing.T, pair [2]*fixture) {
		token := pair[0].secret("ada", pb.Role_ROLE_AUDITOR)
		ada := pair[1].withToken(token)
		watch := must(pair[1].WatchTrace(ada, &pb.WatchTraceRequest{OnlyNew: true}))
		must(watch.Header())
		must(pair[0].RevokeToken(pair[0].operator, &pb.RevokeTokenRequest{Name: "ada"}))
		refused(t, errOf(watch.Recv()), codes.Unauthenticated, pb.CodeTokenInvalid)
		err := errOf(pair[1].ListRuns(ada, new(pb.ListRunsRequest)))
		refused(t, err, codes.Unauthenticated, pb.CodeTokenInvalid)
		again := &pb.CreateTokenRequest{Name: "ada", Role: pb.Role_ROLE_AUDITOR}
		err = errOf(pair[0].CreateToken(pair[0].operator, again))
		refused(t, err, codes.AlreadyExists, pb.CodeTokenExists)
		pair[0].storesNo(token)
	})
}

// storesNo checks every byte of the data folder.
func (f *fixture) storesNo(text string) {
	f.t.Helper()
	for _, file := range must(filepath.Glob(filepath.Join(f.dir, "*"))) {
		if bytes.Contains(must(os.ReadFile(file)), []byte(text)) {
			f.t.Errorf("%s holds %q", file, text)
		}
	}
	backup := filepath.Join(f.t.TempDir(), "backup.db")
	ok(f.t, f.server.service.keys.ledger.Backup(f.t.Context(), backup))
	for position, call := range must(ledgertest.Calls(backup)) {
		if bytes.Contains(must(proto.Marshal(call)), []byte(text)) {
			f.t.Errorf("the call at %d holds %q", position, text)
		}
	}
}
