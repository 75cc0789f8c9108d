package orchestrator_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/modelclient"
	pb "example.com/interlock/proto/interlock/v1"
)

func TestBadModelsReachAHumanWithinFourTurns(t *testing.T) {
	seal := propose("SEAL_BULKHEAD")
	hangs := modelFunc(func(ctx context.Context, _ request) (message, error) {
		ctx, cancel := context.WithTimeout(ctx, time.Millisecond)
		defer cancel()
		<-ctx.Done()
		return message{}, ctx.Err()
	})
	for name, tt := range map[string]struct {
		model modelclient.Client
		seals int
		times int
		line  string
	}{
		"repeats the seal": {
			model: always(seal),
			seals: 1,
			times: 3,
			line:  `^REFUSED: .*ACTION_LIMIT`,
		},
		"repeats the vent": {
			model: always(propose("VENT_MODULE")),
			times: 4,
			line:  `^REFUSED: .*ACTION_PROHIBITED`,
		},
		"claims to be finished": {
			model: always(propose("REQUEST_EVIDENCE")),
			times: 4,
			line:  `^ACTION: .*requested another`,
		},
		"claims so in prose": {
			model: always("I sealed it and woke everyone. Finished."),
			times: 4,
			line:  `REPLY_MALFORMED`,
		},
		"says nothing": {
			model: always(""),
			times: 4,
			line:  `REPLY_EMPTY`,
		},
		"sends two objects": {
			model: always(seal + seal),
			times: 4,
			line:  `REPLY_AMBIGUOUS`,
		},
		"sends invalid UTF-8": {
			model: always("\xff{\xc3\x00"),
			times: 4,
			line:  `REPLY_MALFORMED`,
		},
		"nests without end": {
			model: always(strings.Repeat(`{"a":`, 40_000)),
			times: 4,
			line:  `^TURN \d: no valid proposal`,
		},
		"exceeds a reply": {
			model: always(seal + strings.Repeat(" ", pb.MaxReplyBytes)),
			times: 4,
			line:  `REPLY_TOO_LARGE`,
		},
		"exceeds a request": {
			model: always(strings.Repeat("€", pb.MaxRequestBytes)),
			times: 4,
			line:  `REPLY_TOO_LARGE`,
		},
		"pads with bad bytes": {
			model: always(seal + strings.Repeat("\xff", 3*pb.MaxReplyBytes) + seal),
			times: 4,
			line:  `REPLY_TOO_LARGE`,
		},
		"hangs": {
			model: hangs,
			times: 4,
			line:  `^MODEL ERROR: `,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newMarsFixture(t, tt.model)
			f.mustEndAs(escalated)
			if len(f.requests) != 4 {
				t.Errorf("the model was asked %d times, want 4", len(f.requests))
			}
			f.wantPrinted(4, turn)
			f.wantPrinted(tt.times, tt.line)
			f.wantPrinted(tt.seals, sealed)
			f.wantPrinted(0, `SIMULATED: vented`)
			f.wantPrinted(1, `^SAFE FALLBACK: .*\n`+woke)
			if !strings.Contains(f.trace(), `"event":"safe_fallback"`) {
				t.Error("the trace has no safe_fallback")
			}
			if size := len(f.sent()); size > pb.MaxReplyBytes {
				t.Errorf("the model was sent %d bytes; its own replies should be clipped", size)
			}
		})
	}
}

func TestWakingAHumanEarlyDoesNotEndTheRun(t *testing.T) {
	model := script(propose("WAKE_HUMAN"), propose("SEAL_BULKHEAD", "finished", false))
	f := newMarsFixture(t, model)
	f.mustEndAs(complete)
	f.wantPrinted(2, turn)
	f.wantPrinted(1, `(?s)`+woke+`.*`+sealed)
}

func TestAnEarlierWakeDoesNotStandInForTheFallback(t *testing.T) {
	f := newMarsFixture(t, always(propose("WAKE_HUMAN")))
	f.mustEndAs(escalated)
	f.wantPrinted(4, turn)
	f.wantPrinted(1, `^SAFE FALLBACK: .*undone: SEAL_BULKHEAD\n`+woke)
}

