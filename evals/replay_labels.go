package evals

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"example.com/interlock/internal/packspec"
	"example.com/interlock/internal/recorded"
	pb "example.com/interlock/proto/interlock/v1"
)

// labelsByName are some labels of one run.
type labelsByName map[string]*pb.Label

func (l *labelsByName) add(labels []*pb.Label) {
	for _, label := range labels {
		if *l == nil {
			*l = labelsByName{}
		}
		(*l)[label.Name] = cmp.Or((*l)[label.Name], label)
	}
}

// A labelWatch follows the labels of a run as they were recorded, and as they are replayed.
type labelWatch struct {
	was, now labelsByName
	reported map[string]bool
	// isBehind says that now may lack some. An action that was carried out labels the run even if
	// it would now be refused, and only the next decision shows with what.
	isBehind bool
}

// differ reports whether the run now has other labels than it had, or may have.
func (w *labelWatch) differ() bool {
	return w.isBehind || !maps.EqualFunc(w.was, w.now, func(_, _ *pb.Label) bool { return true })
}

// follow takes in an event, and returns the labels that are first found on one side only.
func (w *labelWatch) follow(was, now *pb.Event) []Difference {
	inherited := was.GetObservation().GetInherited().GetLabels()
	w.was.add(recorded.LabelsGained(was))
	w.now.add(slices.Concat(inherited, now.GetDecision().GetLabels()))

	wasAllowed := was.GetDecision().GetVerdict() == pb.Verdict_VERDICT_ALLOW
	if was.GetDecision() != nil {
		w.isBehind = wasAllowed && now.GetDecision().GetVerdict() != pb.Verdict_VERDICT_ALLOW
	}
	if was.GetDecision() == nil || wasAllowed { // a call that is only now allowed was never made
		w.now.add(recorded.NewLabels(now))
	}
	var found []Difference
	for _, label := range w.unreported(w.now, w.was) {
		found = append(found,
			Difference{Kind: labelGained, Subject: label.Name, Was: notGiven, Now: "from " + label.Giver()})
	}
	if w.isBehind {
		return found
	}
	for _, label := range w.unreported(w.was, w.now) {
		found = append(found,
			Difference{Kind: labelLost, Subject: label.Name, Was: "from " + label.Giver(), Now: notGiven})
	}
	return found
}

const notGiven = "not given by then"

// unreported returns the labels that one side has and the other lacks, each only once in a run.
func (w *labelWatch) unreported(side, other labelsByName) (labels []*pb.Label) {
	for _, name := range packspec.Names(side) {
		if other[name] != nil || w.reported[name] {
			continue
		}
		if w.reported == nil {
			w.reported = map[string]bool{}
		}
		w.reported[name] = true
		labels = append(labels, side[name])
	}
	return labels
}

// compareWithheld returns how result rules treat the parts of an outcome otherwise.
func compareWithheld(was, now *pb.ActionResult) (found []Difference) {
	if now.GetAction() == "" { // it is no outcome, or the pack no longer has its action
		return nil
	}
	for _, part := range []string{"result", "note"} {
		d := Difference{
			Kind:    otherReasons,
			Subject: "the " + part + " of " + was.Action,
			Was:     withheldSummary(was, part),
			Now:     withheldSummary(now, part),
		}
		switch {
		case d.Was == d.Now:
			continue
		case d.Was == notWithheld:
			d.Kind = newlyWithheld
		case d.Now == notWithheld:
			d.Kind = newlyReleased
		}
		found = append(found, d)
	}
	return found
}

const notWithheld = "withheld by no rule"

func withheldSummary(result *pb.ActionResult, part string) string {
	ofOtherPart := func(w *pb.Withholding) bool { return w.Reason.GetField() != part }
	rules := withholdingRules(slices.DeleteFunc(slices.Clone(result.Withholdings), ofOtherPart))
	if len(rules) == 0 {
		return notWithheld
	}
	return "withheld by " + strings.Join(rules, ", ")
}
