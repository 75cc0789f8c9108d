package policy_test

import (
	"strings"
	"time"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/testing/protocmp"
	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
)

// A session is a run with a clock.
type session struct {
	*policy.Run
	t   failer
	now time.Time
}

// newSession has a run that has no caller and is not started.
func newSession(t failer, pack *policy.Pack) *session {
	return &session{Run: policy.NewRun(pack, "run"), t: t, now: epoch}
}

// start starts a run on module M4, with these items of evidence.
func start(t failer, pack *policy.Pack, texts ...string) *session {
	return startWith(t, pack, &pb.StartRunRequest{Incident: incident(texts...)})
}

func startWith(t failer, pack *policy.Pack, req *pb.StartRunRequest) *session {
	s := newSession(t, pack)
	s.As(agent)
	must(s.Start(req, s.now))
	return s
}

func decide(r *policy.Run, p *pb.Proposal, approvalID string, now time.Time) *pb.AuthorizeResponse {
	input := &pb.AuthorizeRequest_Proposal{Proposal: p}
	return must(r.Authorize(&pb.AuthorizeRequest{ApprovalId: approvalID, Input: input}, now))
}

func (s *session) ask(proposal, approvalID string) *pb.AuthorizeResponse {
	return decide(s.Run, decode[*pb.Proposal](proposal), approvalID, s.now)
}

// say has a model's reply decided.
func (s *session) say(reply string) *pb.AuthorizeResponse {
	input := &pb.AuthorizeRequest_ModelReply{ModelReply: reply}
	return must(s.Authorize(&pb.AuthorizeRequest{Input: input}, s.now))
}

// call has a model's tool call decided.
func (s *session) call(name, arguments string, sameTurn bool) *pb.AuthorizeResponse {
	input := &pb.AuthorizeRequest_ToolCall{ToolCall: &pb.ToolCall{Name: name, Arguments: arguments}}
	return must(s.Authorize(&pb.AuthorizeRequest{SameTurn: sameTurn, Input: input}, s.now))
}

func (s *session) validate(proposal string) *pb.ValidateResponse {
	input := &pb.ValidateRequest_Proposal{Proposal: decode[*pb.Proposal](proposal)}
	return must(s.Validate(&pb.ValidateRequest{Input: input}, s.now))
}

// needsApproval is the summary of a decision that waits for one thing to be approved.
const needsApproval = "needs_approval APPROVAL_REQUIRED"

// A judgement is a decision, or a reply that tells of one.
type judgement interface {
	GetVerdict() pb.Verdict
	GetReasons() []*pb.Reason
}

// summary is a verdict and its codes, such as "deny TURN_LIMIT".
func summary(j judgement) string {
	words := []string{pb.Word(j.GetVerdict())}
	for _, r := range j.GetReasons() {
		words = append(words, r.Code)
	}
	return strings.Join(words, " ")
}

// want authorizes a proposal, and checks that Validate foresaw the answer.
func (s *session) want(proposal, want string) *pb.AuthorizeResponse {
	s.t.Helper()
	equal(s.t, summary(s.validate(proposal)), want)
	return s.spend(proposal, "", want)
}

// spend authorizes a proposal with an approval, and checks the answer.
func (s *session) spend(proposal, approvalID, want string) *pb.AuthorizeResponse {
	s.t.Helper()
	resp := s.ask(proposal, approvalID)
	equal(s.t, summary(resp), want)
	return resp
}

// requestApproval checks that the proposal needs an approval, and returns its id.
func (s *session) requestApproval(proposal string) string {
	s.t.Helper()
	return s.want(proposal, needsApproval).ApprovalId
}

func (s *session) resolve(id string, approve bool) (*pb.ResolveApprovalResponse, error) {
	s.As(operator)
	defer s.As(agent)
	req := &pb.ResolveApprovalRequest{ApprovalId: id, Approve: approve, Note: "a note"}
	return s.ResolveApproval(req, s.now)
}

// approved returns the id of a granted approval for the proposal.
func (s *session) approved(proposal string) string {
	s.t.Helper()
	id := s.requestApproval(proposal)
	must(s.resolve(id, true))
	return id
}

const (
	executed = pb.Outcome_OUTCOME_EXECUTED
	errored  = pb.Outcome_OUTCOME_ERROR
)

func (s *session) report(
	decisionID string, outcome pb.Outcome, result string,
) (*pb.RecordOutcomeResponse, error) {
	req := &pb.RecordOutcomeRequest{DecisionId: decisionID, Outcome: outcome}
	if result != "" {
		req.Result = decode[*structpb.Value](result)
	}
	return s.RecordOutcome(req, s.now)
}

// allowed checks that the proposal is allowed, and returns the decision's id.
func (s *session) allowed(proposal string) string {
	s.t.Helper()
	return s.want(proposal, "allow").DecisionId
}

// do gets a proposal allowed, and reports it executed.
func (s *session) do(proposal, result string) *pb.RecordOutcomeResponse {
	s.t.Helper()
	return must(s.report(s.allowed(proposal), executed, result))
}

func (s *session) add(texts ...string) *pb.AddEvidenceResponse {
	return must(s.addItems(items(texts...)))
}

func (s *session) addItems(items []*structpb.Struct) (*pb.AddEvidenceResponse, error) {
	return s.AddEvidence(&pb.AddEvidenceRequest{Events: items}, s.now)
}

func (s *session) finish() *pb.FinishRunResponse { return must(s.Finish(nil, s.now)) }

// replays checks that the run's decisions come out the same from its record.
func (s *session) replays(pack *policy.Pack) {
	s.t.Helper()
	replaysEvents(s.t, pack, s.Drain(), s.now)
}

func replaysEvents(t failer, pack *policy.Pack, events []*pb.Event, now time.Time) {
	t.Helper()
	again := policy.NewRun(pack, "run")
	unopened := protocmp.IgnoreFields(new(pb.Decision), "approval_id") // replay opens no approvals
	for _, recorded := range events {
		replayed := must(again.Replay(recorded, now))
		diff := cmp.Diff(recorded.Body, replayed.Body, protocmp.Transform(), unopened)
		if diff != "" {
			t.Fatalf("-recorded +replayed:\n%s", diff)
		}
	}
}
