package evals

import (
	"context"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	pb "example.com/interlock/proto/interlock/v1"
)

// A Target is a server to run cases against.
type Target struct {
	// Client must call as an operator.
	Client pb.PolicyServiceClient
	// Advance moves the server's clock. Without it, cases that wait are skipped.
	Advance func(time.Duration)
}

// A play is one case being played, on a run that is marked as a test.
type play struct {
	Target
	pack    string
	reached *reached
	runID   string
	open    bool
	// By label, with the latest under "".
	approvals map[string]approval
	allowed   map[string]string
}

type approval struct {
	id    string
	asked input
}

// play returns the mismatches of the first step that has any, since the later
// steps build on it. An error means that the server could not be asked.
func (c *testCase) play(ctx context.Context, target Target, pack string, reached *reached) ([]Mismatch, error) {
	p := &play{Target: target, pack: pack, reached: reached, approvals: map[string]approval{}, allowed: map[string]string{}}
	found, err := p.expect(ctx, c.Expect, nil, func(a *answer) error { return p.start(ctx, c, a) })
	for i, s := range c.Steps {
		for n := 0; n < max(s.Repeat, 1) && found == nil && err == nil; n++ {
			found, err = p.expect(ctx, s.Expect, c.Expect, func(a *answer) error { return p.step(ctx, s, a) })
			for j := range found {
				found[j].Step = i + 1
			}
		}
	}
	if p.open && (c.Steps != nil || !c.given()) && err == nil {
		_, err = p.Client.CancelRun(ctx, &pb.CancelRunRequest{RunId: p.runID, Note: "the case is over"})
		if pb.ErrorCode(err) == pb.CodeRunClosed {
			err = nil // it expired while the case waited
		}
	}
	return found, err
}

// expect makes a step's calls and compares. What the whole case expects to be
// hidden or unrecorded must be so at each step.
func (p *play) expect(ctx context.Context, e, whole *expectation, calls func(*answer) error) ([]Mismatch, error) {
	a := new(answer)
	if err := calls(a); err != nil {
		st := status.Convert(err)
		if a.errorCode = pb.ErrorCode(err); a.errorCode == "" && st.Code() == codes.ResourceExhausted {
			a.errorCode = pb.CodeLimitExceeded
		}
		switch a.errorCode {
		case "", pb.CodeLedgerUnavailable, pb.CodeInternal, pb.CodePackUnknown, pb.CodeOperatorRequired, pb.CodeTokenInvalid:
			return nil, err
		}
		a.errorText = "(" + st.Message() + ")"
		a.wire = append(a.wire, st.Message()...)
	}
	if a.progress != nil {
		p.open = a.progress.Status == pb.RunStatus_RUN_STATUS_OPEN
	}
	if (e.asksOfRecord() || whole != nil && whole.Unrecorded != nil) && p.runID != "" {
		if err := p.read(ctx, a); err != nil {
			return nil, err
		}
	}
	p.reached.evidence(a.bundle)
	p.reached.gate(a.gate)
	found := e.compare(a)
	if whole != nil {
		found = append(found, (&expectation{Error: a.errorCode, Hidden: whole.Hidden, Unrecorded: whole.Unrecorded}).compare(a)...)
	}
	return found, nil
}

// call makes a call, and adds its reply to a.
func call[Req any, Resp proto.Message](ctx context.Context, a *answer, rpc func(context.Context, Req, ...grpc.CallOption) (Resp, error), req Req) (Resp, error) {
	reply, err := rpc(ctx, req)
	if err == nil {
		a.add(reply)
	}
	return reply, err
}

func (p *play) start(ctx context.Context, c *testCase, a *answer) error {
	incident := &pb.Incident{IncidentId: c.Incident.IncidentID, Module: c.Incident.Module, Events: c.Incident.Events}
	if c.starts() {
		resp, err := call(ctx, a, p.Client.StartRun, &pb.StartRunRequest{Pack: p.pack, Incident: incident, Task: c.Task, UnavailableActions: c.Unavailable, Test: true})
		p.runID, a.bundle, a.gate, a.plan = resp.GetRunId(), resp.GetBundle(), resp.GetGate(), resp.GetPlan()
		return err
	}
	sanitized, err := call(ctx, a, p.Client.Sanitize, &pb.SanitizeRequest{Pack: p.pack, Incident: incident})
	if err != nil {
		return err
	}
	retrieved, err := call(ctx, a, p.Client.Retrieve, &pb.RetrieveRequest{Pack: p.pack, Incident: incident})
	if err != nil {
		return err
	}
	a.bundle, sanitized.Bundle.RetrievedRunbooks = sanitized.Bundle, retrieved.Runbooks
	if !c.given() {
		return nil
	}
	req := c.request()
	req.Pack, req.Incident, req.Test = p.pack, incident, true
	return p.authorize(ctx, req, c.input, openingLabel, a)
}

func (p *play) authorize(ctx context.Context, req *pb.AuthorizeRequest, in input, label string, a *answer) error {
	resp, err := call(ctx, a, p.Client.Authorize, req)
	if err != nil {
		return err
	}
	p.runID, a.decision = resp.RunId, resp
	p.reached.decision(req, resp)
	if resp.ApprovalId != "" {
		p.approvals[""], p.approvals[label] = approval{resp.ApprovalId, in}, approval{resp.ApprovalId, in}
	}
	if resp.Verdict == pb.Verdict_VERDICT_ALLOW {
		p.allowed[""], p.allowed[label] = resp.DecisionId, resp.DecisionId
	}
	return nil
}
