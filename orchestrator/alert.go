package orchestrator

import (
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"example.com/interlock/internal/transcript"
	pb "example.com/interlock/proto/interlock/v1"
)

// AlertIfUnanswered alerts a human if err, which kept a run from starting, is a
// gRPC status that says the server could not answer. It then also clears the
// scenario's files of an earlier run. Run calls it for its own errors.
func (o *Orchestrator) AlertIfUnanswered(err error) {
	incident, incidentErr := o.incident()
	if incidentErr != nil || !unanswered(err) {
		return
	}
	_ = o.resetOutputs() // err is the one to report
	o.alert(o.Pack, incident.Module)
}

// unanswered reports whether a call failed through no fault of its input.
func unanswered(err error) bool {
	switch pb.ErrorCode(err) {
	case pb.CodeLedgerUnavailable, pb.CodeInternal:
		return true
	case "": // the error is not Interlock's
		st, isStatus := status.FromError(err)
		return isStatus && st.Code() != codes.ResourceExhausted
	default:
		return false
	}
}

// alert reaches a human when the server cannot.
func (o *Orchestrator) alert(pack *pb.Pack, module string) {
	p := &transcript.Printer{Out: o.Out}
	p.Line("UNRECORDED: the server did not answer, " +
		"so the orchestrator alerts a human itself; this is unrecorded")
	if action := pack.FallbackAction; action != "" {
		p.Line("ACTION: %s", o.Scenario.simulate(&pb.Proposal{Action: action, Target: module}))
	}
}
