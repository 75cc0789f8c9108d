package interlock

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"google.golang.org/protobuf/types/known/structpb"

	pb "example.com/interlock/proto/interlock/v1"
)

// ErrOutcomeUnknown means that a call with an id was allowed, and that nothing says how it
// ended: its tool may have run, or be running still. It is not run again under that id.
var ErrOutcomeUnknown = errors.New(
	"this call may have run already, so it is not run again; find out whether it took effect")

// ErrPaused is for a tool to wrap in its error, to hand control back before it is done. A call
// with an id then returns that error as it is. Made again, it enters the tool again, and is not
// counted twice.
var ErrPaused = errors.New("the tool has paused")

var (
	errNoCallID      = errors.New("the call has no id, so it could not be known again")
	errFailedEarlier = errors.New("the tool failed when this call was first made")
)

// GuardOnce is [Guard] for a host that may run a step again, in any process, in a run with a key.
// The id names one call of the conversation, and fn runs at most once for it. Made again, the
// call takes the approval that it waited for, or returns what it returned before, or
// [ErrOutcomeUnknown]. With [Run.Do], set the request's CallId for the same.
func GuardOnce[In, Out any](
	r *Run, action string, fn func(context.Context, In) (Out, error),
) func(ctx context.Context, callID string, in In) (json.RawMessage, error) {
	return func(ctx context.Context, callID string, in In) (json.RawMessage, error) {
		if callID == "" {
			return nil, errNoCallID
		}
		return doTyped(ctx, r, action, callID, fn, in)
	}
}

// recall ends a call that was allowed before as it ended then.
func recall(earlier *pb.EarlierCall) (*pb.RecordOutcomeResponse, error) {
	view := &pb.RecordOutcomeResponse{
		Result:       earlier.Result,
		Withholdings: earlier.Withholdings,
		Note:         earlier.Note,
		Replayed:     true,
	}
	if earlier.ResultGone {
		const notice = "[WITHHELD: this call ran earlier, and its result was not kept]"
		view.Result = structpb.NewStringValue(notice)
	}
	switch earlier.Outcome {
	case pb.Outcome_OUTCOME_EXECUTED:
		return view, nil
	case pb.Outcome_OUTCOME_ERROR:
		return nil, &ToolError{Err: errFailedEarlier, Outcome: view}
	}
	return nil, fmt.Errorf("%w (decision %s)", ErrOutcomeUnknown, earlier.DecisionId)
}
