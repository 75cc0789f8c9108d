package policy

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"example.com/interlock/policy/internal/jsonval"
	pb "example.com/interlock/proto/interlock/v1"
)

// approvals is the part of a run's state that approval events fold into. An
// approval lives in its run, which binds it to the run and the pack revision.
type approvals struct {
	all        []*pb.Approval
	byID       map[string]*pb.Approval
	byBinding  map[binding]*pb.Approval // the latest
	resolvedAt map[string]time.Time     // by id
}

// A binding identifies an exact action: its name, target and arguments.
type binding [sha256.Size]byte

func bindingOf(p *pb.Proposal) binding { return sha256.Sum256(bindingText(p)) }

func bindingText(p *pb.Proposal) []byte {
	arguments := jsonval.Canonical(p.GetArguments())
	return fmt.Appendf(nil, "%q %q %s", p.GetAction(), p.GetTarget(), arguments)
}

// open adds a request, and cancels the one that it replaces: an operator who is asked
// again must not be giving leave for a second execution.
func (as *approvals) open(opened *pb.Approval) {
	if as.byID == nil {
		as.byID = map[string]*pb.Approval{}
		as.byBinding = map[binding]*pb.Approval{}
		as.resolvedAt = map[string]time.Time{}
	}
	if earlier := as.byID[opened.Replaces]; earlier != nil {
		earlier.State = pb.ApprovalState_APPROVAL_STATE_CANCELLED
	}
	a := proto.CloneOf(opened) // its state changes, and the event's must not
	as.all = append(as.all, a)
	as.byID[a.ApprovalId] = a
	as.byBinding[bindingOf(a.Proposal)] = a
}

func (as *approvals) resolve(resolution *pb.Resolution, now time.Time) {
	a := as.byID[resolution.ApprovalId]
	if a == nil {
		return
	}
	as.resolvedAt[a.ApprovalId] = now
	a.ResolvedBy = resolution.ResolvedBy
	a.Note = resolution.Note
	a.AtTerminal = resolution.AtTerminal
	a.State = pb.ApprovalState_APPROVAL_STATE_REJECTED
	if resolution.Approved {
		a.State = pb.ApprovalState_APPROVAL_STATE_APPROVED
	}
}

func (as *approvals) markSpent(id string) {
	if a := as.byID[id]; a != nil {
		a.State = pb.ApprovalState_APPROVAL_STATE_SPENT
	}
}

// cancel ends every approval that could yet be spent.
func (as *approvals) cancel(now time.Time) {
	for _, a := range as.all {
		if isLive(stateOf(a, now)) {
			a.State = pb.ApprovalState_APPROVAL_STATE_CANCELLED
		}
	}
}

// latest returns the last request for an exact action, or nil.
func (as *approvals) latest(p *pb.Proposal) *pb.Approval {
	if len(as.all) == 0 {
		return nil
	}
	return as.byBinding[bindingOf(p)]
}

// standingFor returns the last request for an exact action, if that is the approval with this id
// or has taken its place.
func (as *approvals) standingFor(id string, p *pb.Proposal) *pb.Approval {
	last := as.latest(p)
	a := last
	for range as.all { // even if a damaged record has them replace each other
		switch {
		case a == nil:
			return nil
		case a.ApprovalId == id:
			return last
		}
		a = as.byID[a.Replaces]
	}
	return nil
}

// pending counts the approvals that wait for an operator, and returns when the
// last of them expires.
func (as *approvals) pending(now time.Time) (count int, until time.Time) {
	for _, a := range slices.Backward(as.all) {
		if !now.Before(a.ExpiresAt.AsTime()) {
			break // they expire in order
		}
		if a.State != pb.ApprovalState_APPROVAL_STATE_PENDING {
			continue
		}
		if count == 0 {
			until = a.ExpiresAt.AsTime()
		}
		count++
	}
	return count, until
}

// afterGrants returns the first time from then on at which no granted approval is left to spend.
func (as *approvals) afterGrants(then time.Time) time.Time {
	for _, a := range slices.Backward(as.all) {
		if !then.Before(a.ExpiresAt.AsTime()) {
			break // they expire in order
		}
		if a.State == pb.ApprovalState_APPROVAL_STATE_APPROVED {
			return a.ExpiresAt.AsTime()
		}
	}
	return then
}

// isLive reports whether an approval in this state could yet be spent.
func isLive(state pb.ApprovalState) bool {
	return state == pb.ApprovalState_APPROVAL_STATE_PENDING ||
		state == pb.ApprovalState_APPROVAL_STATE_APPROVED
}

func stateOf(a *pb.Approval, now time.Time) pb.ApprovalState {
	if isLive(a.State) && !now.Before(a.ExpiresAt.AsTime()) {
		return pb.ApprovalState_APPROVAL_STATE_EXPIRED
	}
	return a.State
}
