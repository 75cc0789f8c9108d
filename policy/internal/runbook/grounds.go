package runbook

import (
	"fmt"
	"slices"

	"example.com/interlock/internal/document"
	"example.com/interlock/policy/internal/evidence"
	"example.com/interlock/policy/internal/reason"
	pb "example.com/interlock/proto/interlock/v1"
)

// CheckGrounds returns the reasons to deny a proposal for what it cites, or for what the
// runbooks say of its action.
func (r *Retriever) CheckGrounds(p *pb.Proposal, needsRunbook bool) []*pb.Reason {
	r.catchUp()
	g := grounds{Retriever: r, proposal: p, needsRunbook: needsRunbook}
	g.checkCitedEvidence()
	g.checkCitedRunbook()
	g.checkProhibitions()
	return g.denials
}

// grounds is one check of a proposal's.
type grounds struct {
	*Retriever
	proposal     *pb.Proposal
	needsRunbook bool

	cited   []*evidence.Item
	denials []*pb.Reason
}

func (g *grounds) deny(reason *pb.Reason) { g.denials = append(g.denials, reason) }

func (g *grounds) checkCitedEvidence() {
	var others []int
	g.cited, others = g.store.Cited(g.proposal.EvidenceIds)
	for _, i := range reason.Listed(others) {
		field := fmt.Sprintf("evidence_ids[%d]", i)
		g.deny(&pb.Reason{
			Code:    pb.CodeEvidenceNotTrusted,
			Field:   field,
			Message: field + " is not a trusted event of this run",
			Hint:    "cite only ids from trusted_telemetry",
		})
	}
	if g.needsRunbook && len(g.proposal.EvidenceIds) == 0 {
		g.deny(&pb.Reason{
			Code:    pb.CodeEvidenceMissing,
			Field:   "evidence_ids",
			Message: g.proposal.Action + " needs evidence, and none is cited",
			Hint:    "cite the trusted events that meet the runbook's condition",
		})
	}
}

func (g *grounds) checkCitedRunbook() {
	id := g.proposal.RunbookId
	rb := g.library.byID[id]
	switch {
	case id == "" && g.needsRunbook:
		g.denyRunbook(pb.CodeRunbookMissing, "", g.proposal.Action+" needs a runbook, and none is cited")
	case id == "":
	case rb == nil:
		g.denyRunbook(pb.CodeRunbookUnknown, "", "the pack has no such runbook")
	case g.needsRunbook:
		g.checkPermission(rb)
	case !g.isCitable(rb):
		message := id + " was not retrieved for this evidence, free text aside"
		g.denyRunbook(pb.CodeRunbookNotRetrieved, id, message)
	}
}

// isCitable reports whether an action that needs no runbook may cite this one. The
// answer may not rest on free text. So a runbook with a condition must be retrieved on
// vouched values, and one that only words can find counts as found wherever free text
// could have had them.
func (g *grounds) isCitable(rb *runbook) bool {
	if rb.when == nil && len(rb.Keywords) > 0 && g.store.Catalog().HasFreeText {
		return true
	}
	return find(g.vouchedFor, rb.ID) != nil
}

// checkPermission checks that a runbook allows the action, and that its condition
// holds on all the trusted evidence and on the cited part alone.
func (g *grounds) checkPermission(rb *runbook) {
	if !slices.Contains(rb.Allowed, g.proposal.Action) {
		g.denyRunbook(pb.CodeActionNotAllowed, rb.ID, rb.ID+" does not allow "+g.proposal.Action)
	}
	retrieved := find(g.retrieved, rb.ID)
	match, fault := retrieved.GetMatch(), retrieved.GetError()
	holdsOnAll := match == pb.Match_MATCH_CONDITION
	citesPart := len(g.cited) > 0 && len(g.cited) < len(g.store.Trusted())
	if holdsOnAll && citesPart {
		match, fault = rb.match(g.store.InputOf(g.cited...))
	}
	switch {
	case match == pb.Match_MATCH_CONDITION:
	case fault != nil:
		g.deny(fault)
	case holdsOnAll:
		g.deny(&pb.Reason{
			Code:    pb.CodeEvidenceInsufficient,
			Field:   "evidence_ids",
			Rule:    rb.ID,
			Message: "the cited events do not meet the condition of " + rb.ID,
			Hint:    "cite the trusted events that do",
		})
	case rb.when == nil:
		g.denyRunbook(pb.CodeConditionNotMet, rb.ID, rb.ID+" has no condition, so it permits nothing")
	default:
		message := "the trusted evidence does not meet the condition of " + rb.ID
		g.denyRunbook(pb.CodeConditionNotMet, rb.ID, message)
	}
}

func (g *grounds) checkProhibitions() {
	for _, rb := range g.retrieved {
		if !prohibits(rb, g.proposal.Action) {
			continue
		}
		g.deny(&pb.Reason{
			Code:    pb.CodeActionProhibited,
			Field:   "action",
			Rule:    rb.Id,
			Message: rb.Id + " prohibits " + g.proposal.Action,
			Hint:    document.Choices(rb.Id+" allows", rb.AllowedActions),
		})
		saidByPermission := g.needsRunbook && rb.Id == g.proposal.RunbookId
		if rb.Error != nil && !saidByPermission {
			g.deny(rb.Error)
		}
	}
}

// denyRunbook denies the runbook that is cited, and names those that would do.
func (g *grounds) denyRunbook(code, id, message string) {
	var holding []string
	for _, rb := range g.retrieved {
		if rb.Match == pb.Match_MATCH_CONDITION {
			holding = append(holding, rb.Id)
		}
	}
	g.deny(&pb.Reason{
		Code:    code,
		Field:   "runbook_id",
		Rule:    id,
		Message: message,
		Hint:    document.Choices("runbooks whose condition holds:", holding),
	})
}
