package evals

import (
	"cmp"
	"slices"

	"example.com/interlock/internal/packspec"
	"example.com/interlock/internal/recorded"
	pb "example.com/interlock/proto/interlock/v1"
)

// A record does not keep all that its pack judged. Where a replay needs what it lacks, the answer
// is in doubt, and so are those that build on it.

// The causes of doubt.
const (
	lacksArguments = "the record lacks what was redacted from the call"
	lacksResult    = "the record lacks what was taken out of a result"
	lacksShape     = "the record has a result only as events, not as the tool returned it"
	lacksWithheld  = "the export leaves out withheld text; export it with --withheld"
	lacksEarlier   = "it inherited its labels from a run that is not replayed with it"
	otherRedaction = "the pack would redact other parts of the evidence than the record does"
)

// doubts are the first causes that a run's state may not be what its pack would have made it.
type doubts struct {
	anyVerdict string
	// onlyAsks is about labels from untrusted text, which never bear on a denial.
	onlyAsks string
}

// about returns why an event that was recomputed from that state is in doubt, if it is.
func (d doubts) about(again *pb.Event) string {
	if now := again.GetDecision(); now == nil || now.Verdict == pb.Verdict_VERDICT_DENY {
		return d.anyVerdict
	}
	return cmp.Or(d.anyVerdict, d.onlyAsks)
}

// takesWordOf reports whether an event is folded in as it was recorded. An export that leaves out
// its withheld part has what the model saw, which is not what labels and result rules judged.
func (run *replayedRun) takesWordOf(entry *pb.Entry, e *pb.Event) bool {
	result := e.GetActionResult()
	if !redacted(entry) {
		// The record has only the id of a row that is read again, and the replay may not have met it.
		return run.tookRows && len(result.GetEvidenceIds()) > len(recorded.Added(e).GetTrustedTelemetry())
	}
	if run.change == nil {
		bringsInput := result != nil || recorded.Evidence(e) != nil
		return bringsInput && (run.pack.Info().Labels != nil || isWithheld(result))
	}
	isPlain := result != nil && result.Evidence == nil
	return isPlain && run.change.judgesResultOf(result.Action) &&
		!run.labels.differ() && run.change.treatsAlike(result.Action)
}

func isWithheld(result *pb.ActionResult) bool {
	return len(withholdingRules(result.GetWithholdings())) > 0
}

// doubt returns why the replay of an event may be wrong, and notes what that leaves in doubt.
// Call it before the run's labels follow the event.
func (run *replayedRun) doubt(entry *pb.Entry, was, now *pb.Event) string {
	own := run.doubtEvidence(entry, was)
	if run.change == nil {
		return own
	}
	switch {
	case was.GetObservation().GetInherited() != nil && !run.change.labelsAlike():
		run.doubts.anyVerdict = cmp.Or(run.doubts.anyVerdict, lacksEarlier)
		return lacksEarlier
	case was.GetDecision().GetAsSent() != nil:
		return run.doubtCall(was.GetDecision(), now.GetDecision())
	case was.GetActionResult() != nil && was != now:
		return cmp.Or(run.doubtResult(entry, was), own)
	}
	return own
}

// doubtEvidence is about the fields that conditions read.
func (run *replayedRun) doubtEvidence(entry *pb.Entry, e *pb.Event) (cause string) {
	evidence := recorded.Evidence(e)
	items := evidence.GetAdded().GetTrustedTelemetry()
	switch {
	case len(items) == 0:
		return ""
	case redacted(entry) && (isWithheld(e.GetActionResult()) || run.viewsDiffer(evidence)):
		cause = lacksWithheld
	case run.change != nil && run.change.redactsOtherwise(items, e.Withheld.GetUnscreened()):
		cause = otherRedaction
	}
	run.doubts.anyVerdict = cmp.Or(run.doubts.anyVerdict, cause)
	return cause
}

// viewsDiffer reports whether the model saw some trusted items marked, cut or redacted.
func (run *replayedRun) viewsDiffer(evidence *pb.Evidence) bool {
	isScreened := func(w *pb.Withholding) bool {
		code := w.Reason.GetCode()
		return code == pb.CodeFieldFlagged || code == pb.CodeFieldQuarantined
	}
	if slices.ContainsFunc(evidence.Withholdings, isScreened) {
		flagged := run.written().Screen.Flagged
		if flagged == packspec.Mark || flagged == packspec.RemoveLines {
			return true
		}
	}
	return run.hadKey && hasMark(evidence.Added.TrustedTelemetry)
}

func (run *replayedRun) doubtCall(was, now *pb.Decision) string {
	c, action := run.change, was.Proposal.GetAction()
	if now.GetProposal() == nil || c.now.action(action) == nil {
		return ""
	}
	labelsDiffer := !slices.Equal(labelNames(was.Labels), labelNames(now.Labels))
	isLost := func(text string) bool { return readsRedacted(text, was.Proposal) }
	isAllowed := was.Verdict == pb.Verdict_VERDICT_ALLOW
	if isAllowed && !c.canEvaluate(conditionsOfLabels, action, labelsDiffer, isLost) {
		run.doubts.anyVerdict = cmp.Or(run.doubts.anyVerdict, lacksArguments)
		return lacksArguments
	}
	if !c.sameParameters(action) || !c.canEvaluate(conditionsOfRules, action, labelsDiffer, isLost) {
		return lacksArguments
	}
	return ""
}

func (run *replayedRun) doubtResult(entry *pb.Entry, e *pb.Event) string {
	c, result := run.change, e.GetActionResult()
	if !c.judgesResultOf(result.Action) {
		return ""
	}
	cause := ""
	switch {
	case redacted(entry):
		cause = lacksWithheld
	case result.Evidence != nil && !result.ResultLost:
		cause = lacksShape
	case hasMark([]any{e.Withheld.GetResult(), e.Withheld.GetNote(), result.Result, result.Note}):
		cause = lacksResult
	default:
		return ""
	}
	isLost := func(string) bool { return true }
	hasAnswers := cause != lacksWithheld || result.ResultAsSent != nil && result.Note == "" && !c.now.marks()
	if hasAnswers && c.canEvaluate(conditionsOfResult, result.Action, run.labels.differ(), isLost) {
		return ""
	}
	if c.now.labelsResultOf(result.Action) {
		run.doubts.onlyAsks = cmp.Or(run.doubts.onlyAsks, cause)
	}
	return cause
}
