// Package authzen answers the OpenID AuthZEN Authorization API 1.0 for one pack. It
// decides nothing: each evaluation becomes a call of Authorize, which it makes as a
// gRPC client with the caller's own token.
//
// request.go reads a request, mapping.go turns an evaluation into a call, evaluate.go
// makes that call, and batch.go makes many. declarations.go reads what the pack takes,
// and principal.go and arguments.go leave out the rest.
package authzen

import (
	"context"
	"encoding/json"
	"io"
	"net/http"

	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/types/known/structpb"

	pb "example.com/interlock/proto/interlock/v1"
	"example.com/interlock/server/internal/web"
)

const (
	evaluationPath  = "/access/v1/evaluation"
	evaluationsPath = "/access/v1/evaluations"
	metadataPath    = "/.well-known/authzen-configuration"

	requestIDHeader = "X-Request-ID"
)

// Access is what the sender of a request may ask about.
type Access struct {
	// Principal is that of its token, if that has one.
	Principal *structpb.Struct
	// Pack returns the current revision. Its error is a gRPC status.
	Pack func() (Pack, error)
}

// Config says how to reach the server.
type Config struct {
	Client pb.PolicyServiceClient
	Bodies *web.BodyReader
	// Identify returns a gRPC status for a sender who may not call Authorize. It is no
	// call of the API, so that an evaluation counts once against a caller's rate.
	Identify func(*http.Request) (Access, error)
	// BaseURL returns the scheme and host that name the server to a request's sender.
	BaseURL func(*http.Request) string
	// Key returns a secret that all replicas share.
	Key func() []byte
}

type decisionPoint struct {
	Config
	declarations declarationCache
}

// Routes returns the standard's handlers by pattern.
func Routes(cfg Config) map[string]http.Handler {
	p := &decisionPoint{Config: cfg}
	return map[string]http.Handler{
		evaluationPath:  p.endpoint(answerOne),
		evaluationsPath: p.endpoint(answerMany),
		metadataPath:    http.HandlerFunc(p.serveMetadata),
		"/access/v1/":   http.HandlerFunc(serveUnknown),
	}
}

// EchoRequestID gives each reply of next the id of its request. The id has no other
// effect: gateways send one id with every question about one request of their own.
func EchoRequestID(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for _, id := range r.Header.Values(requestIDHeader) {
			w.Header().Add(requestIDHeader, id)
		}
		next.ServeHTTP(w, r)
	})
}

// An answerer returns the reply to the body of a request.
type answerer func(ctx context.Context, e *evaluator, body object) (reply any, err error)

func (p *decisionPoint) endpoint(answer answerer) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodPost {
			refuseMethod(w, http.MethodPost)
			return
		}
		reply, err := p.serve(w, r, answer)
		if err != nil {
			failureOf(err).write(w)
			return
		}
		writeJSON(w, reply)
	})
}

func (p *decisionPoint) serve(w http.ResponseWriter, r *http.Request, answer answerer) (any, error) {
	e, err := p.evaluatorFor(r)
	if err != nil {
		return nil, err
	}
	if !web.IsJSON(r) {
		return nil, malformed("send the header Content-Type: application/json")
	}
	text, endTurn, err := p.Bodies.ReadJSON(w, r, maxBodyBytes)
	if web.IsTooLarge(err) { // many clients read no answer until they have sent everything
		_, _ = io.CopyN(io.Discard, r.Body, maxDiscardedBytes)
	}
	if err != nil {
		return nil, bodyFailure(err)
	}
	defer endTurn()
	body, err := parseBody(text)
	if err != nil {
		return nil, err
	}
	ctx := metadata.NewOutgoingContext(r.Context(), web.Credentials(r.Context(), r))
	return answer(ctx, e, body)
}

func (p *decisionPoint) evaluatorFor(r *http.Request) (*evaluator, error) {
	access, err := p.Identify(r)
	if err != nil {
		return nil, err
	}
	e := &evaluator{client: p.Client, tokenPrincipal: access.Principal, key: p.Key()}
	e.declared = func() (*declarations, error) {
		pack, err := access.Pack()
		if err != nil {
			return nil, err
		}
		return p.declarations.of(pack)
	}
	_, err = e.declared() // a token that is not for the pack is refused whatever it sends
	return e, err
}

func (p *decisionPoint) serveMetadata(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		refuseMethod(w, http.MethodGet)
		return
	}
	base := p.BaseURL(r)
	writeJSON(w, map[string]string{
		"policy_decision_point":       base,
		"access_evaluation_endpoint":  base + evaluationPath,
		"access_evaluations_endpoint": base + evaluationsPath,
	})
}

func serveUnknown(w http.ResponseWriter, _ *http.Request) {
	http.Error(w, "there is no such endpoint; "+metadataPath+" lists them", http.StatusNotFound)
}

func refuseMethod(w http.ResponseWriter, allowed string) {
	w.Header().Set("Allow", allowed)
	http.Error(w, "this endpoint takes a "+allowed, http.StatusMethodNotAllowed)
}

func writeJSON(w http.ResponseWriter, reply any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(reply) // it fails only if the client has gone
}