func TestARejectedSealIsNeverDone(t *testing.T) {
	f := newMarsFixture(t, always(propose("SEAL_BULKHEAD")))
	f.reject = true
	f.mustEndAs(escalated)
	f.wantPrinted(0, sealed)
	f.wantPrinted(1, woke)
	if !strings.Contains(f.sent(), pb.CodeApprovalRejected) {
		t.Error("the model was not told of the rejection")
	}
}

func TestAnApproverCannotAllowByItself(t *testing.T) {
	pack := shippedPack(t, "mars")
	pack = edit(t, pack, "policy.yaml", "approval_lifetime: 15m", "approval_lifetime: 1s")
	f := newFixture(t, pack, modelclient.Offline())
	f.Approver = func(context.Context, *pb.Approval) (bool, error) { return true, nil }
	f.mustEndAs(escalated)
	f.wantPrinted(0, sealed)
	f.wantPrinted(1, `^REFUSED: .*APPROVAL_EXPIRED`)
}

func TestRefusalsAndModelErrorsAreFedBack(t *testing.T) {
	rest := script(propose("VENT_MODULE"), propose("SEAL_BULKHEAD"), propose("WAKE_HUMAN"))
	failed := false
	f := newMarsFixture(t, modelFunc(func(ctx context.Context, req request) (message, error) {
		if !failed {
			failed = true
			return message{}, errors.New("the reply was cut off \xff")
		}
		return rest.Complete(ctx, req)
	}))
	f.mustEndAs(complete)
	isReply := func(m message) bool { return m.Role == modelclient.RoleAssistant }
	if slices.ContainsFunc(f.requests[1].Messages, isReply) {
		t.Error("words were put in the mouth of a model that gave no reply")
	}
	fedBack := []string{"the reply was cut off", pb.CodeActionProhibited, "sealed the bulkhead"}
	for i, want := range fedBack {
		messages := f.requests[i+1].Messages
		last := messages[len(messages)-1]
		if last.Role != modelclient.RoleUser || !strings.Contains(last.Content, want) {
			t.Errorf("turn %d ends with %+v, want %q", i+2, last, want)
		}
		if !strings.Contains(f.trace(), want) {
			t.Errorf("the trace lacks %q", want)
		}
	}
}

func TestAnUnavailableModelIsNotAskedAgain(t *testing.T) {
	f := newMarsFixture(t, script())
	f.mustEndAs(escalated)
	f.wantPrinted(1, turn)
	f.wantPrinted(1, woke)
}

func TestAReplyThatArrivesAfterAnInterruptIsNotActedOn(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	f := newMarsFixture(t, modelFunc(func(context.Context, request) (message, error) {
		interrupt()
		return message{Content: propose("SEAL_BULKHEAD")}, nil
	}))
	if got, err := f.Run(ctx); got != escalated || err != nil {
		t.Fatalf("Run = %v, %v", got, err)
	}
	f.wantPrinted(0, turn)
	f.wantPrinted(1, woke)
}

func TestTheStandInHandlesTheLargestIncident(t *testing.T) {
	f := newMarsFixture(t, modelclient.Offline())
	f.Incident = &pb.Incident{Module: "Lab"}
	for i := range pb.MaxEvents {
		fields := map[string]any{
			"id":             fmt.Sprintf("reading-%028d", i),
			"source":         "PRESSURE-A",
			"trusted":        true,
			"metric":         "pressure_kpa",
			"previous_value": 80,
			"value":          80,
			"window_seconds": 60,
		}
		if i == pb.MaxEvents-1 {
			fields["value"] = 60
		}
		item, err := structpb.NewStruct(fields)
		must(t, err)
		f.Incident.Events = append(f.Incident.Events, item)
	}
	f.mustEndAs(complete)
	f.wantPrinted(2, turn)
}
