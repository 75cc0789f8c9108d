package engine

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/bench/internal/load"
	"example.com/interlock/bench/internal/mix"
	pb "example.com/interlock/proto/interlock/v1"
)

const outcomeMethod = pb.PolicyService_RecordOutcome_FullMethodName

// The numbers of the fields that differ from one call to the next.
const (
	requestIDField       = 15 // of every request
	replyDecisionField   = 5
	outcomeDecisionField = 1
)

// Habits are what a client adds to a bare decision.
type Habits struct {
	// RequestID makes the id of each call.
	RequestID func() string
	// Outcomes follows each ALLOW with a RecordOutcome.
	Outcomes bool
}

type client struct {
	*interlock
	habits   Habits
	outcomes [][]byte     // for each case, without its two ids
	reported atomic.Int64 // outcomes that were answered
}

// Client starts interlock serve with a run for each case, and calls it as its clients do.
func (l Launcher) Client(
	ctx context.Context, dir string, cases []mix.Case, pack mix.Pack, habits Habits,
) (Engine, error) {
	e, err := l.interlock(ctx, dir, cases, Deployment{Pack: pack, OpenRuns: true})
	if err != nil {
		return nil, err
	}
	outcomes, err := encode(cases, func(c mix.Case) *pb.RecordOutcomeRequest {
		return executed(e.runIDs[c], c)
	})
	if err != nil {
		return nil, errors.Join(err, e.Stop())
	}
	return &client{interlock: e, habits: habits, outcomes: outcomes}, nil
}

// executed reports that a case's bulkhead was sealed.
func executed(runID string, c mix.Case) *pb.RecordOutcomeRequest {
	result := &structpb.Struct{Fields: map[string]*structpb.Value{
		"module": structpb.NewStringValue(c.Proposal.Target),
		"sealed": structpb.NewBoolValue(true),
	}}
	return &pb.RecordOutcomeRequest{
		RunId:   runID,
		Outcome: pb.Outcome_OUTCOME_EXECUTED,
		Result:  structpb.NewStructValue(result),
	}
}

func (c *client) Caller(ctx context.Context, _ int) (load.Caller, error) {
	conn := c.servers[0].conn
	var request, reply []byte
	send := func(method string) error {
		request = appendField(request, requestIDField, c.habits.RequestID())
		return conn.Invoke(ctx, method, &request, &reply, rawMessages...)
	}
	return func(i int) (bool, error) {
		request = append(request[:0], c.requests[i]...)
		if err := send(authorizeMethod); err != nil {
			return false, err
		}
		allowed, err := interlockVerdict(reply)
		if !allowed || !c.habits.Outcomes {
			return allowed, err
		}
		request = append(request[:0], c.outcomes[i]...)
		request = appendField(request, outcomeDecisionField, bytesAt(reply, replyDecisionField))
		if err := send(outcomeMethod); err != nil {
			return false, err
		}
		c.reported.Add(1)
		return true, nil
	}, nil
}

// appendField sets a string in an encoded message, whose fields may come in any order.
func appendField[T string | []byte](message []byte, field protowire.Number, text T) []byte {
	message = protowire.AppendTag(message, field, protowire.BytesType)
	message = protowire.AppendVarint(message, uint64(len(text)))
	return append(message, text...)
}

// Recorded also checks that the ledger has every outcome.
func (c *client) Recorded(ctx context.Context) (int, error) {
	decisions, err := c.interlock.Recorded(ctx)
	if err != nil {
		return 0, err
	}
	if reported := int(c.reported.Load()); c.counter.outcomes != reported {
		return 0, fmt.Errorf("it answered %d outcomes, and recorded %d", reported, c.counter.outcomes)
	}
	return decisions, nil
}
