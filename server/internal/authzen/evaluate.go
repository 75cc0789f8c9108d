package authzen

import (
	"context"
	"net/http"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	pb "example.com/interlock/proto/interlock/v1"
)

var errPackChanged = &failure{
	Status:  http.StatusInternalServerError,
	Code:    pb.CodeInternal,
	Message: "the pack changed while this was decided; ask again",
}

// An evaluator decides the evaluations of one request.
type evaluator struct {
	client         pb.PolicyServiceClient
	tokenPrincipal *structpb.Struct
	key            []byte                        // for digests
	declared       func() (*declarations, error) // by the current revision
}

func answerOne(ctx context.Context, e *evaluator, body object) (any, error) {
	asked, err := readEvaluation(body)
	if err != nil {
		return nil, err
	}
	d := e.evaluate(ctx, asked)
	// A well-formed request that does not fit the pack or its approval is denied, not refused.
	if f := d.Context.Error; f != nil && f.Status != http.StatusBadRequest {
		return nil, f
	}
	return d, nil
}

func (e *evaluator) evaluate(ctx context.Context, asked *evaluation) decision {
	resp, err := e.authorize(ctx, asked)
	if err != nil {
		return undecided(err)
	}
	return decisionOf(resp)
}

func (e *evaluator) authorize(ctx context.Context, asked *evaluation) (*pb.AuthorizeResponse, error) {
	declared, err := e.declared()
	if err != nil {
		return nil, err
	}
	call, err := e.callFor(asked, declared)
	if err != nil {
		return nil, err
	}
	if asked.approvalID != "" {
		return e.spend(ctx, asked, call, declared)
	}
	resp, err := e.client.Authorize(ctx, call)
	if err != nil {
		return nil, err
	}
	return resp, e.checkStillDeclared(asked, call, declared)
}

// checkStillDeclared notices a reload since the call was made up. The revision that decided may
// then read a property which was left out, and have taken it for absent.
func (e *evaluator) checkStillDeclared(
	asked *evaluation, made *pb.AuthorizeRequest, used *declarations,
) error {
	current, err := e.declared()
	if err != nil || current == used {
		return err
	}
	call, err := e.callFor(asked, current)
	if err != nil || !proto.Equal(call, made) {
		return errPackChanged
	}
	return nil
}
