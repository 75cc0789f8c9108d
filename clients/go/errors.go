package interlock

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	pb "example.com/interlock/proto/interlock/v1"
)

// ErrUnrecorded means that a tool ran and the server did not take its outcome.
// Its result is not returned, because it was not sanitized.
var ErrUnrecorded = errors.New("the tool ran, but its outcome is unrecorded")

var errIncompleteAllow = errors.New(
	"the server's ALLOW names no decision or no proposal, so nothing was run")

// A Refusal is any verdict but ALLOW. The tool did not run.
type Refusal struct {
	// Decision has the verdict, the reasons, and the approval if one is pending.
	Decision *pb.AuthorizeResponse
}

// Error gives each reason and its hint. It can go straight back to the model.
func (r *Refusal) Error() string {
	var text strings.Builder
	text.WriteString("Interlock refused this call, so it did not run.")
	verdict := r.Decision.GetVerdict()
	if verdict != pb.Verdict_VERDICT_DENY && verdict != pb.Verdict_VERDICT_NEEDS_APPROVAL {
		fmt.Fprintf(&text, "\nThe server gave verdict %d, which this client does not know.", verdict)
	}
	for _, reason := range r.Decision.GetReasons() {
		fmt.Fprintf(&text, "\n%s: %s", reason.Code, reason.Message)
		if reason.Hint != "" {
			fmt.Fprintf(&text, " (hint: %s)", reason.Hint)
		}
	}
	return text.String()
}

// PendingApproval returns the id of the approval that the call waits for, if it does. Once that
// is granted, the same call goes through, in any process that has the run.
func (r *Refusal) PendingApproval() (id string, ok bool) {
	return r.Decision.GetApprovalId(), r.Decision.GetVerdict() == pb.Verdict_VERDICT_NEEDS_APPROVAL
}

// RetryAt returns when a budget will have room for the same call, unless others take it.
// It reports false if waiting would not lift every reason.
func (r *Refusal) RetryAt() (time.Time, bool) {
	var latest time.Time
	for _, reason := range r.Decision.GetReasons() {
		if reason.RetryAt == nil {
			return time.Time{}, false
		}
		if at := reason.RetryAt.AsTime(); at.After(latest) {
			latest = at
		}
	}
	return latest, !latest.IsZero()
}

// A ToolError is an allowed tool that failed, or whose result could not be
// recorded. Either way, the ledger says so.
type ToolError struct {
	// Err is the cause. It is not sanitized, so keep it from the model.
	Err error
	// Outcome is the server's answer to the record of it.
	Outcome *pb.RecordOutcomeResponse
}

// Error gives the cause as the server screened it. It can go to the model.
func (e *ToolError) Error() string {
	return cmp.Or(e.Outcome.GetResult().GetStringValue(), e.Outcome.GetNote(), "the tool failed")
}

// Unwrap returns Err.
func (e *ToolError) Unwrap() error { return e.Err }
