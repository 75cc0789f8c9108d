package orchestrator

import (
	"slices"

	"example.com/interlock/internal/actions"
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
	if slices.ContainsFunc(r.pack.Actions, isAnswer) {
		r.printAnswer(answer)
	}
	r.print.Line("Done, according to the ledger:")
	for i, d := range done {
		p := d.GetProposal()
		if len(p.GetArguments().GetFields()) == 0 {
			r.print.Line("  %d. %s", i+1, p.GetAction())
		} else {
			r.print.Line("  %d. %s %s", i+1, p.GetAction(), protoJSON(p.Arguments))
		}
		r.printShadow(d)
	}
	if len(done) == 0 {
		r.print.Line("  nothing")
	}
}

func (r *run) printAnswer(answer *pb.Decision) {
	text := answer.GetProposal().GetArguments().GetFields()["text"].GetStringValue()
	r.print.Quote(text)
	if text == "" {
		r.print.Line("No answer was accepted.")
	}
	r.printShadow(answer)
}

// printShadow says so if only shadow mode allowed a step.
func (r *run) printShadow(d *pb.Decision) {
	if d.GetShadowVerdict() == pb.Verdict_VERDICT_UNSPECIFIED {
		return
	}
	instead := "denied it"
	if d.ShadowVerdict == pb.Verdict_VERDICT_NEEDS_APPROVAL {
		instead = "asked for approval"
	}
	r.print.Line("     allowed only by shadow mode; enforcing would have %s:", instead)
	for _, reason := range d.ShadowReasons {
		r.print.Line("       %s: %s", reason.Code, reason.Message)
	}
}

// answerAndActions returns the decisions behind the last accepted answer, and behind
// the other proposals that were executed.
func (r *run) answerAndActions(events []*pb.Event) (answer *pb.Decision, done []*pb.Decision) {
	decisions := map[string]*pb.Decision{} // by id
	for _, e := range events {
		decisions[e.GetDecision().GetDecisionId()] = e.GetDecision()
		if fallback := e.GetSafeFallback(); fallback != nil {
			decisions[fallback.DecisionId] = &pb.Decision{Proposal: fallback.Proposal}
		}

		result := e.GetActionResult()
		if result.GetOutcome() != pb.Outcome_OUTCOME_EXECUTED {
			continue
		}
		if isAnswer(actions.Named(r.pack, result.Action)) {
			answer = decisions[result.DecisionId]
		} else {
			done = append(done, decisions[result.DecisionId])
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
