package interlock

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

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
	// Otherwise is recorded in its place if Result cannot be, such as a part of it with
	// a note on the rest. Its Failed is not read. An action with result rules never
	// uses it, since they must read all. Optional.
	Otherwise *Noted
}

var errFailed = errors.New("the tool reported a failure")

// A permit is an ALLOW.
type permit struct {
	decisionID string
	proposal   *pb.Proposal
	hasCallID  bool
}

// execute runs an allowed proposal once, and records what became of it. Of a call with an id that
// is cut short it records nothing, so that the server says "unknown" when its step is run again.
func (r *Run) execute(ctx context.Context, allowed permit, tool Tool) (*pb.RecordOutcomeResponse, error) {
	rec := recorder{
		run:            r,
		decisionID:     allowed.decisionID,
		hasResultRules: mayHaveResultRules(r.started.Pack, allowed.proposal.Action),
	}
	if ctx.Err() != nil {
		_, err := rec.record(ctx, pb.Outcome_OUTCOME_SKIPPED, sentResult{}, "the call was cancelled")
		return nil, errors.Join(ctx.Err(), err)
	}

	returned := false
	defer func() {
		if !returned && !allowed.hasCallID { // the panic goes on
			_, _ = rec.recordError(ctx, "the tool panicked")
		}
	}()
	result, failure := tool(ctx, allowed.proposal)
	returned = true

	switch {
	case failure == nil:
	case allowed.hasCallID && errors.Is(failure, ErrPaused):
		if _, err := rec.record(ctx, pb.Outcome_OUTCOME_PAUSED, sentResult{}, ""); err != nil {
			return nil, unrecorded(err)
		}
		return nil, failure
	case allowed.hasCallID && ctx.Err() != nil && errors.Is(failure, ctx.Err()):
		return nil, fmt.Errorf("%w: %w", ErrOutcomeUnknown, ctx.Err())
	default:
		resp, err := rec.recordError(ctx, failure.Error())
		if err != nil {
			return nil, unrecorded(err)
		}
		return nil, &ToolError{Err: failure, Outcome: resp}
	}
	noted, ok := result.(Noted)
	if !ok {
		noted = Noted{Result: result}
	}
	return rec.recordResult(ctx, noted)
}

// mayHaveResultRules takes a name that the pack does not list for that of any of its patterns.
func mayHaveResultRules(pack *pb.Pack, name string) bool {
	for _, a := range pack.GetActions() {
		if a.Name == name {
			return a.HasResultRules
		}
	}
	return slices.ContainsFunc(pack.GetActionPatterns(), (*pb.Action).GetHasResultRules)
}

// A recorder records the outcome of one decision, even if its context is cancelled.
type recorder struct {
	run        *Run
	decisionID string
	// hasResultRules forbids cutting a text: the model would get its start, whatever the rules
	// would have made of the rest.
	hasResultRules bool
}

func (r recorder) record(
	ctx context.Context, outcome pb.Outcome, result sentResult, note string,
) (*pb.RecordOutcomeResponse, error) {
	if r.hasResultRules && !fitsInNote(note) {
		note = "the note is withheld, because it is too long for the pack's rules to read"
	}
	req := &pb.RecordOutcomeRequest{
		RunId:      r.run.ID(),
		DecisionId: r.decisionID,
		Outcome:    outcome,
		Result:     result.value,
		ResultJson: result.json,
		Note:       clip(note),
		RequestId:  r.run.requestID(),
	}
	resp, err := send(context.WithoutCancel(ctx), r.run.options, r.run.client.RecordOutcome, req)
	r.run.labels.update(resp.GetProgress())
	return resp, err
}

func (r recorder) recordError(ctx context.Context, text string) (*pb.RecordOutcomeResponse, error) {
	if !r.hasResultRules {
		text = clip(text)
	}
	whole, err := asValue(text)
	if err != nil {
		note := "the tool's error is withheld: " + err.Error()
		return r.record(ctx, pb.Outcome_OUTCOME_ERROR, sentResult{}, note)
	}
	return r.record(ctx, pb.Outcome_OUTCOME_ERROR, whole, "")
}

// recordResult records what a tool returned, and gives the answer of [Run.Do].
func (r recorder) recordResult(ctx context.Context, noted Noted) (*pb.RecordOutcomeResponse, error) {
	outcome := pb.Outcome_OUTCOME_EXECUTED
	if noted.Failed {
		outcome = pb.Outcome_OUTCOME_ERROR
	}
	resp, err := r.recordWhole(ctx, outcome, noted)
	if isUnfit(err) && noted.Otherwise != nil && !r.hasResultRules {
		resp, err = r.recordWhole(ctx, outcome, *noted.Otherwise)
	}
	switch {
	case isUnfit(err):
		return nil, r.recordWithoutResult(ctx, outcome, err)
	case err != nil:
		return nil, err
	case noted.Failed:
		return nil, &ToolError{Err: errFailed, Outcome: resp}
	}
	return resp, nil
}

// isUnfit reports whether an error of recordWhole is the result's fault.
func isUnfit(err error) bool { return err != nil && !errors.Is(err, ErrUnrecorded) }

// recordWhole sends a result as a Value or, if that is past a limit, as JSON.
func (r recorder) recordWhole(
	ctx context.Context, outcome pb.Outcome, noted Noted,
) (*pb.RecordOutcomeResponse, error) {
	recordAs := func(form func(any) (sentResult, error)) (*pb.RecordOutcomeResponse, error) {
		result, err := form(noted.Result)
		if err != nil {
			return nil, err
		}
		resp, err := r.record(ctx, outcome, result, noted.Note)
		code := pb.ErrorCode(err)
		if err != nil && code != pb.CodeLimitExceeded && code != pb.CodeRequestInvalid {
			return nil, unrecorded(err)
		}
		return resp, err
	}
	resp, err := recordAs(asValue)
	_, isTooLarge := errors.AsType[tooLargeError](err)
	if !isTooLarge && pb.ErrorCode(err) != pb.CodeLimitExceeded {
		return resp, err
	}
	resp, jsonErr := recordAs(asJSON)
	if isUnfit(jsonErr) {
		return nil, err // an older server would only say that it does not know the field
	}
	return resp, jsonErr
}

// recordWithoutResult is for a result that cannot be kept: the ledger must still say
// that the action ran. It always returns an error.
func (r recorder) recordWithoutResult(ctx context.Context, outcome pb.Outcome, cause error) error {
	note := "the tool ran, but its result could not be recorded: " + cause.Error()
	resp, err := r.record(ctx, outcome, sentResult{}, note)
	if err != nil {
		return unrecorded(err)
	}
	return &ToolError{Err: cause, Outcome: resp}
}

func unrecorded(cause error) error {
	return fmt.Errorf("%w: %w", ErrUnrecorded, cause)
}

func fitsInNote(text string) bool { return len(strings.ToValidUTF8(text, "\ufffd")) <= pb.MaxNoteBytes }

// clip makes text valid UTF-8 that fits in a note.
func clip(text string) string {
	const mark = "…"
	text = strings.ToValidUTF8(text, "\ufffd")
	if !fitsInNote(text) {
		return strings.ToValidUTF8(text[:pb.MaxNoteBytes-len(mark)], "") + mark
	}
	return text
}
