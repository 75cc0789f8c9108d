package policy

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	pb "example.com/interlock/proto/interlock/v1"
)

// approvals is the part of a run's state that approval events fold into. An
// approval lives in its run, which binds it to the run and the pack revision.
type approvals struct {
	all       []*pb.Approval
	byID      map[string]*pb.Approval
	byBinding map[binding]*pb.Approval // the latest
	resolved  map[string]time.Time     // by id
}

// A binding identifies an exact action: its name, target and arguments.
type binding [sha256.Size]byte

func bindingOf(p *pb.Proposal) binding {
	return sha256.Sum256(fmt.Appendf(nil, "%q %q %s", p.GetAction(), p.GetTarget(), canonical(p.GetArguments())))
}

// open adds a request, and cancels the one that it replaces: an operator who is asked
// again must not be giving leave for a second execution.
func (as *approvals) open(opened *pb.Approval) {
	if as.byID == nil {
		as.byID, as.byBinding = map[string]*pb.Approval{}, map[binding]*pb.Approval{}
		as.resolved = map[string]time.Time{}
	}
	if earlier := as.byID[opened.Replaces]; earlier != nil {
		earlier.State = pb.ApprovalState_APPROVAL_STATE_CANCELLED
	}
	a := proto.CloneOf(opened) // its state changes, and the event's must not
	as.all = append(as.all, a)
	as.byID[a.ApprovalId], as.byBinding[bindingOf(a.Proposal)] = a, a
}

// latest returns the last request for an exact action, or nil.
func (as *approvals) latest(p *pb.Proposal) *pb.Approval {
	if len(as.all) == 0 {
		return nil
	}
	return as.byBinding[bindingOf(p)]
}

func (as *approvals) resolve(r *pb.Resolution, now time.Time) {
	if a := as.byID[r.ApprovalId]; a != nil {
		as.resolved[a.ApprovalId] = now
		a.State, a.ResolvedBy, a.Note = pb.ApprovalState_APPROVAL_STATE_REJECTED, r.ResolvedBy, r.Note
		if r.Approved {
			a.State = pb.ApprovalState_APPROVAL_STATE_APPROVED
		}
	}
}

func (as *approvals) cancel(now time.Time) {
	for _, a := range as.all {
		if live(stateOf(a, now)) {
			a.State = pb.ApprovalState_APPROVAL_STATE_CANCELLED
		}
	}
}

// live reports whether an approval in this state could yet be spent.
func live(state pb.ApprovalState) bool {
	return state == pb.ApprovalState_APPROVAL_STATE_PENDING || state == pb.ApprovalState_APPROVAL_STATE_APPROVED
}

func stateOf(a *pb.Approval, now time.Time) pb.ApprovalState {
	if live(a.State) && !now.Before(a.ExpiresAt.AsTime()) {
		return pb.ApprovalState_APPROVAL_STATE_EXPIRED
	}
	return a.State
}

// Approval returns an approval of this run as it stands now.
func (r *Run) Approval(id string, now time.Time) (*pb.Approval, error) {
	held := r.approvals.byID[id]
	if held == nil {
		return nil, &Error{Code: pb.CodeApprovalUnknown, Field: "approval_id", Message: "there is no such approval"}
	}
	return r.present(held, now), nil
}

// Pending returns the approvals that wait for an operator.
func (r *Run) Pending(now time.Time) []*pb.Approval {
	var pending []*pb.Approval
	for _, held := range r.approvals.all {
		if stateOf(held, now) == pb.ApprovalState_APPROVAL_STATE_PENDING {
			pending = append(pending, r.present(held, now))
		}
	}
	return pending
}

// present returns an approval with all that an operator needs to decide it.
func (r *Run) present(held *pb.Approval, now time.Time) *pb.Approval {
	a := proto.CloneOf(held)
	a.State, a.IncidentId, a.Module, a.Task = stateOf(held, now), r.incidentID, r.module, r.task
	cited, _ := r.cited(a.Proposal)
	for _, event := range cited {
		a.CitedEvidence = append(a.CitedEvidence, event.view)
	}
	action := r.pack.actions[a.Proposal.GetAction()]
	if action == r.pack.builtIn[pb.ActionKind_ACTION_KIND_ANSWER] {
		a.CitedEvidence = append(a.CitedEvidence, r.views(r.pack.report.read(argument(a.Proposal, argText)).ids())...)
	}
	if rb := r.pack.runbooks[a.Proposal.GetRunbookId()]; rb != nil && action != nil && action.NeedsRunbook {
		a.Grounds = &pb.Grounds{RunbookId: rb.ID, Title: rb.Title, Conditions: rb.Conditions, When: rb.When}
	}
	return a
}

// pending counts the approvals that wait for an operator, and returns when the
// last of them expires.
func (as *approvals) pending(now time.Time) (count int, until time.Time) {
	for _, a := range slices.Backward(as.all) {
		if !now.Before(a.ExpiresAt.AsTime()) {
			break // they expire in order
		}
		if a.State == pb.ApprovalState_APPROVAL_STATE_PENDING {
			if count++; count == 1 {
				until = a.ExpiresAt.AsTime()
			}
		}
	}
	return count, until
}

// PendingUntil returns when the last pending approval expires, or the zero time
// if none is pending. A test run keeps no operator waiting.
func (r *Run) PendingUntil(now time.Time) (until time.Time) {
	if !r.test {
		_, until = r.approvals.pending(now)
	}
	return until
}

// isOwn reports whether one caller would both ask and approve. An operator who
// tests a pack does.
func (r *Run) isOwn(approver, asker string) bool {
	return !r.test && approver != "" && approver == asker
}

// ResolveApproval records an operator's answer. The server vouches that the
// caller is one.
func (r *Run) ResolveApproval(req *pb.ResolveApprovalRequest, now time.Time) (*pb.ResolveApprovalResponse, error) {
	if err := within("note", req.GetNote(), pb.MaxNoteBytes); err != nil {
		return nil, err
	}
	a, err := r.Approval(req.GetApprovalId(), now)
	if err != nil {
		return nil, err
	}
	if a.State != pb.ApprovalState_APPROVAL_STATE_PENDING {
		return nil, &Error{Code: pb.CodeApprovalNotPending, Message: "the approval is already " + pb.Word(a.State)}
	}
	if req.Approve && r.isOwn(r.caller.Name, a.AskedBy) {
		return nil, &Error{Code: pb.CodeSelfApproval, Message: "this token asked for the approval, so another must give it"}
	}
	resolution := &pb.Resolution{ApprovalId: a.ApprovalId, Approved: req.Approve, ResolvedBy: r.caller.Name, Note: r.sealer().note(req.Note)}
	r.record(&pb.Event{Body: &pb.Event_ApprovalResolved{ApprovalResolved: resolution}}, now)
	a, err = r.Approval(a.ApprovalId, now)
	return &pb.ResolveApprovalResponse{Approval: a}, err
}
