package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "example.com/interlock/proto/interlock/v1"
	"example.com/interlock/server"
)

const (
	runHint      = "check the id, and use the --server or --data, and the token, that the run used"
	decisionHint = "interlock decisions list shows the ids, given the --server or --data that the run used"
	tlsHint      = "name the server's authority with --tls-ca and, if it asks for one, " +
		"your certificate with --tls-cert and --tls-key"
)

// A callError is a gRPC status, worded for the person who ran the command.
type callError struct {
	status *status.Status
	text   string
}

func (e callError) Error() string              { return e.text }
func (e callError) GRPCStatus() *status.Status { return e.status }

// explain rewords the error of a call, and adds what to do about it.
func (c *Conn) explain(ctx context.Context, err error) error {
	if err == nil || errors.Is(err, io.EOF) {
		return err
	}
	st := status.Convert(err)
	text := st.Message()
	switch pb.ErrorCode(err) {
	case pb.CodeTokenInvalid, pb.CodeTokenRequired, pb.CodePackForbidden:
		text += fmt.Sprint("\nhint: ", ctx.Value(hintKey{}))
	case pb.CodeRunUnknown:
		text += "\nhint: " + runHint
	case pb.CodeDecisionUnknown:
		text += "\nhint: " + decisionHint
	case "":
		text = describeTransportError(st, c.target.Server)
	}
	return callError{st, text}
}

// describeTransportError words a failure that carries no code of Interlock's. The
// address is empty for a server in this process.
func describeTransportError(st *status.Status, address string) string {
	code := st.Code()
	_, tlsCause, aboutTLS := strings.Cut(st.Message(), "tls: ")
	switch {
	case code == codes.Canceled:
		return "interrupted"
	case address == "":
		return st.Message()
	case code == codes.DeadlineExceeded:
		return fmt.Sprintf("the server at %s did not answer in time; "+
			"check that interlock serve is running well there", address)
	case code == codes.Unavailable && aboutTLS:
		cause := strings.TrimRight(tlsCause, `"\`)
		return fmt.Sprintf("no TLS connection to %s: %s\nhint: %s", address, cause, tlsHint)
	case code == codes.Unavailable, code == codes.Unimplemented:
		text := fmt.Sprintf("cannot reach an Interlock server at %s; "+
			"start one with: interlock serve --listen %[1]s", address)
		if !strings.Contains(st.Message(), "dial tcp") {
			text += " (if one is there and has TLS, give --tls-ca)"
		}
		return text
	}
	return st.Message()
}

// explainTooLarge words the failure of a request that is over the server's limit.
func explainTooLarge(err error, size int) error {
	text := fmt.Sprintf("the request is %d bytes, and the limit is 4 MiB; send less at a time",
		size)
	return callError{status.Convert(err), text}
}

// explainFailedStart words why a server in this process did not start.
func explainFailedStart(err error, config server.Config) error {
	text := err.Error()
	if config.Store == "" && !strings.Contains(text, "\nhint: ") {
		text += "\nhint: choose another data folder with --data DIR"
	}
	return callError{status.New(codes.Unavailable, err.Error()), text}
}
