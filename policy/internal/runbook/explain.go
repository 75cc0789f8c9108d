package runbook

import (
	"slices"

	"example.com/interlock/internal/condition"
	"example.com/interlock/policy/internal/reading"
	pb "example.com/interlock/proto/interlock/v1"
)

// Explain describes the runbook that a proposal cites, and then each other that prohibits
// its action, with what their conditions read.
func (r *Retriever) Explain(p *pb.Proposal, needsRunbook bool) []*pb.RunbookCheck {
	var checks []*pb.RunbookCheck
	if cited := r.library.byID[p.RunbookId]; cited != nil {
		checks = append(checks, r.explainCited(cited, p, needsRunbook))
	}
	for _, rb := range r.Retrieved() {
		if rb.Id != p.RunbookId && prohibits(rb, p.Action) {
			checks = append(checks, r.explain(r.library.byID[rb.Id], p, r.store.Input()))
		}
	}
	return checks
}

// explainCited follows checkPermission: the condition must hold on all the evidence, and
// then on the cited part alone.
func (r *Retriever) explainCited(rb *runbook, p *pb.Proposal, needsRunbook bool) *pb.RunbookCheck {
	const held = pb.CheckResult_CHECK_RESULT_HELD
	onAll := r.explain(rb, p, r.store.Input())
	cited, _ := r.store.Cited(p.EvidenceIds)
	if !needsRunbook || onAll.Result != held || len(cited) == 0 {
		return onAll
	}
	onCited := r.explain(rb, p, r.store.InputOf(cited...))
	if onCited.Result == held {
		return onAll
	}
	onCited.OnCitedEvents = true
	return onCited
}

func (r *Retriever) explain(rb *runbook, p *pb.Proposal, in *condition.Input) *pb.RunbookCheck {
	retrieved := find(r.Retrieved(), rb.ID)
	check := &pb.RunbookCheck{
		Id:        rb.ID,
		Title:     rb.Title,
		When:      rb.When,
		Result:    pb.CheckResult_CHECK_RESULT_NOT_APPLIED,
		Cited:     rb.ID == p.RunbookId,
		Allows:    slices.Contains(rb.Allowed, p.Action),
		Prohibits: retrieved != nil && prohibits(retrieved, p.Action),
	}
	if rb.when == nil {
		return check
	}
	check.Read = reading.OfCondition(rb.when, in, r.store)
	switch match, fault := rb.match(in); match {
	case pb.Match_MATCH_CONDITION:
		check.Result = pb.CheckResult_CHECK_RESULT_HELD
	case pb.Match_MATCH_ERROR:
		check.Result = pb.CheckResult_CHECK_RESULT_ERROR
		check.Error = fault
	default:
		check.Result = pb.CheckResult_CHECK_RESULT_FAILED
	}
	return check
}
