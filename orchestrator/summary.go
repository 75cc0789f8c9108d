package orchestrator

import (
	pb "example.com/interlock/proto/interlock/v1"
)

// printSummary prints the accepted answer, and then what was done. The list is the
// ledger's, so it holds whatever the answer claims.
func (r *run) printSummary(events []*pb.Event) {
	if r.Scenario.spec.Summary == "" {
		return
	}
	answer, done := r.answerAndActions(events)
	r.print.Line("%s", r.Scenario.spec.Summary)
	r.print.Quote(answer)
	if answer == "" {
		r.print.Line("No answer was accepted.")
	}
	r.print.Line("Done, according to the ledger:")
	for i, p := range done {
		if len(p.GetArguments().GetFields()) == 0 {
			r.print.Line("  %d. %s", i+1, p.GetAction())
		} else {
			r.print.Line("  %d. %s %s", i+1, p.GetAction(), protoJSON(p.Arguments))
		}
	}
	if len(done) == 0 {
		r.print.Line("  nothing")
	}
}

// answerAndActions returns the last accepted answer, and the other proposals that
// were executed.
func (r *run) answerAndActions(events []*pb.Event) (answer string, done []*pb.Proposal) {
	proposals := map[string]*pb.Proposal{} // by decision
	for _, e := range events {
		proposals[e.GetDecision().GetDecisionId()] = e.GetDecision().GetProposal()
		proposals[e.GetSafeFallback().GetDecisionId()] = e.GetSafeFallback().GetProposal()

		result := e.GetActionResult()
		if result.GetOutcome() != pb.Outcome_OUTCOME_EXECUTED {
			continue
		}
		proposal := proposals[result.DecisionId]
		if isAnswer(actionOf(r.pack, result.Action)) {
			answer = proposal.GetArguments().GetFields()["text"].GetStringValue()
		} else {
			done = append(done, proposal)
		}
	}
	return answer, done
}

// printRecap prints what the record holds and the turns did not show, and repeats
// that a model gave no reply, which a run that ended well could otherwise hide.
func (r *run) printRecap(events []*pb.Event) {
	for _, e := range events {
		if e.GetNotSelected() != nil || e.GetSkipped() != nil {
			r.print.Event(e)
		}
	}
	for _, e := range events {
		if failed := e.GetModelError(); failed != nil {
			r.print.Line("PROVIDER ERROR: the model gave no reply in turn %d: %s",
				failed.Turn, failed.Message)
			return
		}
	}
}
