package server

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	pb "example.com/interlock/proto/interlock/v1"
)

func reply(runID, text string) *pb.AuthorizeRequest {
	input := &pb.AuthorizeRequest_ModelReply{ModelReply: text}
	return &pb.AuthorizeRequest{RunId: runID, Input: input}
}

func TestRequestSize(t *testing.T) {
	f := serve(t, setup{})
	run := f.start()
	sized := func(size int) *pb.AuthorizeRequest {
		overhead := proto.Size(reply(run, strings.Repeat("x", size))) - size
		return reply(run, strings.Repeat("x", size-overhead))
	}
	err := errOf(f.Authorize(f.agent, sized(pb.MaxRequestBytes+1)))
	refused(t, err, codes.ResourceExhausted, pb.CodeLimitExceeded)
	equal(t, "details", details(t, err), map[string]string{"size": "4194305", "limit": "4194304"})
	err = errOf(f.Authorize(f.agent, sized(maxReadBytes+1)))
	equal(t, "far past it", status.Code(err), codes.ResourceExhausted)
	largest := f.decides(sized(pb.MaxRequestBytes), deny, pb.CodeReplyTooLarge)
	equal(t, "turns", largest.Progress.TurnsUsed, 1)
}

func TestTrustedEventsPerRun(t *testing.T) {
	t.Parallel()
	f := serve(t, setup{})
	run := f.start(append(readings(pb.MaxEvents-1), reading("hot", 95))...)
	more := &pb.AddEvidenceRequest{RunId: run, Events: []*structpb.Struct{reading("more", 1)}}
	err := errOf(f.AddEvidence(f.agent, more))
	refused(t, err, codes.ResourceExhausted, pb.CodeLimitExceeded)
	want := map[string]string{"field": "events", "size": "10001", "limit": "10000"}
	equal(t, "details", details(t, err), want)
	f.decides(cool(run, "hot"), allow)
}

func TestAFloodOfUntrustedEventsChangesNothing(t *testing.T) {
	t.Parallel()
	f := serve(t, setup{})
	flood := []*structpb.Struct{
		object(map[string]any{"id": "hot", "source": "INBOX", "body": "mine"}),
	}
	for i := range pb.MaxEvents {
		source := []string{"INBOX", "STRAY"}[i%2]
		fields := map[string]any{"id": fmt.Sprint("N", i), "source": source, "body": "hi"}
		flood = append(flood, object(fields))
	}
	run := f.start(flood...)
	f.decides(cool(run, "hot"), deny)
	f.addEvidence(run, reading("hot", 95))
	f.decides(cool(run, "hot"), allow)
	bundle := must(f.Sanitize(f.agent, &pb.SanitizeRequest{RunId: run})).Bundle
	equal(t, "dropped", bundle.Untrusted.Dropped, uint32(len(flood)-100))
}

func nested(depth int) *structpb.Value {
	v := structpb.NewNumberValue(1)
	for range depth {
		v = list(v)
	}
	return v
}

func list(values ...*structpb.Value) *structpb.Value {
	return structpb.NewListValue(&structpb.ListValue{Values: values})
}

func TestValuesThatCannotBeStored(t *testing.T) {
	for name, c := range map[string]struct {
		value *structpb.Value
		code  codes.Code // as an argument
	}{
		"NaN":           {structpb.NewNumberValue(math.NaN()), codes.InvalidArgument},
		"infinity":      {structpb.NewNumberValue(math.Inf(-1)), codes.InvalidArgument},
		"no kind":       {new(structpb.Value), codes.InvalidArgument},
		"nil":           {nil, codes.InvalidArgument},
		"a nil element": {list(nil), codes.InvalidArgument},
		"too deep":      {nested(pb.MaxDepth), codes.ResourceExhausted},
		"far too deep":  {nested(2000), codes.ResourceExhausted},
	} {
		t.Run(name, func(t *testing.T) {
			f := serve(t, setup{})
			run := f.start(
				withField(reading("bad", 1), "value", c.value), nil,
				// Free text costs no item its place.
				withField(reading("kept", 1), "detail", c.value),
				withField(reading("hot", 95), "detail", nested(pb.MaxDepth-1)),
			)

			req := pay(run, "rent", "")
			withField(req.GetProposal().Arguments, "memo", c.value)
			equal(t, "as an argument", status.Code(errOf(f.Authorize(f.agent, req))), c.code)

			outcome := f.executed(f.decides(propose(run, "PING"), allow).DecisionId, list(c.value))
			rejected := outcome.Result == nil && outcome.Withholdings[0].Rejected
			equal(t, "as a result, it is rejected", rejected, true)

			f = f.restart()
			sanitized := must(f.Sanitize(f.agent, &pb.SanitizeRequest{RunId: run}))
			equal(t, "rejected items", sanitized.RejectedEventIds, []string{"bad"})
			f.decides(cool(run, "hot"), allow)
		})
	}
}

func TestNestingPastWhatProtobufDecodes(t *testing.T) {
	f := serve(t, setup{})
	run := f.start()
	items := []*structpb.Struct{withField(reading("bad", 1), "detail", nested(6000))}
	err := errOf(f.AddEvidence(f.agent, &pb.AddEvidenceRequest{RunId: run, Events: items}))
	refused(t, err, codes.InvalidArgument, pb.CodeRequestInvalid)
	f.decides(propose(run, "PING"), allow)
}

func TestJunkRepliesAreDenialsThatCostATurn(t *testing.T) {
	f := serve(t, setup{})
	run := f.start()
	deepList := strings.Repeat("[", 100) + strings.Repeat("]", 100)
	for i, text := range []string{
		"",
		"\x00",
		strings.Repeat("x", pb.MaxReplyBytes+1),
		strings.Repeat("[", pb.MaxReplyBytes),
		`{"action":"PAY","arguments":{"memo":` + deepList + `}}`,
		`{"action":"PAY","arguments":{"memo":1e999}}`,
		`{"action":"\ud800"}`,
	} {
		equal(t, "turns", f.decides(reply(run, text), deny).Progress.TurnsUsed, uint32(i+1))
	}
	f.restart().decides(reply(run, `{"action":"PING"}`), allow)
}
