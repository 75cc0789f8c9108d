package web

import (
	"context"
	"net/http"
	"strings"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "example.com/interlock/proto/interlock/v1"
)

func handleError(
	_ context.Context, _ *runtime.ServeMux, _ runtime.Marshaler,
	w http.ResponseWriter, _ *http.Request, err error,
) {
	writeError(w, err)
}

func handleUnknownCall(
	_ context.Context, _ *runtime.ServeMux, _ runtime.Marshaler,
	w http.ResponseWriter, _ *http.Request, _ int,
) {
	refuse(w, http.StatusNotFound, codes.Unimplemented, pb.CodeRequestInvalid,
		"there is no such call; /openapi.json lists them")
}

// writeError gives grpc-gateway's complaint about a body the details that the
// server's own errors have.
func writeError(w http.ResponseWriter, err error) {
	st := status.Convert(err)
	if st.Code() == codes.InvalidArgument && pb.ErrorCode(err) == "" {
		refuseInvalid(w, st.Message())
		return
	}
	writeStatus(w, runtime.HTTPStatusFromCode(st.Code()), st)
}

func refuseBody(w http.ResponseWriter, err error) {
	if IsTooLarge(err) {
		refuse(w, http.StatusRequestEntityTooLarge, codes.ResourceExhausted, pb.CodeLimitExceeded,
			err.Error())
		return
	}
	if st, ok := status.FromError(err); ok {
		writeStatus(w, runtime.HTTPStatusFromCode(st.Code()), st)
		return
	}
	refuseInvalid(w, err.Error())
}

func refuseInvalid(w http.ResponseWriter, message string) {
	refuse(w, http.StatusBadRequest, codes.InvalidArgument, pb.CodeRequestInvalid, message)
}

func refuse(w http.ResponseWriter, httpStatus int, code codes.Code, reason, message string) {
	info := &errdetails.ErrorInfo{Reason: reason, Domain: pb.ErrorDomain}
	st, _ := status.New(code, message).WithDetails(info) // fails only for codes.OK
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
