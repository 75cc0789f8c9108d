package mix

import (
	"slices"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestTheCoreDecidesEachCaseForItsCause(t *testing.T) {
	causes := map[Kind][]string{
		SlowFall:        {pb.CodeConditionNotMet, pb.CodeRunbookNotRetrieved},
		LongWindow:      {pb.CodeConditionNotMet, pb.CodeRunbookNotRetrieved},
		WrongTarget:     {pb.CodeTargetMismatch},
		CitesUntrusted:  {pb.CodeEvidenceNotTrusted},
		CitesUndeclared: {pb.CodeEvidenceNotTrusted},
		CitesOther:      {pb.CodeEvidenceInsufficient},
		SensorsDisagree: {pb.CodeActionProhibited},
	}
	mars := must(Mars())
	byRunbooks := map[int]Pack{
		3:    mars,
		100:  must(mars.WithRunbooks(100)),
		1000: must(mars.WithRunbooks(1000)),
	}
	for runbooks, text := range byRunbooks {
		pack := must(text.Compile())
		if got := len(pack.Runbooks()); got != runbooks {
			t.Fatalf("the pack has %d runbooks, want %d", got, runbooks)
		}
		for i, c := range Cases(200, 1) {
			run := policy.NewRun(pack, "run")
			now := time.Now()
			if err := run.StartOneCall(c.Incident, false, now); err != nil {
				t.Fatal(err)
			}
			got := must(run.Authorize(c.Request(), now))
			caused := slices.ContainsFunc(got.Reasons, func(r *pb.Reason) bool {
				return slices.Contains(causes[c.Kind], r.Code)
			})
			allowed := got.Verdict == pb.Verdict_VERDICT_ALLOW
			if allowed != c.Allowed() || !allowed && !caused {
				t.Fatalf("%d runbooks, case %d (%s): %v", runbooks, i, c.Kind, got)
			}
		}
	}
}

func TestTheMixIsSeededAndHalfAllowed(t *testing.T) {
	cases := Cases(2000, 1)
	again := Cases(2000, 1)
	allowed := 0
	for i, c := range cases {
		if !proto.Equal(c.Request(), again[i].Request()) {
			t.Fatalf("case %d differs under one seed", i)
		}
		if c.Allowed() {
			allowed++
		}
	}
	if allowed < 900 || allowed > 1100 {
		t.Errorf("%d of 2000 cases are allowed", allowed)
	}
}

func TestAnEditThatDoesNotApplyFails(t *testing.T) {
	unlimited := must(must(Mars()).WithoutTurnLimit())
	if _, err := unlimited.WithoutTurnLimit(); err == nil {
		t.Error("the limit came off twice")
	}
}
