package authzen

import (
	"errors"
	"fmt"
	"net/http"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "example.com/interlock/proto/interlock/v1"
	"example.com/interlock/server/internal/web"
)

// A decision is the answer to one evaluation. Its zero value denies.
type decision struct {
	Decision bool            `json:"decision"`
	Context  decisionContext `json:"context"`
}

type decisionContext struct {
	DecisionID        string    `json:"decision_id,omitempty"`
	Reasons           []reason  `json:"reasons,omitempty"`
	ApprovalID        string    `json:"approval_id,omitempty"`
	ApprovalExpiresAt time.Time `json:"approval_expires_at,omitzero"`
	// Error is set in place of all those if there was no decision to record.
	Error *failure `json:"error,omitempty"`
}

type reason struct {
	Code    string    `json:"code"`
	Message string    `json:"message"`
	Hint    string    `json:"hint,omitempty"`
	Field   string    `json:"field,omitempty"`
	Rule    string    `json:"rule,omitempty"`
	RetryAt time.Time `json:"retry_at,omitzero"`
}

// decisionOf leaves out what shadow mode would have answered, which is not for the caller.
func decisionOf(resp *pb.AuthorizeResponse) decision {
	d := decision{
		Decision: resp.Verdict == pb.Verdict_VERDICT_ALLOW,
		Context: decisionContext{
			DecisionID:        resp.DecisionId,
			ApprovalID:        resp.ApprovalId,
			ApprovalExpiresAt: timeOf(resp.ApprovalExpiresAt),
		},
	}
	for _, r := range resp.Reasons {
		d.Context.Reasons = append(d.Context.Reasons, reason{
			Code:    r.Code,
			Message: r.Message,
			Hint:    r.Hint,
			Field:   r.Field,
			Rule:    r.Rule,
			RetryAt: timeOf(r.RetryAt),
		})
	}
	return d
}

func timeOf(t *timestamppb.Timestamp) time.Time {
	if t == nil {
		return time.Time{}
	}
	return t.AsTime()
}

// undecided is the denial that stands for an error.
func undecided(err error) decision {
	return decision{Context: decisionContext{Error: failureOf(err)}}
}

// A failure is why a request, or one evaluation, could not be decided.
type failure struct {
	Status  int    `json:"status"` // as in HTTP
	Code    string `json:"code,omitempty"`
	Message string `json:"message"`
}

func (f *failure) Error() string { return f.Message }

func (f *failure) write(w http.ResponseWriter) {
	if f.Status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	http.Error(w, f.Message, f.Status)
}

func malformed(format string, args ...any) *failure {
	return &failure{http.StatusBadRequest, pb.CodeRequestInvalid, fmt.Sprintf(format, args...)}
}

// failureOf takes a failure, or an error of the API.
func failureOf(err error) *failure {
	if f, ok := errors.AsType[*failure](err); ok {
		return f
	}
	return &failure{httpStatusOf(err), pb.ErrorCode(err), status.Convert(err).Message()}
}

func httpStatusOf(err error) int {
	switch code := status.Code(err); {
	case code == codes.InvalidArgument || pb.ErrorCode(err) == pb.CodeLimitExceeded:
		return http.StatusBadRequest
	case code == codes.Unauthenticated:
		return http.StatusUnauthorized
	case code == codes.PermissionDenied:
		return http.StatusForbidden
	case code == codes.ResourceExhausted:
		return http.StatusTooManyRequests
	}
	return http.StatusInternalServerError
}

// bodyFailure takes an error of [web.BodyReader.ReadJSON].
func bodyFailure(err error) *failure {
	if web.IsTooLarge(err) {
		return &failure{http.StatusRequestEntityTooLarge, pb.CodeLimitExceeded, err.Error()}
	}
	if _, ofAPI := status.FromError(err); ofAPI {
		return failureOf(err)
	}
	return malformed("%v", err)
}
