package evals

import (
	"slices"
	"time"

	pb "example.com/interlock/proto/interlock/v1"
)

// never is the value of retry_at for a refusal that waiting does not lift.
const never = "never"

// retryTime says when every budget that stood in a call's way has room, enforced or not. It is
// empty if nothing stood in its way.
func retryTime(d *pb.AuthorizeResponse) string {
	reasons := slices.Concat(d.GetReasons(), d.GetShadowReasons())
	if len(reasons) == 0 {
		return ""
	}
	var latest time.Time
	for _, r := range reasons {
		switch {
		case r.RetryAt == nil && r.Code == pb.CodeBudgetLimit:
			return never
		case r.RetryAt != nil && r.RetryAt.AsTime().After(latest):
			latest = r.RetryAt.AsTime()
		}
	}
	if latest.IsZero() {
		return never
	}
	return latest.Format(time.RFC3339Nano)
}

// compareRetry lets the actual time be later by drift: a live server's clock runs on while the
// case's own calls fill a budget.
func (e *expectation) compareRetry(got *expectation, drift time.Duration) []Mismatch {
	if e.RetryAt == "" || e.RetryAt == got.RetryAt {
		return nil
	}
	expected, expectedErr := time.Parse(time.RFC3339, e.RetryAt)
	actual, actualErr := time.Parse(time.RFC3339, got.RetryAt)
	if expectedErr != nil || actualErr != nil {
		return []Mismatch{newMismatch("retry_at", e.RetryAt, got.RetryAt)}
	}
	if late := actual.Sub(expected); late >= 0 && late <= drift {
		return nil
	}
	inSameZone := actual.In(expected.Location()).Format(time.RFC3339Nano)
	return []Mismatch{newMismatch("retry_at", e.RetryAt, inSameZone)}
}
