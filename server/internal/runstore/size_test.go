package runstore

import (
	"testing"

	pb "example.com/interlock/proto/interlock/v1"
)

func TestOnlyATestRunGrowsByItsTallies(t *testing.T) {
	growth := func(o *pb.Observation, verdict pb.Verdict) int {
		d := &pb.Decision{Verdict: verdict, Budgets: make([]*pb.BudgetUse, 2)}
		r := Run{shareBytes: shareBytes(o)}
		return r.growth(new(pb.Entry), &pb.Event{Body: &pb.Event_Decision{Decision: d}})
	}
	test := &pb.Observation{Test: true, Setup: &pb.TestSetup{Budgets: make([]*pb.BudgetUsed, 3)}}
	got := [...]int{
		growth(new(pb.Observation), pb.Verdict_VERDICT_ALLOW),
		growth(test, pb.Verdict_VERDICT_DENY),
		growth(test, pb.Verdict_VERDICT_ALLOW),
	}
	if want := [...]int{entryBytes, 0, entryBytes + 2*(tallyBytes+3*slotBytes)}; got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}
