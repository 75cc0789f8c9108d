package transcript_test

import (
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"

	"example.com/interlock/internal/transcript"
	pb "example.com/interlock/proto/interlock/v1"
)

func TestAnEventSaysWhatGaveEachLabel(t *testing.T) {
	const label = `[{"name": "private", "action": "read", "decision_id": "R-d2"}]`
	const line = "LABEL private: from read (R-d2)\n"
	for event, want := range map[string]string{
		`{"observation": {"inherited": {"labels": LABELS}}}`:                    "\n" + line,
		`{"observation": {"new_labels": LABELS}}`:                               "NEW " + line,
		`{"evidence": {"new_labels": LABELS}}`:                                  "NEW " + line,
		`{"decision": {"verdict": "VERDICT_DENY", "labels": LABELS}}`:           line,
		`{"decision": {"verdict": "VERDICT_ALLOW", "new_labels": LABELS}}`:      "NEW " + line,
		`{"action_result": {"outcome": "OUTCOME_ERROR", "new_labels": LABELS}}`: "NEW " + line,
	} {
		e := new(pb.Event)
		if err := protojson.Unmarshal([]byte(strings.ReplaceAll(event, "LABELS", label)), e); err != nil {
			t.Fatal(err)
		}
		var out strings.Builder
		(&transcript.Printer{Out: &out}).Event(e)
		if !strings.HasSuffix(out.String(), want) {
			t.Errorf("%s prints\n%swant it to end in\n%s", event, &out, want)
		}
	}
}

func TestAWithheldResultIsNotCalledARejectedEvent(t *testing.T) {
	var out strings.Builder
	reason := &pb.Reason{Code: pb.CodeResultWithheld, Message: "the result is withheld", Hint: "go on"}
	(&transcript.Printer{Out: &out}).Event(&pb.Event{Body: &pb.Event_ActionResult{
		ActionResult: &pb.ActionResult{
			Action:       "read",
			Outcome:      pb.Outcome_OUTCOME_EXECUTED,
			Withholdings: []*pb.Withholding{{Rejected: true, Reason: reason}},
		},
	}})
	const want = "ACTION: executed read\n  the result is withheld [RESULT_WITHHELD]; go on\n"
	if out.String() != want {
		t.Errorf("got\n%swant\n%s", &out, want)
	}
}
