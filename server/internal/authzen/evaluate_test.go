package authzen

import (
	"context"
	"fmt"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
)

// Package server tests the endpoints. These are the cases that a real server cannot be made to time.

type fakeClient struct {
	pb.PolicyServiceClient
	authorize func() (*pb.AuthorizeResponse, error)
}

func (c fakeClient) Authorize(
	context.Context, *pb.AuthorizeRequest, ...grpc.CallOption,
) (*pb.AuthorizeResponse, error) {
	return c.authorize()
}

func declaring(t *testing.T, principal string) *declarations {
	text := "{format: 1, name: door, actions: {open: {}}, principal: " + principal + "}"
	pack, err := policy.CompileFiles(map[string]string{"policy.yaml": text})
	if err != nil {
		t.Fatal(err)
	}
	declared, err := readDeclarations(pack)
	if err != nil {
		t.Fatal(err)
	}
	return declared
}

func TestOnlyASoundAllowIsTrue(t *testing.T) {
	const before, allow = "{id: string}", pb.Verdict_VERDICT_ALLOW
	body := object{
		"subject":  object{"type": "user", "id": "ann", "properties": object{"banned": true}},
		"action":   object{"name": "open"},
		"resource": object{"type": "door", "id": "front"},
	}
	for name, c := range map[string]struct {
		after   string // the pack's principal once the call has been made
		verdict pb.Verdict
		err     error
		want    string
	}{
		"a reload that reads no more":     {`{id: string, age: "number?"}`, allow, nil, "true"},
		"a reload that reads a property":  {`{id: string, banned: "boolean?"}`, allow, nil, "500"},
		"a verdict of a later release":    {before, 9, nil, "false"},
		"a ledger that cannot be written": {before, allow, status.Error(codes.Unavailable, "down"), "500"},
	} {
		current := declaring(t, before)
		e := &evaluator{declared: func() (*declarations, error) { return current, nil }}
		e.client = fakeClient{authorize: func() (*pb.AuthorizeResponse, error) {
			current = declaring(t, c.after)
			return &pb.AuthorizeResponse{Verdict: c.verdict}, c.err
		}}
		reply, err := answerOne(t.Context(), e, body)
		answer, _ := reply.(decision)
		got := fmt.Sprint(answer.Decision)
		if err != nil {
			got = fmt.Sprint(failureOf(err).Status)
		}
		if got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
