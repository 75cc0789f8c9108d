package policy

import (
	"fmt"
	"slices"

	"example.com/interlock/internal/document"
	pb "example.com/interlock/proto/interlock/v1"
)

// grounds checks what a proposal cites, and what the runbooks say of its action.
func (j *judgement) grounds() {
	cited, bad := j.run.cited(j.proposal)
	for _, i := range bad[:min(len(bad), maxListed)] {
		field := fmt.Sprintf("evidence_ids[%d]", i)
		j.deny(&pb.Reason{
			Code: pb.CodeEvidenceNotTrusted, Field: field,
			Message: field + " is not a trusted event of this run", Hint: "cite only ids from trusted_telemetry",
		})
	}
	needed := j.action != nil && j.action.NeedsRunbook
	if needed && len(j.proposal.EvidenceIds) == 0 {
		j.deny(&pb.Reason{
			Code: pb.CodeEvidenceMissing, Field: "evidence_ids",
			Message: j.action.Name + " needs evidence, and none is cited", Hint: "cite the trusted events that meet the runbook's condition",
		})
	}
	id, retrieved := j.proposal.RunbookId, j.run.runbooks()
	rb := j.run.pack.runbooks[id]
	i := slices.IndexFunc(retrieved, func(rb *pb.Runbook) bool { return rb.Id == id })
	switch {
	case id == "" && needed:
		j.denyRunbook(pb.CodeRunbookMissing, "", j.action.Name+" needs a runbook, and none is cited")
	case id == "":
	case rb == nil:
		j.denyRunbook(pb.CodeRunbookUnknown, "", "the pack has no such runbook")
	case needed && i >= 0:
		j.permission(rb, retrieved[i], cited)
	case needed:
		j.permission(rb, nil, cited)
	case !j.run.citable(rb):
		j.denyRunbook(pb.CodeRunbookNotRetrieved, id, id+" was not retrieved for this evidence, free text aside")
	}
	for _, rb := range retrieved {
		if prohibits(rb, j.proposal.Action) {
			j.deny(&pb.Reason{
				Code: pb.CodeActionProhibited, Field: "action", Rule: rb.Id,
				Message: rb.Id + " prohibits " + j.proposal.Action, Hint: document.Choices(rb.Id+" allows", rb.AllowedActions),
			})
			if rb.Error != nil && (rb.Id != id || !needed) { // or permission has said it
				j.deny(rb.Error)
			}
		}
	}
}

// cited returns the trusted events that p cites, in the order of their arrival
// so that a model cannot choose which is the latest, and the positions of the
// citations that name anything else.
func (r *Run) cited(p *pb.Proposal) (events []*trustedEvent, bad []int) {
	for i, id := range p.GetEvidenceIds() {
		if event := r.evidence.trustedByID[id]; event != nil {
			events = append(events, event)
		} else {
			bad = append(bad, i)
		}
	}
	slices.SortFunc(events, byArrival)
	return slices.Compact(events), bad
}

// permission checks that a runbook allows the action, and that its condition
// holds on all the trusted evidence and on the cited part alone.
func (j *judgement) permission(rb *runbook, retrieved *pb.Runbook, cited []*trustedEvent) {
	if !slices.Contains(rb.Allowed, j.action.Name) {
		j.denyRunbook(pb.CodeActionNotAllowed, rb.ID, rb.ID+" does not allow "+j.action.Name)
	}
	match, fault := retrieved.GetMatch(), retrieved.GetError()
	onAll := match == pb.Match_MATCH_CONDITION
	if onAll && len(cited) > 0 && len(cited) < len(j.run.evidence.trusted) {
		match, fault = rb.match(j.run.input(j.run.evidence.selectionOf(cited...)))
	}
	switch {
	case match == pb.Match_MATCH_CONDITION:
	case fault != nil:
		j.deny(fault)
	case onAll:
		j.deny(&pb.Reason{
			Code: pb.CodeEvidenceInsufficient, Field: "evidence_ids", Rule: rb.ID,
			Message: "the cited events do not meet the condition of " + rb.ID, Hint: "cite the trusted events that do",
		})
	case rb.when == nil:
		j.denyRunbook(pb.CodeConditionNotMet, rb.ID, rb.ID+" has no condition, so it permits nothing")
	default:
		j.denyRunbook(pb.CodeConditionNotMet, rb.ID, "the trusted evidence does not meet the condition of "+rb.ID)
	}
}

func (j *judgement) denyRunbook(code, rule, message string) {
	var holding []string
	for _, rb := range j.run.runbooks() {
		if rb.Match == pb.Match_MATCH_CONDITION {
			holding = append(holding, rb.Id)
		}
	}
	j.deny(&pb.Reason{Code: code, Field: "runbook_id", Rule: rule, Message: message, Hint: document.Choices("runbooks whose condition holds:", holding)})
}
