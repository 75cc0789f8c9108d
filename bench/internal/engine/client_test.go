package engine

import (
	"testing"

	"google.golang.org/protobuf/proto"

	pb "example.com/interlock/proto/interlock/v1"
)

// A request id in the wrong field could pass unnoticed, and leave less to measure.
func TestAppendedIDsAreTheFieldsOfTheAPI(t *testing.T) {
	reply, err := proto.Marshal(&pb.AuthorizeResponse{
		Verdict:    pb.Verdict_VERDICT_ALLOW,
		RunId:      "run",
		DecisionId: "run-d2",
	})
	if err != nil {
		t.Fatal(err)
	}
	withID := func(message []byte) []byte { return appendField(message, requestIDField, "id") }
	outcome := appendField(nil, outcomeDecisionField, bytesAt(reply, replyDecisionField))
	for want, wire := range map[proto.Message][]byte{
		&pb.AuthorizeRequest{RequestId: "id"}:                           withID(nil),
		&pb.RecordOutcomeRequest{RequestId: "id", DecisionId: "run-d2"}: withID(outcome),
	} {
		got := want.ProtoReflect().New().Interface()
		if err := proto.Unmarshal(wire, got); err != nil || !proto.Equal(got, want) {
			t.Errorf("got %v, %v; want %v", got, err, want)
		}
	}
}
