package interlockv1

// FlaggedLabel is the label of a run that was shown text which the screen marked.
const FlaggedLabel = "flagged"

// Giver words what gave a run the label, to follow "from".
func (l *Label) Giver() string {
	if l.GetInDoubt() && l.Cause != LabelCause_LABEL_CAUSE_RESULT_OWED {
		return l.giver() + ", since its condition could not be evaluated"
	}
	return l.giver()
}

func (l *Label) giver() string {
	call := l.GetAction() + " (" + l.GetDecisionId() + ")"
	switch cause := l.GetCause(); {
	case cause == LabelCause_LABEL_CAUSE_RESULT_RULE:
		return "rule " + l.Rule + " on the result of " + call
	case cause == LabelCause_LABEL_CAUSE_RESULT_OWED:
		return "a result that was still owed for " + call
	case cause == LabelCause_LABEL_CAUSE_SCREEN && l.DecisionId != "":
		return "instruction-like text in the result of " + call
	case cause == LabelCause_LABEL_CAUSE_SCREEN:
		return "instruction-like text in " + l.item()
	case cause == LabelCause_LABEL_CAUSE_SOURCE && l.DecisionId != "":
		return "source " + l.Source + ", read by " + call
	case cause == LabelCause_LABEL_CAUSE_SOURCE:
		return "source " + l.Source + ", in " + l.item()
	}
	return call
}

func (l *Label) item() string {
	if l.EventId == "" {
		return "an event of run " + l.RunId
	}
	return "event " + l.EventId + " of run " + l.RunId
}
