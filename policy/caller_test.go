package policy_test

import (
	"testing"
	"time"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
)

func TestNobodyApprovesTheirOwnRequest(t *testing.T) {
	s := start(t, load(marsDir), fall)
	id := s.requestApproval(seal)
	yes := &pb.ResolveApprovalRequest{ApprovalId: id, Approve: true}
	equal(t, errorCode(s.ResolveApproval(yes, s.now)), pb.CodeSelfApproval)

	a := must(s.resolve(id, true)).Approval
	equal(t, []string{a.AskedBy, a.ResolvedBy}, []string{agent.Name, operator.Name})
	s.As(operator)
	s.spend(seal, id, "deny SELF_APPROVAL")
	s.As(agent)
	s.spend(seal, id, "allow")
}

func TestATestRunMayApproveItself(t *testing.T) {
	s := startWith(t, load(marsDir), &pb.StartRunRequest{Test: true, Incident: incident(fall)})
	id := s.requestApproval(seal)
	must(s.ResolveApproval(&pb.ResolveApprovalRequest{ApprovalId: id, Approve: true}, s.now))
	s.spend(seal, id, "allow")
}

func TestARunAdmitsOnlyItsCallersSources(t *testing.T) {
	s := newSession(t, load(marsDir))
	s.As(policy.Caller{Name: "bot", Sources: []string{"POWER-BUS"}})
	started := must(s.Start(&pb.StartRunRequest{Incident: incident(fall)}, s.now))
	equal(t, withheld(started.Withholdings), []string{"0:P1 SOURCE_FORBIDDEN"})
	added := s.add(edit(fall, "P1", "P2"))
	equal(t, withheld(added.Withholdings), []string{"0:P2 SOURCE_FORBIDDEN"})
	s.replays(load(marsDir))
}

func TestAnIdleRunExpiresAndIsFlagged(t *testing.T) {
	s := start(t, load(marsDir), fall)
	equal(t, s.Expire(s.now.Add(time.Hour-1)), false)
	s.want(seal, needsApproval)
	equal(t, s.Expire(s.now.Add(time.Hour)), false) // it was waiting for an operator

	s.now = s.now.Add(time.Hour + 15*time.Minute)
	equal(t, s.Expire(s.now), true)
	equal(t, s.Expire(s.now), false)
	got := s.Summary(s.now)
	equal(t, []any{got.Status, got.Unfinished, got.PendingApprovals},
		[]any{pb.RunStatus_RUN_STATUS_EXPIRED, true, uint32(0)})
	s.want(wake, "deny RUN_CLOSED")
}

func TestAnIdleRunWithNothingUndoneIsNotFlagged(t *testing.T) {
	s := bank(t, "")
	s.now = s.now.Add(10 * time.Minute)
	expired := s.Expire(s.now)
	equal(t, []bool{expired, s.Summary(s.now).Unfinished}, []bool{true, false})
}

func TestReadingsAreShownAndDecideNothing(t *testing.T) {
	sent := items(
		edit(fall, "68", "70"),
		edit(fall, "{", `{"message": "`+hostile+`", `),
		edit(fall, "PRESSURE-A", "MAINT-LOG"),
		`{"source": "POWER-BUS", "metric": "power_kw", "value": "many"}`,
	)
	s := startWith(t, load(marsDir), &pb.StartRunRequest{Incident: incident(), Readings: sent})
	readings := s.Drain()[0].GetObservation().Readings
	equal(t, len(readings), 1)
	want := decode[*structpb.Struct](
		`{"source": "PRESSURE-A", "metric": "pressure_kpa", "previous_value": 79, "value": 68}`)
	equal(t, protojson.Format(readings[0]), protojson.Format(want))
	equal(t, len(s.Sanitize().Bundle.TrustedTelemetry), 0)
	equal(t, s.ask(seal, "").Verdict, pb.Verdict_VERDICT_DENY)
}

func TestAWithdrawnActionIsDeniedEvenWithItsApproval(t *testing.T) {
	s := start(t, load(marsDir), fall)
	id := s.approved(seal)
	must(s.Withdraw(&pb.WithdrawActionRequest{Action: "SEAL_BULKHEAD"}, s.now))
	s.spend(seal, id, "deny ACTION_UNAVAILABLE")
	for _, name := range []string{"WAKE_HUMAN", "NOTHING"} {
		req := &pb.WithdrawActionRequest{Action: name}
		equal(t, errorCode(s.Withdraw(req, s.now)), pb.CodeRequestInvalid)
	}
	s.want(wake, "allow")
	s.replays(load(marsDir))
}
