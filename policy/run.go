package policy

import (
	"errors"
	"fmt"
	"math/big"
	"strings"
	"time"

	"example.com/interlock/internal/mention"
	"example.com/interlock/internal/recorded"
	pb "example.com/interlock/proto/interlock/v1"
)

// A Run is the state of one agent's work under one pack revision. It is not
// safe for concurrent use.
//
// An operation that succeeds has already folded its events into the run. If
// they cannot be recorded, discard the run and rebuild it from the ledger.
type Run struct {
	pack *Pack
	id   string

	caller    Caller           // of the operation in hand
	replaying bool             // its input is a record, whose secrets are sealed already
	results   recorded.Results // of that record
	echoes    echoes

	sequence     uint32 // of the last event
	started, now time.Time
	oneCall      bool
	test         bool
	ended        pb.RunStatus // unspecified while it has not
	incidentID   string
	module       string
	task         string
	mentions     *mention.Text // in the task; nil until an origin is sought
	startedBy    string
	permitted    []string // sources; nil for any
	unavailable  []string // actions
	withdrawn    []string // actions
	escalated    bool     // whether it had called for a human when it ended
	finishedLate bool     // whether its host has come for the fallback since

	evidence   evidence
	retrieved  []*pb.Runbook // derived from evidence; nil when stale
	vouchedFor []*pb.Runbook // those of them that were found without free text

	turns, calls uint32
	inTurn       uint32             // decisions in the latest turn
	taken        map[binding]bool   // ALLOWs of distinct actions
	uses         map[string]uint32  // ALLOWs, by action
	permits      map[string]*permit // ALLOWs, by decision id
	sums         map[string]*big.Rat
	done         map[*step]bool
	executed     bool // whether any action was
	approvals    approvals

	gathered map[string]bool // actions that have returned evidence
	answered bool
	schedule schedule
	findings map[string]*pb.Finding

	unrecorded []*pb.Event
}

// NewRun returns a run with no events. Start it, or apply its recorded events.
// The id must be unique, and must not hold a hyphen.
func NewRun(pack *Pack, id string) *Run {
	return &Run{
		pack: pack, id: id, evidence: newEvidence(),
		uses: map[string]uint32{}, permits: map[string]*permit{}, done: map[*step]bool{}, sums: map[string]*big.Rat{},
		taken: map[binding]bool{}, gathered: map[string]bool{}, findings: map[string]*pb.Finding{},
	}
}

// RunOf returns the id of the run that a decision or approval id belongs to.
func RunOf(id string) string {
	run, _, _ := strings.Cut(id, "-")
	return run
}

// nextID names something after the event that is about to record it.
func (r *Run) nextID(kind rune) string { return fmt.Sprintf("%s-%c%d", r.id, kind, r.sequence+1) }

// Drain returns the events that operations have added since the last call.
func (r *Run) Drain() []*pb.Event {
	events := r.unrecorded
	r.unrecorded = nil
	return events
}

// record adds an event that an operation has made, and so is known to apply.
func (r *Run) record(e *pb.Event, now time.Time) {
	r.fold(e, now)
	r.unrecorded = append(r.unrecorded, e)
}

// Apply folds the run's next recorded event into its state.
func (r *Run) Apply(e *pb.Event, at time.Time) error {
	if err := r.follows(e); err != nil {
		return err
	}
	r.fold(e, at)
	return nil
}

// follows returns why e cannot be the run's next event, if it cannot.
func (r *Run) follows(e *pb.Event) error {
	switch {
	case e.GetBody() == nil:
		return errors.New("the event is of an unknown kind")
	case (r.sequence == 0) != (e.GetObservation() != nil):
		return errors.New("a run has one observation, and starts with it")
	}
	return nil
}

func (r *Run) fold(e *pb.Event, at time.Time) {
	r.sequence++
	r.now = at
	r.echoes.prints = append(r.echoes.prints, e.Withheld.GetSecretPrints()...)
	switch body := e.Body.(type) {
	case *pb.Event_Observation:
		o := body.Observation
		r.started, r.oneCall, r.test = at, o.OneCall, o.Test
		r.task, r.startedBy, r.permitted = o.Task, o.StartedBy, o.PermittedSources
		r.incidentID, r.module = o.Bundle.GetIncidentId(), o.Bundle.GetModule()
		r.applyEvidence(recorded.Evidence(e), e.Withheld, nil)
		r.unavailable, r.schedule = o.UnavailableActions, r.plan()
	case *pb.Event_Skipped:
		r.schedule.settle(body.Skipped.Action)
	case *pb.Event_Evidence:
		r.applyEvidence(body.Evidence, e.Withheld, nil)
	case *pb.Event_Decision:
		r.applyDecision(body.Decision)
	case *pb.Event_ApprovalBlock:
		r.approvals.open(body.ApprovalBlock)
	case *pb.Event_ApprovalResolved:
		r.approvals.resolve(body.ApprovalResolved, at)
	case *pb.Event_ActionResult:
		r.applyResult(body.ActionResult, e.Withheld)
	case *pb.Event_ModelError:
		r.turns, r.inTurn = r.turns+1, 0
	case *pb.Event_ActionWithdrawn:
		r.withdrawn = append(r.withdrawn, body.ActionWithdrawn.Action)
	case *pb.Event_SafeFallback:
		if r.ended == pb.RunStatus_RUN_STATUS_UNSPECIFIED {
			r.escalated = true
		} else {
			r.finishedLate = true
		}
		r.permit(body.SafeFallback.DecisionId, body.SafeFallback.Proposal)
	case *pb.Event_RunEnded:
		r.ended = body.RunEnded.Status
		r.approvals.cancel(at)
	case *pb.Event_GuardrailBlock, *pb.Event_Gate, *pb.Event_Plan, *pb.Event_NotSelected:
		// These tell watchers what follows from other events.
	}
}

// status needs the time because nobody finishes a one-call run: it lasts as
// long as the approval that it may have opened.
func (r *Run) status(now time.Time) pb.RunStatus {
	switch {
	case r.ended != pb.RunStatus_RUN_STATUS_UNSPECIFIED:
		return r.ended
	case r.oneCall && !now.Before(r.expiresAt()):
		return pb.RunStatus_RUN_STATUS_EXPIRED
	}
	return pb.RunStatus_RUN_STATUS_OPEN
}

// closed returns an error unless the run is open.
func (r *Run) closed(now time.Time) error {
	if status := r.status(now); status != pb.RunStatus_RUN_STATUS_OPEN {
		return &Error{Code: pb.CodeRunClosed, Message: "the run has ended as " + pb.Word(status)}
	}
	return nil
}
