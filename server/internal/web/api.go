package web

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"io"
	"mime"
	"net/http"
	"strconv"
	"strings"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	pb "example.com/interlock/proto/interlock/v1"
	gateway "example.com/interlock/server/internal/web/gateway"
)

// maxBody leaves room for the JSON of a request that is within the API's own
// limit, which counts the wire encoding.
const maxBody = 2 * pb.MaxRequestBytes

// maxWaitBody bounds a call that waits. It is too little to need a turn at the
// intake's memory, which such a call would keep for ever.
const maxWaitBody = 8 << 10

//go:embed interlock.swagger.json
var openAPI []byte

// Routes returns the API's handlers by pattern.
func Routes(client pb.PolicyServiceClient, in *Intake) map[string]http.Handler {
	mux := runtime.NewServeMux(
		runtime.WithMarshalerOption(runtime.MIMEWildcard, &runtime.JSONPb{MarshalOptions: encoding}),
		runtime.WithIncomingHeaderMatcher(func(string) (string, bool) { return "", false }),
		runtime.WithMetadata(credentials),
		runtime.WithOutgoingHeaderMatcher(func(key string) (string, bool) { return key, key == pb.CursorHeader }),
		runtime.WithForwardResponseOption(openWatch),
		runtime.WithErrorHandler(failed),
		runtime.WithRoutingErrorHandler(unrouted),
		runtime.WithDisablePathLengthFallback(),
	)
	_ = gateway.RegisterPolicyServiceHandlerClient(context.Background(), mux, client) // it has no way to fail
	return map[string]http.Handler{
		"/" + pb.PolicyService_ServiceDesc.ServiceName + "/": onlyJSON(in, mux),
		"GET /openapi.json": http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			_, _ = w.Write(openAPI)
		}),
	}
}

var encoding = protojson.MarshalOptions{UseProtoNames: true, EmitDefaultValues: true}

// onlyJSON passes on a POST of JSON, once it has all of it. No page can send
// that to another site without the site's leave, which this server never gives.
func onlyJSON(in *Intake, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodPost {
			w.Header().Set("Allow", http.MethodPost)
			refuse(w, http.StatusMethodNotAllowed, codes.Unimplemented, pb.CodeRequestInvalid, "every call is a POST")
			return
		}
		if kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); kind != "application/json" {
			refuse(w, http.StatusUnsupportedMediaType, codes.InvalidArgument, pb.CodeRequestInvalid, "send the header Content-Type: application/json")
			return
		}
		body, endTurn, err := in.readJSON(w, r, bodyLimit(r.URL.Path))
		if err != nil {
			refuseBody(w, err)
			return
		}
		defer endTurn()
		body = bytes.TrimPrefix(body, []byte("\ufeff"))
		// Elsewhere such a number decides nothing. In a result it would reach the model changed.
		if r.URL.Path == pb.PolicyService_RecordOutcome_FullMethodName && holdsInexactInteger(body) {
			refuse(w, http.StatusBadRequest, codes.InvalidArgument, pb.CodeRequestInvalid, "result: a whole number past 2^53 would be rounded; send it as a string")
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		next.ServeHTTP(turnWriter{w, endTurn}, r)
	})
}

func bodyLimit(path string) int {
	switch path {
	case pb.PolicyService_AwaitApproval_FullMethodName, pb.PolicyService_WatchTrace_FullMethodName:
		return maxWaitBody
	}
	return maxBody
}

func refuseBody(w http.ResponseWriter, err error) {
	if _, large := errors.AsType[tooLarge](err); large {
		refuse(w, http.StatusRequestEntityTooLarge, codes.ResourceExhausted, pb.CodeLimitExceeded, err.Error())
	} else if st, ok := status.FromError(err); ok {
		writeStatus(w, runtime.HTTPStatusFromCode(st.Code()), st)
	} else {
		refuse(w, http.StatusBadRequest, codes.InvalidArgument, pb.CodeRequestInvalid, err.Error())
	}
}

func holdsInexactInteger(body []byte) bool {
	tokens := json.NewDecoder(bytes.NewReader(body))
	tokens.UseNumber()
	for token, err := tokens.Token(); err == nil; token, err = tokens.Token() {
		if n, ok := token.(json.Number); ok && !strings.ContainsAny(n.String(), ".eE") {
			if value, err := n.Int64(); err != nil || value > 1<<53 || value < -1<<53 {
				return true
			}
		}
	}
	return false // the gateway names any other fault
}

// credentials passes on the Authorization header. Left to itself the gateway
// drops one that is not ASCII, and a wrong token would pass for none.
func credentials(_ context.Context, r *http.Request) metadata.MD {
	md := metadata.MD{}
	for _, value := range r.Header.Values("Authorization") {
		md.Append("authorization", strings.Trim(strconv.QuoteToASCII(value), `"`))
	}
	return md
}

// openWatch sends a watch's cursor at once, which may be long before its first entry.
func openWatch(_ context.Context, w http.ResponseWriter, message proto.Message) error {
	if message != nil || w.Header().Get(pb.CursorHeader) == "" {
		return nil
	}
	w.Header().Set("Content-Type", "application/json")
	return http.NewResponseController(w).Flush()
}

// failed gives the gateway's complaint about a body the details that the
// server's own errors have.
func failed(_ context.Context, _ *runtime.ServeMux, _ runtime.Marshaler, w http.ResponseWriter, _ *http.Request, err error) {
	st := status.Convert(err)
	if st.Code() == codes.InvalidArgument && pb.ErrorCode(err) == "" {
		refuse(w, http.StatusBadRequest, st.Code(), pb.CodeRequestInvalid, st.Message())
		return
	}
	writeStatus(w, runtime.HTTPStatusFromCode(st.Code()), st)
}

func unrouted(_ context.Context, _ *runtime.ServeMux, _ runtime.Marshaler, w http.ResponseWriter, _ *http.Request, _ int) {
	refuse(w, http.StatusNotFound, codes.Unimplemented, pb.CodeRequestInvalid, "there is no such call; /openapi.json lists them")
}

func refuse(w http.ResponseWriter, httpStatus int, code codes.Code, reason, message string) {
	st, _ := status.New(code, message).WithDetails(&errdetails.ErrorInfo{Reason: reason, Domain: pb.ErrorDomain}) // fails only for codes.OK
	writeStatus(w, httpStatus, st)
}

func writeStatus(w http.ResponseWriter, httpStatus int, st *status.Status) {
	report := st.Proto()
	report.Message = strings.ToValidUTF8(report.Message, "\ufffd") // it may quote the body
	body, _ := encoding.Marshal(report)
	if httpStatus == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(httpStatus)
	_, _ = w.Write(body)
}
