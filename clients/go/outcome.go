package interlock

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	pb "example.com/interlock/proto/interlock/v1"
)

// Noted is a tool's result with a note on what it leaves out, such as the
// matches past a cap. The note is screened, and is not evidence.
type Noted struct {
	Result any
	Note   string
	// Failed records the outcome as an error, for a tool that has more to say of
	// a failure than an error's text can hold.
	Failed bool
}

var errFailed = errors.New("the tool reported a failure")

// execute runs an allowed proposal once, and records what became of it.
func (r *Run) execute(ctx context.Context, decisionID string, p *pb.Proposal, tool Tool) (*pb.RecordOutcomeResponse, error) {
	record := func(outcome pb.Outcome, result *structpb.Value, note string) (*pb.RecordOutcomeResponse, error) {
		return send(context.WithoutCancel(ctx), r.options, r.client.RecordOutcome, &pb.RecordOutcomeRequest{
			RunId: r.ID(), DecisionId: decisionID, Outcome: outcome, Result: result, Note: clip(note), RequestId: r.requestID(),
		})
	}
	if ctx.Err() != nil {
		_, err := record(pb.Outcome_OUTCOME_SKIPPED, nil, "the call was cancelled")
		return nil, errors.Join(ctx.Err(), err)
	}
	returned := false
	defer func() {
		if !returned { // the panic goes on
			_, _ = record(pb.Outcome_OUTCOME_ERROR, structpb.NewStringValue("the tool panicked"), "")
		}
	}()
	result, failure := tool(ctx, p)
	returned = true
	if failure != nil {
		resp, err := record(pb.Outcome_OUTCOME_ERROR, structpb.NewStringValue(clip(failure.Error())), "")
		if err != nil {
			return nil, fmt.Errorf("%w: %w", ErrUnrecorded, err)
		}
		return nil, &ToolError{Err: failure, Outcome: resp}
	}

	noted, ok := result.(Noted)
	if !ok {
		noted.Result = result
	}
	outcome := pb.Outcome_OUTCOME_EXECUTED
	if noted.Failed {
		outcome = pb.Outcome_OUTCOME_ERROR
	}
	value, err := toValue(noted.Result)
	if err == nil {
		var resp *pb.RecordOutcomeResponse
		if resp, err = record(outcome, value, noted.Note); err == nil && noted.Failed {
			return nil, &ToolError{Err: errFailed, Outcome: resp}
		} else if err == nil {
			return resp, nil
		}
		if code := pb.ErrorCode(err); code != pb.CodeLimitExceeded && code != pb.CodeRequestInvalid {
			return nil, fmt.Errorf("%w: %w", ErrUnrecorded, err)
		}
	}
	// The result cannot be kept, but the ledger must still say that the action ran.
	resp, unrecorded := record(outcome, nil, "the tool ran, but its result could not be recorded: "+err.Error())
	if unrecorded != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnrecorded, unrecorded)
	}
	return nil, &ToolError{Err: err, Outcome: resp}
}

// maxResultBytes leaves room in a request for its other fields.
const maxResultBytes = pb.MaxRequestBytes - 2*pb.MaxNoteBytes

func toValue(result any) (*structpb.Value, error) {
	if result == nil {
		return nil, nil
	}
	data, err := encode(result)
	if err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var decoded any
	if err := decoder.Decode(&decoded); err != nil {
		return nil, err
	}
	if decoded, err = exact(decoded, 0); err != nil {
		return nil, err
	}
	value, err := structpb.NewValue(decoded)
	if size := proto.Size(value); size > maxResultBytes {
		return nil, fmt.Errorf("it is %d bytes, and the limit is %d", size, maxResultBytes)
	}
	return value, err
}

func encode(result any) ([]byte, error) {
	if m, ok := result.(proto.Message); ok {
		return protojson.MarshalOptions{UseProtoNames: true}.Marshal(m)
	}
	return json.Marshal(result)
}

// exact replaces each whole number that a float64 could round with its digits.
func exact(v any, depth int) (_ any, err error) {
	if depth > 2*pb.MaxDepth { // short of this, the server says what is too deep
		return nil, fmt.Errorf("it is nested more than %d deep", pb.MaxDepth)
	}
	switch v := v.(type) {
	case json.Number:
		n, err := strconv.ParseInt(v.String(), 10, 64)
		if !strings.ContainsAny(v.String(), ".eE") && (err != nil || n > 1<<53 || n < -1<<53) {
			return v.String(), nil
		}
	case []any:
		for i, item := range v {
			if v[i], err = exact(item, depth+1); err != nil {
				return nil, err
			}
		}
	case map[string]any:
		for key, item := range v {
			if v[key], err = exact(item, depth+1); err != nil {
				return nil, err
			}
		}
	}
	return v, nil
}

// clip makes text valid UTF-8 that fits in a note.
func clip(text string) string {
	const mark = "…"
	if text = strings.ToValidUTF8(text, "\ufffd"); len(text) > pb.MaxNoteBytes {
		return strings.ToValidUTF8(text[:pb.MaxNoteBytes-len(mark)], "") + mark
	}
	return text
}
